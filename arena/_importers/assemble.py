"""The parts of all files become one set of observations, as if the files were imported one by one."""

from collections import defaultdict

from arena._core.errors import ArenaError
from arena._core.matching import (
    ONE_PER_KEY,
    check_directions,
    comparable,
    lookalikes,
    reading_content,
    unmatched,
)
from arena._core.observations import Observations
from arena._core.records import (
    ERRORS,
    ITEMS,
    PARTICIPANTS,
    POINTS,
    SCORES,
    TABLES,
    VERDICTS,
    Table,
    counted_rows,
)
from arena._core.text import counted, listed
from arena._importers.containers.sheet import Sheet, literal, quoted, scratch_name
from arena._importers.items import add_items, tagged
from arena._importers.options import ReadOptions
from arena._importers.participants import Names, add_participants
from arena._importers.tables.part import Part

_SHARED_RATER = "scores"
_ONE_RATER = "If one rater is behind them all, name it with --rater."


def assemble(
    observations: Observations, parts: list[Part], options: ReadOptions, known: Names | None
) -> None:
    """`known` has the names in the study that the files are for, if they are for one."""
    _reconcile(parts)
    parts = parts + tagged(parts, options.set or {})
    add_participants(observations, parts, known, keep_case=options.keep_case)
    for table in TABLES:
        own = [part for part in parts if part.table is table]
        if table is ITEMS:
            add_items(observations, own)
        elif own and table is POINTS:
            _add_points(observations, own)
        elif own and table in ONE_PER_KEY:
            _add_one_per_key(observations, table, own)
        elif own and table is not PARTICIPANTS:
            _add_with_repeats(observations, table, own)
    if any(part.table is SCORES for part in parts):
        check_directions(observations, SCORES.name, "rater")
    _warn_of_similar_ids(observations, parts)
    criteria = {name for part in parts for name in part.sheet.values(part.fields.get("criterion", "''"))}
    observations.warnings += lookalikes(("criterion", name) for name in criteria)


def _add_one_per_key(observations: Observations, table: Table, parts: list[Part]) -> None:
    every = " UNION ALL BY NAME ".join(
        f"SELECT *, {part.place} AS place, {order} AS file FROM ({part.query})"
        for order, part in enumerate(parts)
    )
    key, name = ", ".join(table.key), f"read_{table.name}"
    observations.places[table.name] = name
    values = [column for column in table.values if any(column in part.fields for part in parts)]
    for column in values:
        value = comparable(column)
        for places, item_id, whose in observations.rows(
            f"""SELECT list(place ORDER BY file, line), item_id, {table.key[1]} FROM (
                    FROM ({every}) WHERE {column} IS NOT NULL
                    QUALIFY row_number() OVER (PARTITION BY {key}, {value} ORDER BY file, line) = 1
                ) GROUP BY {key} HAVING count(*) > 1 ORDER BY min((file, line)) LIMIT 1"""
        ):
            by, other = ("with the id", "error_id") if table is ERRORS else ("by", "critic's name")
            raise ArenaError(
                f'{places[1]}: the {column} of item "{item_id}" {by} "{whose}" differs from the one in '
                f"{places[0]}. Delete one, or give it another {other}."
            )
    if len(values) > 1:  # one row may have a revision's text, and another its correctness
        filled = ", ".join(f"coalesce({n}, min({n}) OVER (PARTITION BY {key})) AS {n}" for n in values)
        every = f"SELECT * REPLACE ({filled}) FROM ({every})"
    best = "status <> 'ok', " if "status" in table.columns else ""
    observations.db.execute(
        f"CREATE TABLE {name} AS FROM ({every}) "
        f"QUALIFY row_number() OVER (PARTITION BY {key} ORDER BY {best}file, line) = 1"
    )
    observations.add_query(table, f"FROM {name}")


def _add_points(observations: Observations, parts: list[Part]) -> None:
    """A critique's points by one reader come from one file. Another may repeat them, or hold its failure."""
    reading = "item_id, critic, reader, repeat"
    files = [f"SELECT *, {order} AS file FROM ({_numbered(part)})" for order, part in enumerate(parts)]
    labels = ", ".join(literal(f"{part.sheet.label}, {part.sheet.unit} ") for part in parts)
    observations.db.execute(
        f"""CREATE TABLE point_rows AS {" UNION ALL BY NAME ".join(files)};
            CREATE VIEW read_points AS SELECT *, [{labels}][file + 1] || line AS place FROM point_rows"""
    )
    if len(parts) > 1:
        readings = reading_content("point_rows", "file")
        for item_id, critic, places in observations.rows(
            f"""SELECT item_id, critic, list(place ORDER BY file) FROM ({readings})
                JOIN (FROM read_points WHERE entry = 0) USING ({reading}, file) WHERE content IS NOT NULL
                GROUP BY {reading} HAVING min(content) <> max(content) ORDER BY ALL LIMIT 1"""
        ):
            raise ArenaError(
                f'{places[-1]}: the points of item "{item_id}" by "{critic}" differ from those in '
                f"{places[0]}. "
                "Put a critique's points in one file, or name each file's reader in a reader column."
            )
        observations.db.execute(
            f"""DELETE FROM point_rows WHERE ({reading}, file) IN (
                    SELECT ({reading}, file) FROM ({readings})
                    QUALIFY row_number() OVER (PARTITION BY {reading} ORDER BY content IS NULL, file) > 1)"""
        )
    observations.places[POINTS.name] = "read_points"
    observations.add_query(POINTS, "FROM point_rows")


def _numbered(part: Part) -> str:
    """SQL for a sheet's points, with `entry` and `point_number`. Rows with one text are one point."""
    if part.exact:
        return part.query
    # The windows sort hashes, since sorting the texts would take several times their memory.
    return f"""
        WITH hashed AS (
            SELECT line, hash(item_id, critic, reader) AS reading, hash(point) AS text,
                   point IS NULL AS empty, status <> 'ok' AS failed FROM ({part.query})
        ), kept AS (
            SELECT *, min(line) OVER (PARTITION BY reading, text) AS first FROM hashed
            QUALIFY NOT empty OR row_number() OVER (PARTITION BY reading ORDER BY empty, failed, line) = 1
        ), numbers AS (
            SELECT line, row_number() OVER (PARTITION BY reading ORDER BY first, line) - 1 AS entry,
                   IF(empty, NULL, dense_rank() OVER (PARTITION BY reading ORDER BY first)) AS point_number
            FROM kept
        )
        FROM ({part.query}) JOIN numbers USING (line)"""


def _add_with_repeats(observations: Observations, table: Table, parts: list[Part]) -> None:
    """Rows that repeat within a sheet are all kept. A row that an earlier sheet had counts once."""
    by_sheet: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        by_sheet[part.sheet.name].append(part)
    groups: list[tuple[set[str], str]] = []
    for group in by_sheet.values():
        sheet, query = group[0].sheet, " UNION ALL BY NAME ".join(part.query for part in group)
        raters = {name for part in group if len(by_sheet) > 1 for name in sheet.values(part.fields["rater"])}
        overlapping = [(names, earlier) for names, earlier in groups if names & raters]
        if overlapping:
            groups = [entry for entry in groups if entry not in overlapping]
            query = _joined(observations, table, sheet, [earlier for _, earlier in overlapping], query)
            raters = raters.union(*(names for names, _ in overlapping))
        groups.append((raters, query))
    for _, query in groups:
        observations.add_query(table, query)


def _joined(observations: Observations, table: Table, sheet: Sheet, earlier: list[str], later: str) -> str:
    old, new, added, joined = (scratch_name() for _ in range(4))
    empty = f"FROM {table.name} WHERE false"
    for name, queries in ((old, earlier), (new, [later])):
        rows = " UNION ALL BY NAME ".join(f"({query})" for query in (empty, *queries))
        observations.db.execute(f"CREATE TABLE {name} AS SELECT {', '.join(table.columns)} FROM ({rows})")
    observations.db.execute(
        f"""CREATE TABLE {added} AS {unmatched(table, old, new)};
            CREATE TABLE {joined} AS
            FROM {old} WHERE rowid NOT IN (SELECT replaces FROM {added} WHERE replaces IS NOT NULL)
            UNION ALL FROM {new} WHERE rowid IN (SELECT position FROM {added})"""
    )
    [(twice, differing)] = observations.rows(
        f"SELECT (SELECT count(*) FROM {new}) - count(*), count(*) FILTER (differs) FROM {added}"
    )
    if differing:
        observations.warnings.append(
            f"{sheet.label}: for {counted_rows(table.name, differing)}, an earlier file has a different "
            "result from the same rater. Both are kept, as repeats. "
            "If one file corrects the other, leave out the old one."
        )
    if twice:
        observations.warnings.append(
            f"{sheet.label}: an earlier file also has {counted(twice, 'row')} of it, from the same raters. "
            "Each counts once."
        )
    observations.db.execute(f"DROP TABLE {old}; DROP TABLE {new}; DROP TABLE {added}")
    return f"FROM {joined}"


def _warn_of_similar_ids(observations: Observations, parts: list[Part]) -> None:
    """Ids that a spreadsheet changed in one file, such as 007 to 7, no longer match their items."""
    if len({part.sheet.name for part in parts}) < 2:
        return
    ids = " UNION ".join(f"SELECT item_id FROM {table.name}" for table in TABLES if "item_id" in table.key)
    for (alike,) in observations.rows(
        rf"""SELECT list(item_id ORDER BY item_id) AS ids FROM (SELECT DISTINCT item_id FROM ({ids}))
             GROUP BY regexp_replace(lower(item_id), '^0+|\.0+$|\s', '', 'g') HAVING count(*) > 1
             ORDER BY ids LIMIT 1"""
    ):
        observations.warnings.append(
            f"Item ids such as {listed(list(map(quoted, alike)))} look alike, and count as different items. "
            "If a spreadsheet changed them, spell them one way."
        )


def _reconcile(parts: list[Part]) -> None:
    """What only shows when the files of one command are seen together."""
    for table in (SCORES, VERDICTS):
        own = [part for part in parts if part.table is table and part.sheet.rater_note]
        _join_raters([part for part in own if part.fields["rater_kind"] == own[0].fields["rater_kind"]])
    verdicts = [part for part in parts if part.table is VERDICTS]
    for part in verdicts:
        if part.baseline and not any(part.baseline in _values(other, "critic_b") for other in verdicts):
            _forget_order(part)


def _values(part: Part, name: str) -> list[str]:
    return part.sheet.values(part.fields[name])


def _join_raters(parts: list[Part]) -> None:
    """Files that are each about other critics are likely one rater's work, saved in pieces."""
    if not parts or (len(parts) == 1 and parts[0].table is VERDICTS):
        return
    subjects = [_subjects(part) for part in parts]
    one_critic_each = parts[0].table is SCORES and all(len(found) == 1 for found in subjects)
    apart = len(set().union(*subjects)) == sum(map(len, subjects))
    raters = {part.fields["rater"] for part in parts}
    if one_critic_each and apart and len(raters) > 1:
        for part in parts:
            part.fields["rater"] = literal(_SHARED_RATER)
            part.sheet.notes.remove(part.sheet.rater_note)
            part.sheet.notes.append(
                f'Each file scores one critic, so they are read as one rater, "{_SHARED_RATER}". '
                "Name it with --rater."
            )
    elif one_critic_each and (len(parts) == 1 or len(raters) > 1):
        parts[0].sheet.warn(
            f"it scores one critic, and counts as a rater of its own, apart from other files. {_ONE_RATER}"
        )
    elif apart and len(raters) > 1:
        files = listed([part.sheet.label for part in parts])
        parts[0].sheet.warnings.append(
            f"{files} share no comparison, and each counts as a rater of its own. {_ONE_RATER}"
        )


def _subjects(part: Part) -> set[frozenset[str]]:
    """The critics that a sheet scores, or the pairs that it compares."""
    cells = [part.fields[name] for name in ("critic", "critic_a", "critic_b") if name in part.fields]
    return set(map(frozenset, part.sheet.distinct(*cells)))


def _forget_order(part: Part) -> None:
    """Arena-Hard writes both games of a pair with the baseline as model_a."""
    part.fields["ordering"] = f"IF({part.fields['rater_kind']} = 'human', 'shown', 'unknown')"
    part.sheet.notes.append(
        f'model_a is always "{part.baseline}", as in Arena-Hard\'s battles, so the order that a judge saw is '
        "unknown. If model_a was shown first, add --map critic_a=model_a."
    )
