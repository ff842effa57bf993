"""Users' files and DataFrames become observations, all or nothing."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from arena._core.errors import UsageError
from arena._core.observations import Observations
from arena._core.records import ITEMS, counted_rows
from arena._core.text import listed
from arena._importers.assemble import assemble
from arena._importers.containers.detect import sheets_of
from arena._importers.containers.sheet import NoTable, Sheet
from arena._importers.containers.typed import load_frame
from arena._importers.conversations import conversations_to_text
from arena._importers.nested_values import unnest
from arena._importers.options import ReadOptions
from arena._importers.participants import Names
from arena._importers.peers import label_studio
from arena._importers.peers.benchmarks import in_our_tables
from arena._importers.sources import local_files
from arena._importers.tables.columns import Columns, Mapped
from arena._importers.tables.known_errors import check_references
from arena._importers.tables.layouts import parts_of
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import EXPORT_MARK, known_columns

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"


@dataclass(frozen=True)
class ReadSummary:
    """How one table of a file was read. It is `plain` if nothing had to be worked out."""

    text: str
    plain: bool


@dataclass(frozen=True)
class Stored:
    """What a study holds already: its names, its errors' keys, and its items' numbers of steps."""

    names: Names
    errors: Callable[[], Iterable[tuple[str, str]]]
    steps: Callable[[], Iterable[tuple[str, int]]]


def read(
    sources: Sequence[Source],
    options: ReadOptions | None = None,
    tell: Callable[[ReadSummary], object] | None = None,
    *,
    grouping: Collection[str] | None = None,
    answers: bool = False,
    stored: Stored | None = None,
) -> Observations:
    """Sources are paths of files or folders, "-" for standard input, http(s) addresses or DataFrames.

    A report gives as `grouping` the columns that it splits or selects by. A study that compares models'
    answers gives `answers`.
    """
    options = options or ReadOptions()
    if not sources and not options.human_sources:
        raise UsageError("Give at least one file or DataFrame.")
    observations, mapped = Observations(), Mapped.of(options)
    groups, of_people = [], []
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch:
        for sheets, human in _sheets(observations, sources, options, mapped, Path(scratch)):
            groups.append([Columns(sheet, mapped, grouping) for sheet in sheets])
            of_people.append(human)
    every = [columns for group in groups for columns in group]
    mapped.check_all_seen([header for columns in every for header in columns.sheet.headers])
    others = [
        columns for group, human in zip(groups, of_people, strict=True) if not human for columns in group
    ]
    _apply_kind_option(others, options)
    # Beside other files, --rater names their judge.
    for_people = replace(options, kind="human", rater=None if others else options.rater)
    parts = []
    for group, human in zip(groups, of_people, strict=True):
        if human:
            _overrule_kinds(group, "--human")
        parts += _parts(group, for_people if human else options, answers)
    _refuse_varying_groups(every, parts)
    assemble(observations, parts, options, stored.names if stored else None)
    check_references(observations, parts, stored.errors if stored else list, stored.steps if stored else list)
    for columns in every:
        for sentence in columns.sheet.row_counts:
            (columns.sheet.warn if columns.for_study else columns.sheet.notes.append)(sentence)
    observations.warnings[:0] = [warning for columns in every for warning in columns.sheet.warnings]
    if options.shuffled:
        observations.mark_shuffled()
    if tell is not None:
        for group in groups:
            for sheet in (columns.sheet for columns in group):
                tell(_summary(sheet, [part for part in parts if part.sheet is sheet], alone=len(group) == 1))
    return observations


def _sheets(
    observations: Observations, sources: Sequence[Source], options: ReadOptions, mapped: Mapped, scratch: Path
) -> Iterator[tuple[list[Sheet], bool]]:
    """The sheets of each source, and whether its raters are people. What is named both ways is people's."""
    people = options.human_sources
    paths = {
        Path(source).expanduser().resolve() for source in people if isinstance(source, str | os.PathLike)
    }
    named = [(source, False) for source in sources if not any(source is other for other in people)]
    frames = 0
    for source, human in named + [(source, True) for source in people]:
        sheets: list[Sheet] = []
        if isinstance(source, str | os.PathLike):
            for file in local_files(source, scratch):
                path = Path(file.label).expanduser()
                if not human and paths and paths & {path.resolve(), path.parent.resolve()}:
                    continue
                try:
                    sheets += sheets_of(observations.db, file, options, mapped.keys)
                except NoTable as error:
                    if not file.in_folder:
                        raise
                    observations.warnings.append(f"Not read: {error}")
        elif hasattr(source, "iloc") and hasattr(source, "columns"):
            frames += 1
            name = "DataFrame" if frames == 1 else f"DataFrame {frames}"
            sheets = [Sheet(observations.db, name, name.lower().replace(" ", "-"), unit="row")]
            load_frame(sheets[0], source)
        else:
            raise UsageError(f"A {type(source).__name__} cannot be read. Give a path or a pandas DataFrame.")
        yield [each for sheet in sheets for each in _flat(sheet, mapped)], human


def _flat(sheet: Sheet, mapped: Mapped) -> list[Sheet]:
    """The sheet as plain tables, with one row for each thing and one text or number in each cell."""
    sheet.drop_empty_rows()
    sheet.drop_further_headers()
    label_studio.flatten(sheet)
    sheets = in_our_tables(sheet)
    for each in sheets:
        unnest(each, mapped)
        conversations_to_text(each, mapped)
    return sheets


def _apply_kind_option(every: list[Columns], options: ReadOptions) -> None:
    """`kind` is for the files that state none. Only if all state one does it overrule them."""
    rated = [c for c in every if any(map(c.has, ("winner", "score", "p_a", "rater", "finds_error")))]
    if options.kind is not None and all(columns.has("rater_kind") for columns in rated):
        _overrule_kinds(rated, "--kind")


def _overrule_kinds(group: list[Columns], flag: str) -> None:
    for columns in group:
        if columns.named(EXPORT_MARK):
            columns.sheet.notes.append(f"{flag} is not used, as an export says what its raters are.")
        else:
            columns.chosen.setdefault("rater_kind", [])


def _refuse_varying_groups(every: list[Columns], parts: list[Part]) -> None:
    """A report cannot be split by a column that is no item's."""
    kept = {name for part in parts for name in part.extras}
    for columns in every:
        for name in (columns.sheet.headers[index] for index in columns.varying):
            if name in columns.grouping and name not in kept:
                raise columns.sheet.fault(
                    None,
                    f'"{name}" has several values for one item, and --by and --where choose whole items. '
                    f'To keep its values apart, use --map "criterion={name}" --by criterion.',
                )


def _parts(group: list[Columns], options: ReadOptions, answers: bool) -> list[Part]:
    """The rows of one source. Sheets that hold no known table are skipped, if another sheet holds one."""
    parts, unknown = [], []
    for columns in group:
        sheet = columns.sheet
        if not sheet.count() and (known_columns(sheet.headers) or not any(sheet.headers) or columns.chosen):
            continue
        if len(group) > 1 and not columns.chosen and _lists_names(sheet):
            sheet.notes = ["Passed over: it looks like notes. To read it, name it with --sheet."]
            continue
        try:
            parts += parts_of(columns, options, answers=answers)
        except NoTable as error:
            unknown.append(error)
            sheet.notes = ["Passed over: it has none of the columns that we know."]
        else:
            columns.describe()
    if unknown and not parts:
        raise unknown[0]
    return parts


def _lists_names(sheet: Sheet) -> bool:
    """Whether this is a sheet of settings or a codebook: its one known column lists more column names."""
    known = [index for index, name in enumerate(sheet.headers) if known_columns([name])]
    return sheet.in_workbook and len(known) == 1 and known_columns(sheet.values(f"c{known[0]}")) > 0


def _summary(sheet: Sheet, parts: list[Part], *, alone: bool) -> ReadSummary:
    """An empty sheet beside others, such as an export's scores, needs no remark."""
    counts: Counter[str] = Counter()
    for part in parts:
        what = f"DISTINCT {part.fields['item_id']}" if part.table is ITEMS else "*"
        counts[part.table.name] += sheet.select(f"count({what})", f"WHERE {part.where}")[0][0]
    found = listed([counted_rows(name, count) for name, count in counts.items()])
    lines = [f"{sheet.label}: {found or 'no data'}.", *dict.fromkeys(sheet.notes)]
    return ReadSummary("\n  ".join(lines), plain=not sheet.notes and (bool(parts) or not alone))
