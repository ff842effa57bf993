"""The observations that an analysis may see, as views that hide the rest.

No table is computed from anything else, so a selection gives what files with that part alone would give.
"""

from collections.abc import Sequence

from arena._analysis.options import Options
from arena._analysis.selection.criteria import CRITERION, has_criteria
from arena._analysis.selection.labels import UNGROUPED, item_labels
from arena._core.errors import ArenaError, did_you_mean
from arena._core.observations import Observations
from arena._core.played import IS_OWN_ITEM, PLAYED_SOURCE
from arena._core.records import (
    CALIBRATED,
    HUMANS,
    ITEMS,
    NO_CRITIQUE,
    OVERALL,
    PANEL,
    PARTICIPANTS,
    TABLES,
    TRUTH,
    Table,
)
from arena._core.text import counted

#: These say nothing of any single criterion.
_OVERALL_ONLY = ("answer_scores", "judgements", "human_judgements", "points", "revisions", "probes")
#: The kinds of rater behind each derived one.
_SOURCES = {HUMANS: ["human"], PANEL: ["judge"], CALIBRATED: ["human", "judge", "scorer"], TRUTH: []}
_YES_OR_NO = {"yes": "true", "1": "true", "right": "true", "no": "false", "0": "false", "wrong": "false"}


def selected(source: Observations, options: Options, criterion: str) -> Observations:
    """The rows on one criterion, of the critics, raters and items that the options choose."""
    with_criteria = has_criteria(source)
    chosen = _chosen(source, options, with_criteria)
    played = _rounds_to_hide(source, options)
    if not chosen and not with_criteria and not played:
        return source
    part = source.with_own_schema()
    if played:
        rounds = (
            f"{counted(played, 'round')} of the live arena. For those alone, add --where "
            f"source={PLAYED_SOURCE}"
        )
        part.warnings = [*source.warnings, f"The report leaves out {rounds}."]
    for name, values in chosen.items():
        part.db.execute(f"CREATE TABLE chosen_{name} AS SELECT unnest(?::TEXT[]) AS name", [values])
    part.db.execute("CREATE TABLE chosen_criterion AS SELECT ?::TEXT AS name", [criterion])
    named = []
    for table in TABLES:
        if table is PARTICIPANTS:
            continue
        kept = f"FROM memory.main.{table.name} WHERE {_conditions(table, list(chosen))}"
        if played and "item_id" in table.columns:
            kept += f" AND {IS_OWN_ITEM}"
        named += [f"SELECT '{role}', {column} {kept}" for column, role in table.participants.items()]
        if CRITERION in table.columns:
            kept += " AND criterion IN (FROM chosen_criterion)"
        elif criterion != OVERALL and table.name in _OVERALL_ONLY:
            kept += " AND false"
        part.db.execute(f"CREATE VIEW {table.name} AS {kept}")
    everyone = "FROM memory.main.participants"
    if chosen or played:
        everyone += f" SEMI JOIN ({' UNION '.join(named)}) AS named(role, name) USING (role, name)"
    part.db.execute(f"CREATE TABLE participants AS {everyone}")
    return part


def _rounds_to_hide(source: Observations, options: Options) -> int:
    """Visitors' items and votes count only where they are asked for."""
    if PLAYED_SOURCE in map(_plain, options.where.get("source", [])):
        return 0
    return int(source.rows(f"SELECT count(*) FROM items WHERE NOT ({IS_OWN_ITEM})")[0][0])


def _conditions(table: Table, chosen: Sequence[str]) -> str:
    roles = {"item_id": "item"} if "item_id" in table.columns else {}
    roles |= table.participants
    tests = [f"{column} IN (FROM chosen_{role})" for column, role in roles.items() if role in chosen]
    return " AND ".join(tests) or "true"


def _chosen(source: Observations, options: Options, with_criteria: bool) -> dict[str, list[str]]:
    """The names of the critics, raters and items to keep. A kind that is absent is kept whole."""
    chosen = {}
    if options.only_critics:
        chosen["critic"] = _critics(source, options.only_critics)
    if options.only_raters:
        chosen["rater"] = _raters(source, options.only_raters)
    conditions = dict(options.where)
    if with_criteria:
        conditions.pop(CRITERION, None)
    if conditions:
        matches = [_items(source, column, values) for column, values in conditions.items()]
        chosen["item"] = sorted(set.intersection(*matches))
        if not chosen["item"]:
            raise ArenaError(f"No item meets the conditions on {' and '.join(conditions)} at once.")
    return chosen


def _critics(source: Observations, names: list[str]) -> list[str]:
    known = [name for (name,) in source.rows("SELECT name FROM participants WHERE role = 'critic'")]
    for name in names:
        if name not in known:
            raise ArenaError(f'There is no critic "{name}" to select. {did_you_mean(name, known)}')
    return [*names, NO_CRITIQUE]  # a lift needs its control


def _raters(source: Observations, names: list[str]) -> list[str]:
    kinds = dict(source.rows("SELECT name, kind FROM participants WHERE role = 'rater'"))
    chosen = []
    for name in names:
        if name in kinds:
            chosen.append(name)
        elif name in _SOURCES:
            behind = [rater for rater, kind in kinds.items() if kind in _SOURCES[name]]
            if not behind and name != TRUTH:
                raise ArenaError(f'There are no raters behind "{name}". {did_you_mean("", kinds)}')
            chosen += behind
        else:
            others = [rater for rater, kind in kinds.items() if kind != "human"]
            raise ArenaError(f'There is no rater "{name}" to select. {did_you_mean(name, [*others, HUMANS])}')
    return chosen


def _items(source: Observations, column: str, values: list[str]) -> set[str]:
    """An empty value chooses the items that have none."""
    labels = item_labels(source, column)
    known = set(labels.values())
    wanted = set()
    for value in values:
        if column == "answer_correct":
            value = _YES_OR_NO.get(value.lower(), value)
        alike = {value} & known or {label for label in known if _plain(label) == _plain(value)}
        if not alike and value not in ("", UNGROUPED):
            hint = did_you_mean(value, sorted(known)[:200])
            raise ArenaError(f'No item has "{value}" as its {column}. {hint}')
        wanted |= alike or {UNGROUPED}
    with_items = [table.name for table in TABLES if ITEMS.key[0] in table.columns]
    every_item = source.rows(" UNION ".join(f"SELECT item_id FROM {name}" for name in with_items))
    return {item_id for (item_id,) in every_item if labels.get(item_id, UNGROUPED) in wanted}


def _plain(label: str) -> str:
    """The same for "Math" and "math", and for "2" and "2.0"."""
    return label.strip().casefold().removesuffix(".0")
