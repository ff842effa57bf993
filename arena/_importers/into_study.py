"""Files are read in the light of what a study already holds, and then added to it."""

import json
from collections.abc import Mapping, Sequence

from arena._importers.options import ReadOptions
from arena._importers.read import ReadSummary, Source, Stored, read
from arena._store.database import Database
from arena._store.merge.merge import Imported, merge
from arena._store.participants import participants


def import_sources(
    database: Database,
    sources: Sequence[Source],
    options: ReadOptions,
    *,
    answers: bool = False,
    criteria: Mapping[str, str] | None = None,
) -> Imported:
    """With `answers`, the study compares models' answers. `criteria` has the wording of each of its own."""

    def errors() -> list[tuple[str, str]]:
        with database.read() as reading:
            return reading.rows("SELECT item_id, error_id FROM errors")

    def steps() -> list[tuple[str, int]]:
        with database.read() as reading:
            found = reading.rows("SELECT item_id, steps FROM items WHERE steps IS NOT NULL")
        return [(item_id, len(json.loads(text))) for item_id, text in found]

    with database.read() as reading:
        names = frozenset((p.role, p.shown_name) for p in participants(reading))
        asked = reading.rows("SELECT criterion FROM verdicts UNION SELECT criterion FROM scores")
    names |= {("criterion", name) for name in (*(criteria or ()), *(name for (name,) in asked))}
    summaries: list[ReadSummary] = []
    observations = read(
        sources, options, summaries.append, answers=answers, stored=Stored(names, errors, steps)
    )
    imported = merge(database, observations, criteria or {})
    imported.summaries.extend(summary.text for summary in summaries)
    return imported
