"""The participants of several files: one row each, and names that keep versions apart."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from arena._core import limits
from arena._core.errors import ArenaError
from arena._core.matching import spelling
from arena._core.observations import Observations
from arena._core.records import CRITIQUES, PARTICIPANTS, PLAIN_PSEUDONYM, plain_name, shown_name
from arena._core.text import listed
from arena._importers.containers.sheet import literal
from arena._importers.tables.cells import too_many_critics
from arena._importers.tables.part import Part

#: Roles and names.
Names = frozenset[tuple[str, str]]

_ATTRIBUTES = ("version", "kind", "settings", "excluded")


@dataclass(frozen=True)
class _Mention:
    part: Part
    column: str
    role: str
    name: str
    version: str | None  # None where the file gives none
    kind: str | None
    settings: str | None
    excluded: int | None

    @property
    def is_reference(self) -> bool:
        """A critic with no version in a verdict or score. It means whichever version has that name."""
        return self.version is None and self.role == "critic" and self.part.table is not CRITIQUES

    @property
    def plain(self) -> str:
        return plain_name(self.name, self.version or "")


def add_participants(
    observations: Observations, parts: list[Part], known: Names | None, *, keep_case: bool
) -> None:
    """Also renames, in the parts, any version that has to give up its plain name to another."""
    if not keep_case:
        _join_spellings(parts, known or frozenset())
    mentions = [mention for part in parts for mention in _mentions(part)]
    names = _final_names(mentions)
    if known is None:
        names = _numbered_people(names)
    everyone: dict[tuple[str, str], dict[str, object]] = {}
    renames: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    for mention, name in zip(mentions, names, strict=True):
        if name != mention.name:
            renames[id(mention.part), mention.column][mention.name] = name
        row = everyone.setdefault((mention.role, name), dict.fromkeys(_ATTRIBUTES))
        if mention.kind and row["kind"] not in (None, mention.kind):
            raise _two_kinds(mention, str(row["kind"]))
        for attribute in _ATTRIBUTES:
            if not row[attribute] and getattr(mention, attribute) is not None:
                row[attribute] = getattr(mention, attribute)
    for part in parts:
        for column in _roles(part):
            part.fields[column] = part.sheet.translate(part.fields[column], renames[id(part), column])
    critics = sorted(name for role, name in everyone if role == "critic")
    if len(critics) > limits.CRITICS:
        files = listed(sorted({part.sheet.label for part in parts}))
        raise ArenaError(f"{files}: {too_many_critics(len(critics))}")
    rows = [{"role": role, "name": name, **row} for (role, name), row in everyone.items()]
    observations.stage("read_participants", PARTICIPANTS.columns, rows)
    observations.add_query(PARTICIPANTS, "FROM read_participants")


def _roles(part: Part) -> dict[str, str]:
    """By column. In an export, a criterion has a version too: that of its wording."""
    return {
        **part.table.participants,
        **({"criterion": "criterion"} if "criterion_version" in part.fields else {}),
    }


def _join_spellings(parts: list[Part], known: Names) -> None:
    """Names that differ only in case or spacing take the study's spelling, or else the commonest."""
    named = [
        (part, column, role) for part in parts if not part.exact for column, role in _roles(part).items()
    ]
    named += [
        (part, "criterion", "criterion") for part in parts if not part.exact and "criterion" in part.fields
    ]
    exact = [mention for part in parts if part.exact for mention in _mentions(part)]
    known |= {(mention.role, mention.name) for mention in exact}
    alike: dict[tuple[str, str], set[str]] = defaultdict(set)
    for role, name in (
        *known,
        *((role, n) for part, column, role in named for n in part.sheet.values(part.fields[column])),
    ):
        alike[role, spelling(name)].add(name)
    groups = {key: names for key, names in alike.items() if len(names) > 1}
    if not groups:
        return
    uses: Counter[tuple[str, str]] = Counter()
    for part, column, role in named:
        uses.update(
            {
                (role, n): count
                for n, count in part.sheet.select(f"{part.fields[column]}, count(*)", "GROUP BY 1")
            }
        )
    changes: dict[str, dict[str, str]] = defaultdict(dict)
    for (role, _), names in groups.items():
        best = min(
            names, key=lambda name: ((role, name) not in known, -uses[role, name], name.isupper(), name)
        )
        changes[role] |= {name: best for name in names if name != best and (role, name) not in known}
    for part, column, role in named:
        sheet, before = part.sheet, part.fields[column]
        own = {name: changes[role][name] for name in sheet.values(before) if name in changes[role]}
        if own:
            part.fields[column] = sheet.translate(before, own)
            pairs = listed([f'"{name}" as "{best}"' for name, best in own.items()])
            sheet.notes.append(f"Read {pairs}. To keep them apart, add --keep-case.")
        if column == "critic_b" and changes[role]:
            sheet.refuse(
                f"{part.where} AND {part.fields['critic_a']} = {part.fields['critic_b']}",
                "{} meets a critic whose name differs only in case or spacing. If they are two, add "
                "--keep-case.",
                before,
            )


def _numbered_people(names: list[str]) -> list[str]:
    """With no study to key them, plain hashes give way to numbers, which confirm no guess at a name."""
    hashes = sorted({name for name in names if re.fullmatch(PLAIN_PSEUDONYM, name)})
    taken = set(names)
    free = (name for number in itertools.count(1) if (name := f"person-{number}") not in taken)
    numbers = dict(zip(hashes, free, strict=False))
    return [numbers.get(name, name) for name in names]


def _mentions(part: Part) -> list[_Mention]:
    fields = part.fields
    if part.table is PARTICIPANTS:
        cells = ", ".join(fields.get(name, "NULL") for name in PARTICIPANTS.columns)
        return [_Mention(part, "name", *row) for row in part.sheet.select(cells, "ORDER BY line")]
    mentions = []
    for column, role in _roles(part).items():
        endings = ("", "_version", "_kind", "_settings", "_excluded")
        attributes = [fields.get(column + ending, "NULL") for ending in endings]
        rows = part.sheet.distinct(*attributes, where=part.where)
        mentions += [_Mention(part, column, role, *row) for row in rows if role != "criterion" or row[1]]
    return mentions


def _final_names(mentions: list[_Mention]) -> list[str]:
    """A plain name goes to the one version that claims it. A versioned one outranks an unversioned one."""
    claims: dict[tuple[str, str], set[str]] = defaultdict(set)
    for mention in mentions:
        if not mention.is_reference and mention.name == mention.plain:
            claims[mention.role, mention.plain].add(mention.version or "")
    names = []
    for mention in mentions:
        versions, version = claims[mention.role, mention.plain], mention.version or ""
        if mention.is_reference and "" not in versions:
            names.append(mention.name)
        else:
            current = (versions - {""} or versions) == {version}
            names.append(shown_name(mention.plain, version, current=current))
    return names


def _two_kinds(mention: _Mention, other: str) -> ArenaError:
    sheet, fields = mention.part.sheet, mention.part.fields
    name, kind = fields[mention.column], fields.get("rater_kind") or fields["kind"]
    found = sheet.first(f"{name} = {literal(mention.name)} AND {kind} = {literal(mention.kind)}")
    return sheet.fault(
        found[0] if found else None,
        f'"{mention.name}" is a {mention.kind} here and a {other} elsewhere. '
        "Give it one kind, or give the two raters different names.",
    )
