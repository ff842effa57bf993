"""Trains a critic into a folder that `local/DIR` can load.

The folder's `training.json` says what the run was made from. It is written first, so that a second run
can tell its own unfinished work from another's.
"""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from arena._core.errors import ArenaError
from arena._core.text import listed
from arena._participants.critic import PROMPT_FILE
from arena._prompts.template import Prompt, item_variables
from arena._run.job import Row
from arena._train.rows import split, without

RECORD_FILE = "training.json"
_CHECKPOINT_FILE = "checkpoint.pt"
_LOCK_FILE = "training.lock"
_CHECKPOINT_SECONDS = 60

#: Takes the steps done, all steps, and the last batch's loss if there is one.
Progress = Callable[[int, int, float | None], None]


@dataclass(frozen=True)
class Recipe:
    base: str
    epochs: int
    batch_size: int
    learning_rate: float
    rank: int
    holdout: float
    seed: int


def train(
    rows: Sequence[Row],
    *,
    source: Path,
    leave_out: Sequence[Row],
    prompt: Prompt,
    recipe: Recipe,
    folder: Path,
    progress: Progress,
) -> dict[str, Any]:
    """Do what is left of this run, and return its record."""
    required = ("question", "answer", "reference_critique")
    usable = [row for row in rows if all((row[column] or "").strip() for column in required)]
    if not usable:
        raise ArenaError(
            f"{source} has no row with a question, an answer and feedback. "
            "Put the feedback in a column named feedback or reference_critique."
        )
    kept = without(usable, leave_out)
    if not kept:
        raise ArenaError(f"--leave-out matches every row of {source}, so nothing is left to train on.")
    parts = [
        [(prompt.render(item_variables(row)), row["reference_critique"].strip()) for row in part]
        for part in split(kept, recipe.holdout, recipe.seed)
    ]
    examples = json.dumps([prompt.route, prompt.params.get("prefill"), parts])
    record = {
        "settings": asdict(recipe) | {"examples": _digest(examples.encode())},
        "data": {"file": source.name, "sha256": _digest(source.read_bytes())},
        "rows": {
            "read": len(rows),
            "incomplete": len(rows) - len(usable),
            "left_out": len(usable) - len(kept),
        },
        "finished": False,
    }
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / _LOCK_FILE, timeout=0):
            record = _earlier_record(folder, record["settings"]) or record
            if not record["finished"]:
                _fit(parts, prompt, recipe, folder, record, progress)
    except Timeout:
        raise ArenaError(
            f"Another run is training into {folder}. Wait for it, or name another folder."
        ) from None
    return record


def _fit(
    parts: list[list[tuple[str, str]]],
    prompt: Prompt,
    recipe: Recipe,
    folder: Path,
    record: dict[str, Any],
    progress: Progress,
) -> None:
    from arena._models.embedded.networks.lora import Trainer, batches, learning_rate_factor

    trainer = Trainer(recipe.base, rank=recipe.rank, seed=recipe.seed)
    route, prefill = prompt.route, prompt.params.get("prefill", "")
    encoded = [[trainer.example(text, route, prefill, reply) for text, reply in part] for part in parts]
    training, held_out = ([example for example in part if example] for part in encoded)
    if not training:
        raise ArenaError(f'No row fits the context of "{recipe.base}". Use a base model with a longer one.')
    plan = batches(training, size=recipe.batch_size, epochs=recipe.epochs, seed=recipe.seed)
    checkpoint = folder / _CHECKPOINT_FILE

    done = trainer.load_checkpoint(checkpoint) if checkpoint.is_file() else 0
    progress(done, len(plan), None)
    if "held_out_loss" not in record:
        too_long = sum(map(len, parts)) - len(training) - len(held_out)
        record["rows"] |= {"too_long": too_long, "held_out": len(held_out), "trained_on": len(training)}
        record["held_out_loss"] = {"before": trainer.loss(held_out) if held_out else None, "after": None}
        _write_record(folder, record)

    saved_at = time.monotonic()
    for step in range(done, len(plan)):
        loss = trainer.step(plan[step], recipe.learning_rate * learning_rate_factor(step, len(plan)))
        if time.monotonic() - saved_at >= _CHECKPOINT_SECONDS or step + 1 == len(plan):
            trainer.save_checkpoint(checkpoint, step + 1)
            saved_at = time.monotonic()
        progress(step + 1, len(plan), loss)

    record["held_out_loss"]["after"] = trainer.loss(held_out) if held_out else None
    (folder / PROMPT_FILE).write_text(prompt.source, encoding="utf-8")
    trainer.save_adapter(folder)
    record |= {"finished": True, "steps": len(plan), "device": trainer.device}
    _write_record(folder, record)
    checkpoint.unlink()


def _earlier_record(folder: Path, settings: Any) -> dict[str, Any] | None:
    path = folder / RECORD_FILE
    if not path.is_file():
        if any(entry.name not in (_LOCK_FILE, f"{RECORD_FILE}.partial") for entry in folder.iterdir()):
            raise ArenaError(f"{folder} holds other files. Name a new or empty folder with -o.")
        return None
    try:
        record: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        changed = [key for key, value in settings.items() if record["settings"][key] != value]
    except (ValueError, KeyError, TypeError):
        raise ArenaError(
            f"{path} is not the record of a training run. Name another folder with -o."
        ) from None
    if changed:
        flags = [f"--{key.replace('_', '-')}" for key in changed if key != "examples"]
        raise ArenaError(
            f"{folder} holds a run with a different {listed(flags) or 'set of rows or prompt'}. "
            "Repeat that run's command to go on with it, or name another folder with -o."
        )
    return record


def _write_record(folder: Path, record: dict[str, Any]) -> None:
    partial = folder / f"{RECORD_FILE}.partial"
    partial.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    partial.replace(folder / RECORD_FILE)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
