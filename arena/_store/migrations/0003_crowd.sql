-- The voting pool is derived from the critiques, and a server fills it at its start.
-- arena/_store/crowd/pool.py has the invariants.
DROP TABLE subjects;
DROP TABLE subject_groups;
DELETE FROM crowd_values WHERE name IN ('fresh_count', 'pairs_stamp');

CREATE TABLE subjects (
    item_id TEXT NOT NULL,
    pair BIGINT NOT NULL,
    critics TEXT NOT NULL,
    group_id BIGINT NOT NULL,
    place BIGINT NOT NULL,
    PRIMARY KEY (item_id, pair),
    UNIQUE (group_id, place)
);

CREATE TABLE subject_groups (
    id BIGINT PRIMARY KEY,
    size BIGINT NOT NULL
);

-- The votes that a person had given when they earned their ending. A later undo does not lower it.
ALTER TABLE submissions ADD COLUMN votes_earned BIGINT NOT NULL DEFAULT 0;

UPDATE submissions SET votes_earned = (
    SELECT count(pair) FROM tasks
    WHERE tasks.rater = submissions.rater AND submission = submissions.number AND state = 'done'
) WHERE outcome IN ('finished', 'ran_out');
