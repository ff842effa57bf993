"""Adding observations to a study, in one transaction. A good row that is stored never changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from arena._core.errors import ArenaError
from arena._core.items import DESCRIBING, combine, drop_conflicting_metadata, first_values_kept, split_items
from arena._core.observations import Observations
from arena._core.records import ITEMS, PARTICIPANTS, TABLES
from arena._store.criteria import settle
from arena._store.database import Database, Transaction
from arena._store.merge.participants import check_corrected, merge_participants
from arena._store.merge.rows import merge_rows
from arena._store.participants import participants
from arena._store.pseudonyms import conceal_incoming


@dataclass(frozen=True)
class Imported:
    """Rows by table: new ones, those that replaced a failure or completed an item, and known ones."""

    added: dict[str, int] = field(default_factory=dict)
    mended: dict[str, int] = field(default_factory=dict)
    unchanged: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    #: For each table in the files, a text that says how it was read.
    summaries: list[str] = field(default_factory=list)


def merge(
    database: Database, observations: Observations, criteria: Mapping[str, str] | None = None
) -> Imported:
    """`criteria` has the study's wordings. Answers that come with none are taken to answer those."""
    result = Imported(warnings=list(observations.warnings))
    with database.write() as writing:
        conceal_incoming(writing, observations)
        corrected = merge_participants(writing, observations, result.warnings)
        _record_wordings(writing, observations, criteria or {})
        for table in TABLES:
            if table is not PARTICIPANTS and observations.has(table):
                if table is ITEMS:
                    counts = _merge_items(writing, observations, result.warnings)
                else:
                    counts = merge_rows(writing, observations, table, result.warnings)
                for tally, count in zip((result.added, result.mended, result.unchanged), counts, strict=True):
                    if count:
                        tally[table.name] = count
        check_corrected(writing, observations, corrected)
    return result


def _record_wordings(writing: Transaction, observations: Observations, criteria: Mapping[str, str]) -> None:
    """A criterion that is reworded later must not keep the answers that are imported now."""
    unrecorded = criteria.keys() - {stored.name for stored in participants(writing, "criterion")}
    if unrecorded:
        asked = observations.rows(
            "SELECT DISTINCT criterion FROM verdicts UNION SELECT criterion FROM scores"
        )
        settle(writing, {name: criteria[name] for (name,) in asked if name in unrecorded})


def _merge_items(
    writing: Transaction, observations: Observations, warnings: list[str]
) -> tuple[int, int, int]:
    """How many items were added, completed and already there."""
    names = ["item_id", *DESCRIBING]
    incoming = observations.rows(f"SELECT {', '.join(names)} FROM items ORDER BY ordinal")
    if not incoming:
        return 0, 0, 0
    stored = {row[0]: row for row in writing.rows(f"SELECT {', '.join(names)} FROM items")}
    ordinal = int(writing.value("SELECT coalesce(max(ordinal), -1) + 1 FROM items"))
    added: list[tuple[object, ...]] = []
    completed = []
    loose = observations.loose_metadata
    dropped: set[str] = set()
    for row in incoming:
        if row[0] not in stored:
            added.append((ordinal + len(added), *row))
        elif row != stored[row[0]]:
            old, new = (dict(zip(names, values, strict=True)) for values in (stored[row[0]], row))
            if loose:
                dropped |= drop_conflicting_metadata(old, new, loose)
            try:
                combined = combine(old, new, "the study")
            except ArenaError as error:
                raise ArenaError(f"{observations.place_of(ITEMS, row[0])}{error}") from None
            if combined != old:
                completed.append((*(combined[name] for name in DESCRIBING), row[0]))
    warnings += [warning for warning in first_values_kept(dropped) if warning not in warnings]
    if added and not split_items(dict(zip(names, row, strict=True)) for row in incoming):
        warnings += split_items(dict(zip(names, row, strict=True)) for row in (*stored.values(), *incoming))
    writing.insert("items", ["ordinal", *names], added)
    updates = ", ".join(f"{name} = ?" for name in DESCRIBING)
    writing.execute_many(f"UPDATE items SET {updates} WHERE item_id = ?", completed)
    return len(added), len(completed), len(incoming) - len(added) - len(completed)
