"""Which column of a sheet holds which field."""

import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from arena._core.errors import UsageError, did_you_mean
from arena._core.text import listed
from arena._importers.containers.sheet import Sheet
from arena._importers.options import ReadOptions
from arena._importers.tables.vocabulary import FIELDS, OTHER_FIELDS, WINNERS, key

_LABELS = frozenset(WINNERS.values())
#: Where two columns could each be one of these, choosing would be a guess that changes results.
_NEVER_GUESSED = ("question", "answer", "critique", "winner", "score", "critic")
#: The meanings of the columns that models and people get to read.
_TEXT = re.compile("question$|answer$|context$|reference_|critique")


@dataclass
class Mapped:
    """What `--map` says, and which of its columns were found in a file."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)  # from a label's key to the winner it means
    statuses: dict[str, str] = field(default_factory=dict)  # from a value's key to what it says of its row
    seen: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, options: ReadOptions) -> "Mapped":
        mapped, targets = cls(), {*FIELDS, *OTHER_FIELDS, *_LABELS, "ok", "weight"}
        for left, rights in (options.map or {}).items():
            for right in rights if isinstance(rights, list | tuple) else [rights]:
                target, source = str(left), "" if right is None else str(right)
                if target not in targets and source in targets:
                    target, source = source, target  # written as for DataFrame.rename
                if target in ("ok", "invalid") or (target == "left_out" and source):
                    mapped.statuses[label_key(source)] = target
                if target == "ok" or (target == "left_out" and source):
                    continue
                if target in _LABELS:
                    earlier = mapped.labels.setdefault(label_key(source), target)
                    if earlier != target:
                        raise UsageError(
                            f'--map: "{source}" would mean both {earlier} and {target}. Case, spaces and '
                            "most signs do not tell labels apart: change the labels in the file."
                        )
                elif target in targets:
                    mapped.columns.setdefault("count" if target == "weight" else target, []).append(
                        source.strip()
                    )
                else:
                    raise UsageError(f'--map: "{target}" is not a field. {did_you_mean(target, targets)}')
        return mapped

    @property
    def keys(self) -> frozenset[str]:
        names = (name for names in self.columns.values() for name in names)
        return frozenset(key(piece) for name in names for piece in (name, *name.split(","))) - {""}

    def check_all_seen(self, headers: list[str]) -> None:
        for name, columns in self.columns.items():
            for column in columns:
                if column and column not in self.seen:
                    raise UsageError(
                        f'--map {name}={column}: no file has a column "{column}". '
                        f"{did_you_mean(column, set(headers) - {''})}"
                    )


def label_key(label: str) -> str:
    """Signs such as "-" and "=" are labels too, 1.0 is 1, "a?" is not "a", and "A>B" is not "A<B"."""
    plain = "" if set(label) & set("?<>=") else key(label).removesuffix(".0")
    return plain or "".join(label.casefold().split())


class Columns:
    """Hands out each column once, as its SQL name, and remembers what it was taken for."""

    def __init__(self, sheet: Sheet, mapped: Mapped, grouping: Collection[str] | None = None) -> None:
        """`grouping` has the columns that a report splits or selects by. For a study, it is None."""
        self.sheet = sheet
        self.for_study = grouping is None
        self.grouping = grouping or ()
        #: The unread columns that have several values for one item.
        self.varying: list[int] = []
        self.labels, self.statuses = mapped.labels, mapped.statuses
        self.taken: dict[int, str] = {}
        self.keys = [key(header) for header in sheet.headers]
        if {"hitid", "workerid"} <= set(self.keys):  # Mechanical Turk puts a prefix before each name
            self.keys = [key(re.sub(r"^(Input|Answer)\.", "", header)) for header in sheet.headers]
        self.chosen: dict[str, list[int]] = {}
        for name, wanted in mapped.columns.items():
            for column in wanted:
                pieces = [column] if self._named(column) else column.split(",")
                found = [self._named(piece) for piece in pieces]
                if not column or all(found):
                    mapped.seen.add(column)
                    self.chosen.setdefault(name, []).extend(itertools.chain(*found))
        self._reserved = {index for indices in self.chosen.values() for index in indices} | sheet.opened

    def _named(self, name: str) -> list[int]:
        exact = [index for index, header in enumerate(self.sheet.headers) if name and header == name]
        return exact or [index for index, other in enumerate(self.keys) if other and other == key(name)]

    def _free(self, name: str) -> list[int]:
        wanted = key(name)
        return [
            index
            for index, other in enumerate(self.keys)
            if other == wanted and index not in self.taken and index not in self._reserved
        ]

    def find(self, name: str, *others: str) -> int | None:
        """The column of a field: the mapped one, or one with its name, or with one of its other names."""
        found = self.chosen[name] if name in self.chosen else self._free(name)
        if not found and name not in self.chosen:
            spelled = list(filter(None, map(self._free, others or FIELDS.get(name, ()))))
            found = list(itertools.chain(*(spelled if name in _NEVER_GUESSED else spelled[:1])))
        if len(found) > 1:
            names = [self.sheet.headers[index] for index in found]
            raise self.sheet.fault(
                None,
                f"{self.quote(found)} could each be {name}. "
                + (f'Choose with --map "{name}={names[0]}".' if names[0] != names[1] else "Rename one."),
            )
        return found[0] if found else None

    def has(self, *names: str) -> bool:
        """Whether each field has a column, or several."""
        return all(
            self.chosen[name] if name in self.chosen else any(map(self._free, (name, *FIELDS.get(name, ()))))
            for name in names
        )

    def named(self, *names: str) -> bool:
        """Whether there are columns with these very names."""
        return all(map(self._free, names))

    def take(self, name: str, *others: str) -> str | None:
        index = self.find(name, *others)
        return None if index is None else self.use(index, name)

    def need(self, name: str, *others: str) -> str:
        cell = self.take(name, *others)
        if cell is None:
            raise self.sheet.fault(None, f"no column holds {name}. {self.advice(name)}")
        return cell

    def use(self, index: int, meaning: str) -> str:
        self.taken[index] = meaning
        return f"c{index}"

    def optional(self, name: str, *others: str) -> dict[str, str]:
        cell = self.take(name, *others)
        return {name: cell} if cell else {}

    def some(self, *names: str) -> dict[str, str]:
        return {name: cell for field in names for name, cell in self.optional(field).items()}

    def header(self, cell: str) -> str:
        return self.sheet.headers[int(cell[1:])]

    def rest(self) -> list[int]:
        """The columns with a name that nothing has taken."""
        return [index for index, name in enumerate(self.sheet.headers) if name and index not in self.taken]

    def unclaimed(self) -> list[int]:
        """Those of `rest` that --map does not name either."""
        return [index for index in self.rest() if index not in self._reserved]

    def advice(self, name: str) -> str:
        other = ", or read another sheet with --sheet NAME" if self.sheet.in_workbook else ""
        names = self.quote(range(len(self.keys)))
        return f"The columns are {names}. Name one with --map {name}=COLUMN{other}.{self.paths()}"

    def paths(self) -> str:
        """A further sentence on the values inside the first column of objects, if there is one."""
        for index in sorted(self.sheet.json_columns):
            found = self.sheet.first(f"c{index} LIKE '{{%' AND json_valid(c{index})", f"json_keys(c{index})")
            if found and found[1]:
                paths = listed([f"{self.sheet.headers[index]}.{name}" for name in found[1]])
                return f" --map also takes a dotted path, such as {paths}."
        return ""

    def quote(self, indices: Iterable[int]) -> str:
        names = [self.sheet.headers[index] for index in indices]
        return listed([f'"{name[:40]}"' for name in names if name], most=12) or "unnamed"

    def describe(self) -> None:
        """Note every column that was read under another name than its own."""
        headers = self.sheet.headers
        renamed = [
            f'"{headers[index]}" as {meaning}'
            for index, meaning in sorted(self.taken.items())
            if meaning and key(meaning) != self.keys[index]
        ]
        if renamed:
            self.sheet.notes.append(f"Read {listed(renamed, most=20)}.")
        unused = sorted(set(self.rest()) - set(self.varying))
        if unused:
            self.sheet.notes.append(f"Not used: {self.quote(unused)}.")
        if self.varying:
            self.sheet.notes.append(
                f"Not used: {self.quote(self.varying)}, with several values for one item."
            )
        self._check_texts()

    def _check_texts(self) -> None:
        """Refuse a text that would be stored with a part or a sign missing."""
        sheet = self.sheet
        texts = [index for index, meaning in sorted(self.taken.items()) if _TEXT.match(meaning)]
        for index in texts:
            if index in sheet.formatted:
                sheet.refuse(
                    f"line = {sheet.formatted[index]}",
                    f'"{sheet.headers[index]}" holds the number {{}}, which the sheet shows as something '
                    f"else, "
                    "such as a percentage or money. Type it as text, or save the sheet as CSV and read that.",
                    f"c{index}",
                )
        for index, name in enumerate(sheet.headers):
            if not name and sheet.separator and index - 1 in texts:
                sheet.refuse(
                    f"c{index} LIKE ' %' AND trim(c{index}) <> ''",
                    "{} stands in a column with no name, and looks like the rest of the text before it. "
                    "Put quotation marks around that text, or name the column.",
                    f"c{index}",
                )
            # pandas and R write their row numbers in a first column with no name.
            found = sheet.first(f"trim(c{index}) <> ''") if index and not name else None
            if found:
                sheet.warn(
                    f"column {index + 1} has no name, so it was not read, but {sheet.unit} {found[0]} "
                    "has a value in it. Check that no text has slipped into it."
                )
