"""Renaming a critic or a rater, in the store and in arena.toml. Its results and its version stay."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena._core.errors import ArenaError, UsageError, did_you_mean
from arena._core.records import NO_CRITIQUE, POOLS
from arena._core.text import listed, visible
from arena._folder import CONFIG_FILE, StudyFolder
from arena._run.participant_ids import ParticipantIds
from arena._run.tasks.study import study_tasks
from arena._store.database import Transaction
from arena._store.participants import Participant, rename

_KINDS = ("critics", "judges", "scorers")


@dataclass(frozen=True)
class Renamed:
    #: "critics", "judges" or "scorers". A person counts among the judges.
    kind: str
    old: str
    #: Whether its section went with it. An earlier version leaves the section to the present one.
    whole: bool


def rename_participant(folder: StudyFolder, old: object, new: object) -> Renamed:
    """`old` is NAME or NAME@VERSION, after "critics.", "judges." or "scorers." if two have that name."""
    if not isinstance(old, str) or not isinstance(new, str):
        raise UsageError("rename takes two names, as text.")
    if not new.strip() or "@" in new or new in (*POOLS, NO_CRITIQUE):
        reserved = listed([*POOLS, NO_CRITIQUE])
        raise UsageError(f'"{new}" cannot be a name. A name has no @, and {reserved} are taken.')
    if new != " ".join(new.split()) or new != visible(new):
        raise UsageError(f"{new!r} cannot be a name: it has a stray space or a control character.")
    with folder.renaming() as writing:
        participant_ids = ParticipantIds(writing, writing=False)
        study_tasks(folder, participant_ids)
        everyone = [each for each in participant_ids.everyone() if _kind(each)]
        kind, name, moved = _find(folder, everyone, old)
        namesakes = [each for each in everyone if (_kind(each), each.name) == (kind, name)]
        has_section = name in getattr(folder.config, kind)
        whole = old in (name, f"{kind}.{name}") or any(each.current for each in moved)
        _refuse_lookalike(folder, everyone, kind, name, new)
        joins = _joins_section(folder, participant_ids, everyone, moved, kind, new)
        if joins and whole and has_section:
            raise ArenaError(f'{CONFIG_FILE} has both "{name}" and "{new}". Remove one of them first.')
        _move(writing, moved, [each for each in everyone if _kind(each) == kind], new, joins)
        staying = [each for each in namesakes if each not in moved]
        if whole and staying:  # the latest of the others takes the plain name
            rename(writing, staying[-1], name, current=True)
        if whole:
            folder.note_rename(kind, name, new, [each.id for each in moved])
    return Renamed(kind, name, whole)


def _kind(participant: Participant) -> str | None:
    if participant.role == "critic":
        return None if participant.name == NO_CRITIQUE else "critics"
    if participant.role == "reader" or participant.kind == "scorer":
        return "scorers"
    return "judges" if participant.role == "rater" else None


def _find(
    folder: StudyFolder, everyone: Sequence[Participant], old: str
) -> tuple[str, str, list[Participant]]:
    """The kind and the plain name that `old` means, and the stored versions that it means."""
    found = []
    for kind in _KINDS:
        stored = [each for each in everyone if _kind(each) == kind]
        for wanted in dict.fromkeys([old, old.removeprefix(f"{kind}.")]):
            versions = [each for each in stored if wanted in (each.name, _with_version(each))]
            if versions or wanted in getattr(folder.config, kind):
                found.append((kind, versions[0].name if versions else wanted, versions))
                break
    if not found:
        sections = (name for kind in _KINDS for name in getattr(folder.config, kind))
        known = {*sections, *(each.shown_name for each in everyone if each.kind != "human")}
        raise ArenaError(f'There is no critic or rater "{old}". {did_you_mean(old, known)}')
    if len(found) > 1:
        choices = " or ".join(f"{kind}.{old}" for kind, _, _ in found)
        raise ArenaError(f'"{old}" names more than one. Write {choices}.')
    return found[0]


def _with_version(participant: Participant) -> str:
    return replace(participant, current=False).shown_name


def _sharing(kind: str) -> tuple[str, ...]:
    """The kinds among which a name must be unique."""
    return ("critics",) if kind == "critics" else ("judges", "scorers")


def _refuse_lookalike(
    folder: StudyFolder, everyone: Sequence[Participant], kind: str, old: str, new: str
) -> None:
    def letters(name: str) -> str:
        shown = "".join(each for each in name if unicodedata.category(each) != "Cf")
        return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", shown).casefold())

    taken = {each.name for each in everyone if _kind(each) in _sharing(kind)}
    taken.update(name for other in _sharing(kind) for name in getattr(folder.config, other))
    for name in sorted(taken - {old, new}):
        if letters(name) == letters(new):
            raise ArenaError(f'"{new}" differs from "{name}" only in case or spacing. Choose another name.')


def _joins_section(
    folder: StudyFolder,
    participant_ids: ParticipantIds,
    everyone: Sequence[Participant],
    moved: Sequence[Participant],
    kind: str,
    new: str,
) -> Participant | None:
    """The version that a section named `new` has the settings of, if any. Else `new` must be free."""
    sharing = _sharing(kind)
    stored = [each for each in everyone if _kind(each) in sharing and each.name == new]
    collides = {each.version for each in stored} & {each.version for each in moved}
    for each in moved:
        if (each.role, new, each.version) in participant_ids.new and not collides:
            return each
    if stored or any(new in getattr(folder.config, other) for other in sharing):
        raise ArenaError(f'The study has a "{new}" already, and two are never pooled. Choose another name.')
    return None


def _move(
    writing: Transaction,
    moved: Sequence[Participant],
    of_the_kind: Sequence[Participant],
    new: str,
    joins: Participant | None,
) -> None:
    current = joins or max(moved, key=lambda each: (each.current, each.id), default=None)
    for each in of_the_kind:
        if each in moved or each.name == new:
            rename(writing, each, new, current=each == current)
