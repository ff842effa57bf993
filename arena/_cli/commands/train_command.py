"""arena train"""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena._cli.output import note, result
from arena._cli.reading import add_reading_arguments, reading_options
from arena._core.errors import ArenaError, require_extra
from arena._core.text import counted, duration

_LOG_SECONDS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="rows with a question, an answer and feedback"
    )
    parser.add_argument("--base", required=True, metavar="MODEL", help="a Hugging Face name or a folder")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="the critic's folder; a second run resumes",
    )
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="a study, or a file of items, whose questions the critic must not see; may be repeated",
    )
    parser.add_argument("--prompt", default="shepherd", metavar="NAME", help="the prompt (default: shepherd)")
    count = _number(int, lambda n: n >= 1, "a whole number above 0")
    for flag, kind, default, meaning in (
        ("--epochs", count, 1, "passes over the rows"),
        ("--batch-size", count, 8, "rows in each step"),
        ("--learning-rate", _number(float, lambda x: 0 < x < math.inf, "above 0"), 5e-4, "at its peak"),
        ("--rank", count, 16, "the LoRA rank"),
        ("--holdout", _number(float, lambda x: 0 <= x < 1, "from 0 to below 1"), 0.05, "the share held out"),
        (
            "--seed",
            _number(int, lambda n: 0 <= n < 2**32, "a whole number below 2^32"),
            0,
            "for split and order",
        ),
    ):
        parser.add_argument(
            flag, type=kind, default=default, metavar="N", help=f"{meaning} (default: {default})"
        )
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    require_extra("train", "Training", "torch", "transformers", "peft")
    if not args.file.is_file():
        raise ArenaError(f"There is no file {args.file}. Name a file of questions, answers and feedback.")

    from arena._importers.options import ReadOptions
    from arena._importers.read import read
    from arena._models.call import LOCAL
    from arena._prompts.template import load_prompt
    from arena._train.rows import item_rows, items_at
    from arena._train.train import Recipe, train

    base = args.base if Path(args.base).is_dir() else args.base.removeprefix(LOCAL)
    base = str(Path(base).resolve()) if Path(base).is_dir() else base
    options = ReadOptions(**reading_options(args))
    observations = read([args.file], options, lambda summary: None if summary.plain else note(summary.text))
    record = train(
        item_rows(observations),
        source=args.file,
        leave_out=[item for path in args.leave_out for item in items_at(path)],
        prompt=load_prompt(args.study, args.prompt),
        recipe=Recipe(
            base, args.epochs, args.batch_size, args.learning_rate, args.rank, args.holdout, args.seed
        ),
        folder=args.output,
        progress=_Progress(),
    )
    result(_summary(record, matched=bool(args.leave_out)))
    folder = args.output.resolve()
    result(
        "\nTo enter it in a study, add this to arena.toml:\n\n"
        "[critics.trained]\n"
        f"model = {json.dumps(f'{LOCAL}{folder}', ensure_ascii=False)}\n"
        f"prompt = {json.dumps(args.prompt, ensure_ascii=False)}"
    )
    return 0


def _number(kind: Callable[[str], Any], allowed: Callable[[Any], bool], rule: str) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        value = kind(text)
        if not allowed(value):
            raise argparse.ArgumentTypeError(f"{text} is not {rule}")
        return value

    return number


def _summary(record: dict[str, Any], *, matched: bool) -> str:
    rows, loss = record["rows"], record["held_out_loss"]
    lines = [f"Trained on {rows['trained_on']:,} of {counted(rows['read'], 'row')}."]
    if matched:
        lines.append(f"Left out {counted(rows['left_out'], 'row')} that matched --leave-out.")
    if rows["incomplete"]:
        lines.append(f"Skipped {counted(rows['incomplete'], 'row')} with no question, answer or feedback.")
    if rows["too_long"]:
        lines.append(f"Skipped {counted(rows['too_long'], 'row')} too long for the model.")
    if rows["held_out"]:
        lines.append(
            f"Loss on {counted(rows['held_out'], 'held-out row')}, in nats per feedback token: "
            f"{loss['before']:.3f} before, {loss['after']:.3f} after."
        )
    return "\n".join(lines)


class _Progress:
    """A line for every step on a terminal, and one now and then in a log."""

    def __init__(self) -> None:
        from arena._run.progress import Speed

        self._speed = Speed()
        self._printed_at = -math.inf

    def __call__(self, done: int, steps: int, loss: float | None) -> None:
        now = time.monotonic()
        if loss is None:
            note(
                f"Resuming after step {done:,} of {steps:,}."
                if done
                else f"Training for {counted(steps, 'step')}."
            )
            return
        rate = self._speed.rate(now, done)
        if done == steps or now - self._printed_at >= (1 if sys.stderr.isatty() else _LOG_SECONDS):
            left = f", {duration((steps - done) / rate)} left" if rate and done < steps else ""
            note(f"Step {done:,} of {steps:,}: loss {loss:.3f}{left}")
            self._printed_at = now
