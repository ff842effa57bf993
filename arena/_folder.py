"""A study on disk: its settings, its environment and its database."""

import json
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from dotenv import dotenv_values

from arena._config.study import load_config, parse_config
from arena._core.assets import shipped
from arena._core.errors import ArenaError
from arena._core.text import one_line
from arena._core.whole_files import clear_drafts, write_whole
from arena._store.database import Database, Transaction
from arena._store.opening import open_database
from arena._store.participants import participants

CONFIG_FILE = "arena.toml"
DATABASE_VARIABLE = "ARENA_DATABASE"
_COPY_NOTE = "study.db.copying-"
_RENAME_NOTE = "study.db.renaming"


class StudyFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        if not (self.path / CONFIG_FILE).is_file():
            raise ArenaError(
                f"{self.path} is not a study: it has no {CONFIG_FILE}. "
                "Name a study with --study DIR, or make one with `arena init DIR`."
            )
        self.config = load_config(self.path / CONFIG_FILE)
        self._finish_rename()

    @classmethod
    def create(cls, path: str | os.PathLike[str], config: str) -> "StudyFolder":
        """A new study with this arena.toml. Files that are in the folder already are left as they are."""
        folder = Path(path)
        if (folder / CONFIG_FILE).exists():
            raise ArenaError(f"{folder} is a study already. Edit its {CONFIG_FILE}, or name another folder.")
        if folder.exists() and not folder.is_dir():
            raise ArenaError(f"{folder} is a file. Name a folder for the study.")
        (folder / "prompts").mkdir(parents=True, exist_ok=True)
        for prompt in [*shipped("prompts").glob("*.md"), *shipped("prompts").glob("*.toml")]:
            if not (folder / "prompts" / prompt.name).exists():
                shutil.copyfile(prompt, folder / "prompts" / prompt.name)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text(".env\nstudy.db*\n", encoding="utf-8")
        (folder / CONFIG_FILE).write_text(config, encoding="utf-8")
        study = cls(folder)
        study.database.close()  # made now, so that a folder which cannot hold it fails before any work
        return study

    @cached_property
    def environment(self) -> dict[str, str]:
        """The process's variables, over those in the study's `.env`."""
        from_file = dotenv_values(self.path / ".env", interpolate=False, encoding="utf-8-sig")
        return {name: value for name, value in from_file.items() if value is not None} | dict(os.environ)

    @cached_property
    def database(self) -> Database:
        url = self.environment.get(DATABASE_VARIABLE) or self.config.database
        if url and os.environ.get("PGPASSWORD") and DATABASE_VARIABLE not in os.environ:
            # The study's files chose this server, and they may be someone else's.
            from arena._store.postgres import PostgreSQL

            server = one_line(PostgreSQL(url, self.environment).label)
            print(f"{server} gets PGPASSWORD, unless its address has a password.", file=sys.stderr)
        return open_database(self.path, url, self.environment)

    @contextmanager
    def renaming(self) -> Iterator[Transaction]:
        """A transaction that arena.toml follows, if `note_rename` is called in it.

        The database decides. The note is on disk before the commit, so that after a kill or a full disk the
        next command finds it, and edits arena.toml if and only if the commit was made.
        """
        try:
            with self.database.write() as writing:
                yield writing
        except BaseException:
            with suppress(ArenaError):  # the first error is the one to report
                self._finish_rename()
            raise
        self._finish_rename()

    def note_rename(self, kind: str, old: str, new: str, ids: Sequence[int]) -> None:
        """`ids` are the participants that take the new name in this transaction."""
        path = self.path / CONFIG_FILE
        after = self._renamed_config(kind, old, new)
        if old in getattr(parse_config(path, after), kind):
            raise ArenaError(
                f'"{old}" could not be found in the text of {path}. Rename it there, then try again.'
            )
        write_whole(self.path / _RENAME_NOTE, json.dumps([kind, old, new, list(ids)]))

    def _renamed_config(self, kind: str, old: str, new: str) -> str:
        from arena._config.editing import renamed  # tomlkit takes a while to load

        return renamed((self.path / CONFIG_FILE).read_bytes().decode("utf-8-sig"), kind, old, new)

    def _finish_rename(self) -> None:
        note, path = self.path / _RENAME_NOTE, self.path / CONFIG_FILE
        if not note.exists():
            return
        with self.database.write() as writing:  # which waits for a rename that is still at work
            if note.exists():
                kind, old, new, ids = json.loads(note.read_bytes())
                if all(each.name == new for each in participants(writing) if each.id in ids):
                    try:
                        write_whole(path, self._renamed_config(kind, old, new))
                    except ArenaError as error:
                        cause = str(error).removesuffix(" Nothing was changed.")
                        raise ArenaError(
                            f'{cause} The next command will finish renaming "{old}" to "{new}".'
                        ) from None
                note.unlink()
        self.config = load_config(path)

    @contextmanager
    def copying_to(self, target: Path) -> Iterator[None]:
        """Note where the study's data is being written, so that what a killed process leaves is found."""
        self.clear_drafts()
        note = self.path / f"{_COPY_NOTE}{uuid.uuid4().hex}"
        try:
            with suppress(OSError):  # a read-only study
                note.write_bytes(os.fsencode(target.absolute()))
            yield
        finally:
            with suppress(OSError):
                note.unlink()

    def clear_drafts(self) -> None:
        """Delete the hidden copies that killed backups, exports and restores have left."""
        clear_drafts(self.path)
        clear_drafts(Path(tempfile.gettempdir()))
        for note in self.path.glob(f"{_COPY_NOTE}*"):
            with suppress(OSError):
                target = Path(os.fsdecode(note.read_bytes()))
                cleared = [clear_drafts(folder) for folder in (target, target.parent)]
                if all(cleared):
                    note.unlink()
