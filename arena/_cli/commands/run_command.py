"""`arena run`"""

import argparse
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from arena._cli.output import result, warn
from arena._core.text import dollars
from arena._study import Study

if TYPE_CHECKING:
    from arena._run.result import RunResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cost_arguments(parser)
    parser.add_argument(
        "--batch", action="store_true", help="use providers' batch APIs: half the price, within a day"
    )
    parser.add_argument("--limit", type=int, metavar="N", help="finish only the next N unfinished items")
    parser.add_argument(
        "--until",
        metavar="CLAIM",
        help="take items in a random order, and stop once a claim such as 'new>old', or its opposite, is "
        "supported",
    )
    parser.add_argument("--reread", action="store_true", help="read stored replies again, and make no call")


def add_cost_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="estimate calls, tokens and dollars, and make no call"
    )
    parser.add_argument(
        "--max-cost", type=float, metavar="USD", help="stop before this run's spend passes USD"
    )


def run(args: argparse.Namespace) -> int:
    study = Study.open(args.study)
    with termination_as_ctrl_c():
        outcome = study.run(
            dry_run=args.dry_run,
            limit=args.limit,
            max_cost=args.max_cost,
            batch=args.batch,
            reread=args.reread,
            until=args.until,
        )
    if args.reread and not args.dry_run:
        result("\n".join([*outcome.warnings, ""]))
    return show(outcome)


def show(outcome: "RunResult") -> int:
    """Print what a run did or would do, and give the exit code. A real run has printed its warnings."""
    from arena._cli.work_table import spend, work_table

    if outcome.rows:
        result(f"{work_table(outcome.rows)}\n")
    if outcome.dry_run:
        least, most = outcome.cost_range or (0, 0)
        bounds = f" Expect between {dollars(least)} and {dollars(most)}." if most else ""
        result(f"Dry run: it would take {spend(outcome, estimated=True)}.{bounds} No call was made.")
        if outcome.finding:
            result(outcome.finding)
        warn(outcome.warnings)
        return 0
    left = sum(row["left"] for row in outcome.rows)
    failed = sum(row["failed"] for row in outcome.rows)
    state = (
        f"{failed:,} failed and {left:,} left: run again to go on."
        if left or failed
        else "Nothing is left to do."
    )
    result(f"This run: {spend(outcome)}.{'' if outcome.settled else f' {state}'}")
    if outcome.finding:
        result(outcome.finding)
    return 0 if outcome.complete else 1


@contextmanager
def termination_as_ctrl_c() -> Iterator[None]:
    """Schedulers and containers end a job with SIGTERM, and it too should keep the calls in flight."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
