"""The ids of a study's critics, judges and scorers, as its arena.toml now sets them."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace

from arena._core.assets import shipped
from arena._core.records import Kind, Role, fingerprint, shown_name
from arena._folder import StudyFolder
from arena._participants.model import StudyContext
from arena._participants.respondent import Respondent
from arena._run.until import SEQUENTIAL
from arena._store import criteria as wordings
from arena._store.database import Transaction
from arena._store.participants import Participant, find, participants, register

_TO_MEET = " To have the two compared, give that one a name with `arena rename`."


class ParticipantIds:
    """With `writing=False` nothing is stored, and a new participant gets a negative id."""

    def __init__(self, transaction: Transaction, *, writing: bool) -> None:
        self.transaction = transaction
        #: The versions that were current until now.
        self.replaced: list[Participant] = []
        #: The criteria whose wording is not the one last used.
        self.reworded: list[str] = []
        #: The role, name and version of each that the store does not have yet.
        self.new: list[tuple[Role, str, str]] = []
        self._writing = writing
        self._shipped: dict[tuple[Role, str], str] = {}  # the name of the shipped prompt that each uses
        self._settings: dict[tuple[Role, str], Mapping[str, object]] = {}
        self._stored: dict[Role, dict[str, Participant]] = {}
        self._ids: dict[tuple[Role, str], int] = {}

    def register(
        self,
        role: Role,
        name: str,
        settings: Mapping[str, object] | None = None,
        kind: Kind | None = None,
        *,
        notes: Mapping[str, object] | None = None,
    ) -> int:
        """The id of the version with these settings, which becomes the current one.

        `notes` are stored beside the settings, but changing them makes no new version.
        """
        version = "" if settings is None else fingerprint(settings)
        before = self._current(role).get(name)
        if before and before.version != version:
            self.replaced.append(before)
        if self._writing:
            earlier = json.loads(before.settings or "{}") if before and before.version == version else {}
            kept = {SEQUENTIAL: True} if SEQUENTIAL in earlier else {}
            stored = None if settings is None else {**settings, **(notes or {}), **kept}
            found = register(self.transaction, role, name, version, kind=kind, settings=stored)
        else:
            found = find(self.transaction, role, name, version) or -1 - len(self.new)
        if found < 0:
            self.new.append((role, name, version))
        self._ids[role, name], self._settings[role, name] = found, settings or {}
        return found

    def enrol(self, role: Role, name: str, respondent: Respondent, kind: Kind | None = None) -> int:
        if respondent.model and respondent.model.prompt.path.parent == shipped("prompts"):
            self._shipped[role, name] = respondent.model.prompt.path.name
        return self.register(role, name, respondent.settings, kind, notes=respondent.notes)

    def context(self, folder: StudyFolder) -> StudyContext:
        """What the study's participants are set up with."""
        stored = (json.loads(each.settings or "{}") for each in participants(self.transaction))
        prompts = {settings["prompt"] for settings in stored if isinstance(settings.get("prompt"), str)}
        return StudyContext(folder.path, folder.config.compare == "answers", folder.config.criteria, prompts)

    def active_critics(self, folder: StudyFolder) -> dict[int, str]:
        """The names of the current critics that are not retired, by id, in the order of the names."""
        current = self.current("critic")
        return {critic: name for name, critic in current.items() if name not in folder.config.retired}

    def criteria(self, criteria: Mapping[str, str]) -> dict[str, str]:
        """By criterion, the name that the answers to this wording have in the store."""
        if self._writing:
            wordings.settle(self.transaction, criteria)
        moved = wordings.moves(self.transaction, criteria)
        self.reworded = [name for name in criteria if name in moved]
        stored_names = {new: old for old, new in moved.items()}
        return {name: stored_names.get(name, name) for name in criteria}

    def current(self, role: Role) -> dict[str, int]:
        """Ids by name, in the order of names: of those registered so far, and of the others in the store."""
        stored = {name: participant.id for name, participant in self._current(role).items()}
        registered = {name: found for (its_role, name), found in self._ids.items() if its_role == role}
        return dict(sorted((stored | registered).items()))

    def changes(self) -> list[str]:
        """What the user should know of the settings before a run pays for them."""
        sentences = [
            f'The {old.kind or old.role} "{old.name}" has other settings than before'
            f"{self.what_changed(old)}, {self._now(old)}. "
            f'Its earlier results stay apart, as "{shown_name(old.name, old.version, current=False)}".'
            + (_TO_MEET if old.role == "critic" else "")
            for old in dict.fromkeys(self.replaced)
            if old.role not in ("answerer", "planter")
        ]
        sentences += [
            f'The criterion "{name}" has another wording than before. Answers to that one stay apart.'
            for name in self.reworded
        ]
        stored = {(each.role, each.version): each for each in self.everyone() if each.version}
        for role, name, version in self.new:
            if (role, version) in stored:
                sentences.append(self._same_settings(name, stored[role, version]))
        return sentences

    def what_changed(self, old: Participant) -> str:
        """Which settings differ, in brackets."""
        before, now = json.loads(old.settings or "{}"), self._settings[old.role, old.name]
        changed = [key for key, value in now.items() if before.get(key) != json.loads(json.dumps(value))]
        if not (before and changed):
            return ""
        if "prompt" in changed and (old.role, old.name) in self._shipped:
            missing = f"the prompt file prompts/{self._shipped[old.role, old.name]} is missing"
            return f" ({missing}, so the shipped one is used. If it was deleted, put it back)"
        return f" ({', '.join(changed)})"

    def _now(self, old: Participant) -> str:
        is_new = (old.role, old.name) in {(role, name) for role, name, _ in self.new}
        return "so it is a new one" if is_new else "and takes up what it has stored under these"

    def _same_settings(self, name: str, twin: Participant) -> str:
        same = f'The {twin.kind or twin.role} "{name}" has the same settings as "{twin.shown_name}"'
        command = f"`arena rename {shlex.quote(twin.shown_name)} {shlex.quote(name)}`"
        in_use = twin.current and (twin.role, twin.name) in self._ids
        first = f'remove the section of "{twin.name}" and use' if in_use else "use"
        return f"{same}, so a run does that work again. To reuse it, {first} {command} before the run."

    def everyone(self) -> list[Participant]:
        """Those in the store. Of a name that was registered here, only that version is current."""
        return [
            replace(stored, current=stored.id == self._ids[stored.role, stored.name])
            if (stored.role, stored.name) in self._ids
            else stored
            for stored in participants(self.transaction)
        ]

    def _current(self, role: Role) -> dict[str, Participant]:
        if role not in self._stored:
            self._stored[role] = {p.name: p for p in participants(self.transaction, role) if p.current}
        return self._stored[role]
