-- Clusters, steps, known errors, points and planted twins. arena/_core/records.py says what each column means.

ALTER TABLE items ADD COLUMN cluster_id TEXT;
ALTER TABLE items ADD COLUMN steps TEXT;
ALTER TABLE items ADD COLUMN error_step BIGINT;
ALTER TABLE items ADD COLUMN planted_from TEXT;

ALTER TABLE judgements ADD COLUMN found_step BIGINT;

CREATE TABLE errors (
    item_id TEXT NOT NULL,
    error_id TEXT NOT NULL,
    error TEXT,
    severity TEXT,
    PRIMARY KEY (item_id, error_id)
);

CREATE TABLE plantings (
    item_id TEXT NOT NULL,
    planter BIGINT NOT NULL,
    repeat BIGINT NOT NULL,
    twin_id TEXT,
    status TEXT NOT NULL,
    error TEXT,
    reply TEXT,
    sent TEXT,
    prompt_tokens BIGINT,
    completion_tokens BIGINT,
    cost DOUBLE PRECISION,
    attempts BIGINT,
    seconds DOUBLE PRECISION,
    created_at DOUBLE PRECISION,
    PRIMARY KEY (item_id, planter, repeat)
);

CREATE TABLE human_judgements (
    item_id TEXT NOT NULL,
    critic BIGINT NOT NULL,
    rater BIGINT NOT NULL,
    repeat BIGINT NOT NULL,
    finds_error BIGINT,
    found_step BIGINT,
    reason TEXT,
    draw_probability DOUBLE PRECISION,
    draw_pool BIGINT,
    status TEXT NOT NULL,
    error TEXT,
    reply TEXT,
    sent TEXT,
    prompt_tokens BIGINT,
    completion_tokens BIGINT,
    cost DOUBLE PRECISION,
    attempts BIGINT,
    seconds DOUBLE PRECISION,
    created_at DOUBLE PRECISION,
    PRIMARY KEY (item_id, critic, rater, repeat),
    CHECK ((status = 'ok') = (finds_error IS NOT NULL))
);

CREATE TABLE points (
    item_id TEXT NOT NULL,
    critic BIGINT NOT NULL,
    reader BIGINT NOT NULL,
    repeat BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    point_number BIGINT,
    point TEXT,
    error_id TEXT,
    status TEXT NOT NULL,
    error TEXT,
    reply TEXT,
    sent TEXT,
    prompt_tokens BIGINT,
    completion_tokens BIGINT,
    cost DOUBLE PRECISION,
    attempts BIGINT,
    seconds DOUBLE PRECISION,
    created_at DOUBLE PRECISION,
    PRIMARY KEY (item_id, critic, reader, repeat, entry),
    CHECK ((point IS NULL) = (point_number IS NULL)),
    CHECK (point IS NOT NULL OR (error_id IS NULL AND entry = 0)),
    CHECK (status = 'ok' OR point IS NULL)
);
