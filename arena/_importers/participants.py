"""The participants of several files: one row each, and names that keep versions apart."""

from collections import defaultdict
from dataclasses import dataclass

from arena._core import limits
from arena._core.errors import ArenaError
from arena._core.observations import Observations
from arena._core.records import CRITIQUES, PARTICIPANTS, plain_name, shown_name
from arena._core.text import listed
from arena._importers.containers.sheet import literal
from arena._importers.tables.part import Part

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


def add_participants(observations: Observations, parts: list[Part]) -> None:
    """Also renames, in the parts, any version that has to give up its plain name to another."""
    mentions = [mention for part in parts for mention in _mentions(part)]
    names = _final_names(mentions)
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
        for column in part.table.participants:
            part.fields[column] = part.sheet.translate(part.fields[column], renames[id(part), column])
    critics = sorted(name for role, name in everyone if role == "critic")
    if len(critics) > limits.CRITICS:
        raise ArenaError(
            f"{listed(sorted({part.sheet.label for part in parts}))}: found {len(critics):,} critics, and "
            f"the limit is {limits.CRITICS:,}. If the wrong column was read as the critic, use --map."
        )
    rows = [{"role": role, "name": name, **row} for (role, name), row in everyone.items()]
    observations.stage("read_participants", PARTICIPANTS.columns, rows)
    observations.add_query(PARTICIPANTS, "FROM read_participants")


def _mentions(part: Part) -> list[_Mention]:
    fields = part.fields
    if part.table is PARTICIPANTS:
        cells = ", ".join(fields.get(name, "NULL") for name in PARTICIPANTS.columns)
        return [_Mention(part, "name", *row) for row in part.sheet.select(cells, "ORDER BY line")]
    mentions = []
    for column, role in part.table.participants.items():
        endings = ("", "_version", "_kind", "_settings", "_excluded")
        attributes = [fields.get(column + ending, "NULL") for ending in endings]
        rows = part.sheet.distinct(*attributes, where=part.where)
        mentions += [_Mention(part, column, role, *row) for row in rows]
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
