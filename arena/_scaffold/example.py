"""The study that `arena demo` makes from the shipped example.

Its arena.toml opens with a checksum of the rest. That tells a demo's folder from a real study, which must
never get the example's items, and an untouched file from one whose edits must not be lost.
"""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arena._core.assets import shipped
from arena._core.errors import ArenaError
from arena._folder import CONFIG_FILE, DATABASE_VARIABLE, StudyFolder
from arena._importers.read import read
from arena._models.call import LOCAL
from arena._participants.critic import Critic
from arena._participants.judge import Judge
from arena._scaffold.starter import sections_for, starter_config
from arena._store.merge.merge import merge

CRITICS = (
    "smollm2-135m=local/HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-360m=local/HuggingFaceTB/SmolLM2-360M-Instruct",
    "flan-t5-base=local/google/flan-t5-base",
)
#: One of the critics' models, since no other fits beside them in 3 GB. docs/local-models.md compares them.
JUDGE = "flan-t5-judge=local/google/flan-t5-base"
#: A quarter of the size of the default reader, which would not fit either.
_READER = "local/MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LARGER_JUDGE = "local/ibm-granite/granite-3.3-2b-instruct"
#: With an embedded judge, one of each kind of error. Two cores finish those within three minutes.
_EMBEDDED_ITEMS, _SERVED_ITEMS = 7, 10

_LIVE = "# Made by `arena demo`"


def live_study(path: Path, critics: Sequence[str], judges: Sequence[str], items: int | None) -> StudyFolder:
    """A single named critic joins the default ones. With no model named, an earlier demo keeps its models."""
    writers = sections_for(Critic, critics if len(critics) > 1 else [*critics, *CRITICS])
    for section in writers.values():
        if str(section["model"]).startswith(LOCAL):
            section.setdefault("prompt", "embedded_critique")
    raters = sections_for(Judge, judges or [JUDGE])
    needs_torch = any(
        str(section["model"]).startswith(LOCAL) for section in (*writers.values(), *raters.values())
    )
    readers = {"reader": {"metric": "finds_error", "model": _READER}} if needs_torch else {}
    config = starter_config("critiques", writers, raters, readers)
    folder = _folder(path, _LIVE, config, rewrite=bool(critics or judges))
    embedded = any(judge.model.startswith(LOCAL) for judge in folder.config.judges.values())
    items = items or (_EMBEDDED_ITEMS if embedded else _SERVED_ITEMS)
    observations = read([shipped("data") / "items.jsonl"])
    first = observations.frame("FROM items ORDER BY ordinal LIMIT ?", [items])
    merge(folder.database, read([first.drop(columns=["ordinal", "metadata"])]))
    return folder


def recorded_study(path: Path) -> StudyFolder:
    return _study_of(path, "recorded", shipped("data") / "recorded")


def pandalm_study(path: Path, source: str | None) -> StudyFolder:
    """`source` is a folder or an address with PandaLM's files. By default it is their repository."""
    from arena._scaffold.pandalm import REPOSITORY, pandalm_verdicts

    if source is None and (path / CONFIG_FILE).exists():
        folder = _study_of(path, "pandalm")
        with folder.database.read() as reading:
            if reading.value("SELECT 1 FROM verdicts LIMIT 1"):  # a second run needs no network
                return folder
    return _study_of(path, "pandalm", pandalm_verdicts(source or REPOSITORY))


def _study_of(path: Path, flag: str, *data: Any) -> StudyFolder:
    """A study that runs no model."""
    folder = _folder(
        path, f"# Made by `arena demo --{flag}`", starter_config("critiques", {}, {}), rewrite=False
    )
    if data:
        merge(folder.database, read(data))
    return folder


def _folder(path: Path, maker: str, config: str, *, rewrite: bool) -> StudyFolder:
    if os.environ.get(DATABASE_VARIABLE):
        raise ArenaError(
            f"{DATABASE_VARIABLE} is set, so the demo would add its example to that study. Unset it first."
        )
    file = path / CONFIG_FILE
    if not file.exists():
        return StudyFolder.create(path, _with_checksum(maker, config))
    found = file.read_text(encoding="utf-8-sig", errors="replace")
    if not found.startswith(f"{maker} ("):
        raise ArenaError(f"{path} holds another study, which this demo would change. Name another folder.")
    if rewrite and found != _with_checksum(maker, config):
        if found != _with_checksum(maker, found.partition("\n")[2]):
            raise ArenaError(
                f"{file} has been edited, and --critic or --judge would undo that. "
                "Name the model in that file, or name another folder."
            )
        file.write_text(_with_checksum(maker, config), encoding="utf-8")
    return StudyFolder(path)


def _with_checksum(maker: str, config: str) -> str:
    return f"{maker} ({hashlib.sha256(config.encode()).hexdigest()[:8]}).\n{config}"
