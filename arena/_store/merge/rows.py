"""Adding one table's rows to a study. A good row that is stored keeps every value that it has.

Incoming and stored rows meet in DuckDB, as `merge_new` and `merge_old`. `merge_added` has those to store.
"""

from arena._core.errors import ArenaError
from arena._core.matching import (
    ONE_PER_KEY,
    are_copies,
    check_directions,
    matched_columns,
    reading_content,
    subject,
    unmatched,
)
from arena._core.observations import Observations
from arena._core.records import (
    CRITIQUES,
    ERRORS,
    JUDGEMENTS,
    POINTS,
    REVISIONS,
    SCORES,
    VERDICTS,
    Table,
    counted_rows,
)
from arena._core.text import counted
from arena._store.database import Transaction


def merge_rows(
    writing: Transaction, observations: Observations, table: Table, warnings: list[str]
) -> tuple[int, int, int]:
    """How many rows were added, mended and already there."""
    if table is POINTS:
        return _merge_points(writing, observations)
    db = observations.db
    columns = _stage_incoming(observations, table)
    _stage_stored(writing, observations, table)
    if table is SCORES:
        scores = "(FROM merge_old UNION ALL BY NAME FROM merge_new) JOIN merge_ids ON id = rater"
        check_directions(observations, scores, "name")
    completed = 0
    if table in ONE_PER_KEY and len(table.values) > 1:
        completed = _complete(writing, observations, table)
    if table is VERDICTS:
        completed = _mark_shuffled(writing, observations)
    added = "SELECT rowid AS position, NULL::BIGINT AS replaces, false AS differs FROM merge_new"
    if observations.rows("FROM merge_old LIMIT 1"):
        is_known = are_copies(observations, table, "merge_old", "merge_new")
        added = f"{added} LIMIT 0" if is_known else unmatched(table, "merge_old", "merge_new")
    db.execute(f"CREATE OR REPLACE TABLE merge_added AS {added}")
    [(incoming, new, replacing, differing)] = observations.rows(
        "SELECT (SELECT count(*) FROM merge_new), count(*), count(replaces), count(*) FILTER (differs) "
        "FROM merge_added"
    )
    if differing and table in ONE_PER_KEY:
        raise _changed(observations, table)
    if differing:
        warnings.append(
            f"For {counted_rows(table.name, differing)}, the study already had a different result from "
            "the same rater. Both are kept, as repeats."
        )
    if new:
        warnings += _unknown_items(writing, observations, table)
    failures = f"SELECT {_stored_key(table)} FROM merge_old WHERE rowid IN (SELECT replaces FROM merge_added)"
    writing.execute_many(f"DELETE FROM {table.name} WHERE {_by_key(table)}", observations.rows(failures))
    if new:
        _insert(writing, observations, table, columns)
    db.execute("DROP TABLE merge_new; DROP TABLE merge_old; DROP TABLE merge_added")
    return new - replacing, replacing + completed, max(incoming - new - completed, 0)


def _stored_key(table: Table) -> str:
    return ", ".join(f"merge_old.{'stored_' * (name in table.participants)}{name}" for name in table.key)


def _by_key(table: Table) -> str:
    return " AND ".join(f"{name} = ?" for name in table.key)


def _complete(writing: Transaction, observations: Observations, table: Table) -> int:
    """A row's values may come in different files, as a revision's text and its correctness do.

    Stored and incoming rows each take what they lack from the other. Returns how many stored rows gained.
    """
    both = [f"merge_old.{name} = merge_new.{name}" for name in table.key]
    if "status" in table.columns:
        both += ["merge_old.status = 'ok'", "merge_new.status = 'ok'"]
    same_row = " AND ".join(both)
    filled = [f"coalesce(merge_old.{name}, merge_new.{name})" for name in table.values]
    gains = " OR ".join(
        f"(merge_old.{name} IS NULL AND merge_new.{name} IS NOT NULL)" for name in table.values
    )
    completed = observations.rows(
        f"SELECT {', '.join(filled)}, {_stored_key(table)} FROM merge_old, merge_new "
        f"WHERE {same_row} AND ({gains})"
    )
    updates = ", ".join(f"{name} = ?" for name in table.values)
    writing.execute_many(f"UPDATE {table.name} SET {updates} WHERE {_by_key(table)}", completed)
    for own, other in (("merge_old", "merge_new"), ("merge_new", "merge_old")):
        taken = ", ".join(f"{name} = coalesce({own}.{name}, {other}.{name})" for name in table.values)
        observations.db.execute(f"UPDATE {own} SET {taken} FROM {other} WHERE {same_row}")
    return len(completed)


def _mark_shuffled(writing: Transaction, observations: Observations) -> int:
    """Verdicts that were imported before take the word of a later import that their order was random."""
    shuffled = "(FROM merge_new WHERE ordering = 'shuffled')"
    keys = observations.rows(
        f"SELECT {_stored_key(VERDICTS)} FROM merge_old SEMI JOIN {shuffled} "
        "USING (item_id, critic_a, critic_b, rater, criterion)"
    )
    imported = "created_at IS NULL AND ordering IN ('shown', 'unknown')"
    query = f"UPDATE verdicts SET ordering = 'shuffled' WHERE {_by_key(VERDICTS)} AND {imported}"
    return writing.execute_many(query, keys) if keys else 0


def _merge_points(writing: Transaction, observations: Observations) -> tuple[int, int, int]:
    """The points of one reading of a critique are added, or known, all together."""
    db = observations.db
    columns = _stage_incoming(observations, POINTS)
    _stage_stored(writing, observations, POINTS)
    reading = "item_id, critic, reader, repeat"
    db.execute(
        f"""CREATE OR REPLACE TABLE merge_readings AS
            SELECT {reading}, bool_and(stored.item_id IS NULL) AS is_new,
                   count(stored.content) = 0 AND count(incoming.content) > 0 AS has_more,
                   NOT bool_or(stored.content = incoming.content) AS differs
            FROM ({reading_content("merge_new")}) incoming
            LEFT JOIN ({reading_content("merge_old", "stored_critic")}) stored USING ({reading}) GROUP BY ALL;
            CREATE OR REPLACE TABLE merge_added AS
            SELECT merge_new.rowid AS position, is_new, differs FROM merge_new JOIN merge_readings
            USING ({reading}) WHERE is_new OR has_more OR differs"""
    )
    if observations.rows("FROM merge_added WHERE differs LIMIT 1"):
        raise _changed(observations, POINTS)
    failures = f"merge_old SEMI JOIN (FROM merge_readings WHERE has_more) USING ({reading})"
    failed = observations.rows(f"SELECT {_stored_key(POINTS)} FROM {failures}")
    writing.execute_many(f"DELETE FROM points WHERE {_by_key(POINTS)}", failed)
    [(incoming, taken, new)] = observations.rows(
        "SELECT (SELECT count(*) FROM merge_new), count(*), count(*) FILTER (is_new) FROM merge_added"
    )
    _insert(writing, observations, POINTS, columns)
    db.execute(
        "DROP TABLE merge_new; DROP TABLE merge_old; DROP TABLE merge_added; DROP TABLE merge_readings"
    )
    return new, taken - new, incoming - taken


def _unknown_items(writing: Transaction, observations: Observations, table: Table) -> list[str]:
    """Ids that a spreadsheet changed, such as 007 to 7, would never match their items."""
    if table not in (CRITIQUES, VERDICTS, SCORES, JUDGEMENTS, REVISIONS):
        return []
    described = "SELECT item_id FROM items WHERE question IS NOT NULL OR answer_correct IS NOT NULL"
    known = {row[0] for row in writing.rows(described)}
    if not known:
        return []
    incoming = observations.rows(
        "SELECT DISTINCT item_id FROM merge_new JOIN merge_added ON position = merge_new.rowid"
    )
    unknown = {item_id for (item_id,) in incoming} - known
    sentence = (
        f"The {table.name} name {counted(len(unknown), 'item')} that the study has no question for, such as "
        f'"{min(unknown, default="")}". Its own ids look like "{min(known)}". '
        "Import those items, or check the ids."
    )
    return [sentence] if unknown else []


def _stage_incoming(observations: Observations, table: Table) -> list[str]:
    """Fill `merge_new`, with ids for names. Returns the columns that have values."""
    [counts] = observations.rows(f"SELECT count(COLUMNS(*)) FROM {table.name}")
    columns = [name for name, count in zip(table.columns, counts, strict=True) if count or name in table.key]
    selected = ", ".join(
        f"{name}_is.id AS {name}" if name in table.participants else f"{table.name}.{name}"
        for name in dict.fromkeys([*columns, *matched_columns(table)])
    )
    joins = " ".join(
        f"JOIN (FROM merge_ids WHERE role = '{role}') {name}_is ON {name}_is.name = {table.name}.{name}"
        for name, role in table.participants.items()
    )
    query = f"SELECT {selected} FROM {table.name} {joins}"
    observations.db.execute(f"CREATE OR REPLACE TABLE merge_new AS {query}")
    return columns


def _stage_stored(writing: Transaction, observations: Observations, table: Table) -> None:
    """Fill `merge_old` with the stored rows of the raters or critics in the import."""
    db, columns = observations.db, matched_columns(table)
    names = ", ".join(columns)
    query = f"SELECT {names} FROM {table.name}"
    if table.participants:
        owners = [
            str(owner) for (owner,) in observations.rows(f"SELECT DISTINCT {table.owner} FROM merge_new")
        ]
        query += f" WHERE {table.owner} IN ({', '.join(owners)})"
    db.execute(f"CREATE OR REPLACE TABLE merge_stored AS SELECT {names} FROM merge_new LIMIT 0")
    for batch in writing.batches(query):
        observations.append_rows("merge_stored", batch)
    selected = [name for name in columns if name not in table.participants]
    for name in table.participants:
        selected.append(f"coalesce((SELECT id FROM merge_versions WHERE stored = {name}), {name}) AS {name}")
        selected.append(f"merge_stored.{name} AS stored_{name}")
    db.execute(
        f"CREATE OR REPLACE TABLE merge_old AS SELECT {', '.join(selected)} FROM merge_stored; "
        "DROP TABLE merge_stored"
    )


def _repeats(table: Table) -> str:
    """SQL for each added row's repeat: its own or that of the failure it replaces if free, else the next."""
    return f"""
        WITH kept AS (
            SELECT {subject(table)} AS subject, repeat
            FROM merge_old ANTI JOIN merge_added ON replaces = merge_old.rowid
        ), wanted AS (
            SELECT position, subject, coalesce(incoming.repeat, failed.repeat) AS repeat
            FROM (SELECT position, replaces, repeat, {subject(table)} AS subject
                  FROM merge_new JOIN merge_added ON position = merge_new.rowid) incoming
            LEFT JOIN merge_old failed ON failed.rowid = replaces
        ), granted AS (
            SELECT subject, repeat, min(position) AS position
            FROM wanted ANTI JOIN kept USING (subject, repeat) WHERE repeat IS NOT NULL GROUP BY ALL
        ), highest AS (
            SELECT subject, max(repeat) AS highest
            FROM (FROM kept UNION ALL SELECT subject, repeat FROM granted) GROUP BY ALL
        )
        SELECT position, repeat FROM granted
        UNION ALL
        SELECT position, coalesce(highest, -1) + row_number() OVER (PARTITION BY subject ORDER BY position)
        FROM (FROM wanted ANTI JOIN granted USING (position)) LEFT JOIN highest USING (subject)
    """


def _insert(writing: Transaction, observations: Observations, table: Table, columns: list[str]) -> None:
    added = "merge_new JOIN merge_added ON position = merge_new.rowid"
    if table not in (*ONE_PER_KEY, POINTS):
        observations.db.execute(f"CREATE OR REPLACE TABLE merge_added AS {_repeats(table)}")
        added = f"(SELECT merge_new.* REPLACE (merge_added.repeat AS repeat) FROM {added})"
    names = ", ".join(columns)
    # In the key's order, so that the index grows at its end.
    rows = observations.db.execute(f"SELECT {names} FROM {added} ORDER BY {', '.join(table.key)}")
    while batch := rows.fetchmany(20_000):
        writing.insert(table.name, columns, batch)


def _changed(observations: Observations, table: Table) -> ArenaError:
    names = [
        f"(SELECT min(name) FROM merge_ids WHERE id = {n})" if n in table.participants else n
        for n in table.key
    ]
    [key] = observations.rows(
        f"SELECT {', '.join(names)} FROM merge_new "
        "WHERE merge_new.rowid IN (SELECT position FROM merge_added WHERE differs) ORDER BY ALL LIMIT 1"
    )
    item_id, whose = key[:2]
    place = observations.place_of(table, *key)
    if table is ERRORS:
        return ArenaError(
            f'{place}the error "{whose}" of item "{item_id}" differs from the one in the study. '
            "Restore it, or give this one a new error_id."
        )
    what = "list of points" if table is POINTS else table.name.removesuffix("s").replace("_", " ")
    other = "reader" if table is POINTS else "critic"
    return ArenaError(
        f'{place}the {what} of item "{item_id}" by "{whose}" differs from the one in the study. '
        f"Restore it, or import the new {table.name.replace('_', ' ')} under another {other}'s name."
    )
