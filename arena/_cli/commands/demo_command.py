"""arena demo"""

import argparse
import math
import shlex
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from arena._cli.commands.init_command import add_model_arguments
from arena._cli.output import document, note, result, warn
from arena._core.errors import ArenaError, UsageError, require_extra
from arena._core.text import listed, percent
from arena._models.suggested import LARGE
from arena._study import Study

if TYPE_CHECKING:
    from arena._folder import StudyFolder
    from arena._report.report import Report

_INTRODUCTION = """
While the models load: each critic is about to review answers such as this one.

{example}

Some of the answers are right, and a good critic says so. The report then answers three questions:

  Which critique is preferred?  A judge compares each two critiques, blind, and in both orders, because
                                judges favour whichever comes first.
  Which is right?               We know which answers are wrong, so we count the errors that each critic
                                catches, and its false alarms. Watch for one that accuses everything.
  Can the judge be trusted?     It should prefer the critique that is right. Then you can vote, and see
                                whether it agrees with you.
"""
_PANDALM = """\
These are real votes on five models' answers, by the three annotators of PandaLM (Wang et al. 2023,
Apache-2.0). Its authors removed contested pairs, so these people agree unusually well. For the charts:"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="the study's folder (default: demo-study, demo-recorded or demo-pandalm); a second run resumes",
    )
    parser.add_argument("--no-serve", action="store_true", help="stop after the result")
    add_model_arguments(parser)
    parser.add_argument(
        "--items",
        type=int,
        metavar="N",
        help="how many example items (default: 7 with an embedded judge, else 10)",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--recorded",
        action="store_true",
        help="run no model: take recorded critiques, verdicts and known errors",
    )
    add(
        "--pandalm",
        action="store_true",
        help="run no model: set two real judges against PandaLM's human votes, from its authors' repository",
    )
    parser.add_argument(
        "--from",
        dest="source",
        metavar="FOLDER",
        help="with --pandalm: a folder, or the address of one, that holds PandaLM's published files",
    )


def run(args: argparse.Namespace) -> int:
    shipped = "recorded" if args.recorded else "pandalm" if args.pandalm else None
    if shipped and (args.critic or args.judge or args.items is not None):
        raise UsageError(f"--{shipped} runs no model, so it takes no --critic, --judge or --items.")
    if args.source and not args.pandalm:
        raise UsageError("--from names PandaLM's files, and goes with --pandalm.")
    if args.items is not None and args.items < 1:
        raise UsageError("--items must be 1 or more.")

    from arena._scaffold.example import live_study, pandalm_study, recorded_study

    path = args.folder or (Path(f"demo-{shipped or 'study'}") if args.study == Path() else args.study)
    if shipped:
        folder, complete = pandalm_study(path, args.source) if args.pandalm else recorded_study(path), True
    else:
        folder = live_study(path, args.critic, args.judge, args.items)
        complete = _run(folder)

    report = Study(folder).report()
    if report.leaderboard.empty:
        raise ArenaError("There is no result yet. Fix the fault above, then run the same command again.")
    document(report.render())
    warn(report._tables.warnings())
    if args.pandalm:
        result(f"\n{_PANDALM}\n  arena report --study {shlex.quote(str(path))} -o report.html")
        return 0
    result("\n".join(["", *_on_the_judges(report, path, recorded=args.recorded)]))
    if not complete:
        note("Some of the work is not done. Run the same command again to go on.")
    _offer_voting(folder, path, serve_now=not args.no_serve and _on_a_terminal())
    return 0 if complete else 1


def _run(folder: "StudyFolder") -> bool:
    from arena._models.call import LOCAL

    config = folder.config
    if any(
        section.model.startswith(LOCAL) for section in (*config.critics.values(), *config.judges.values())
    ):
        try:
            require_extra("local", "The live demo", "torch", "transformers")
        except ArenaError as error:
            raise ArenaError(f"{error}\nOr run no model at all: arena demo --recorded") from None
        note("Embedded models are downloaded on first use: 2.4 GB for the default ones.")
        result(_introduction(folder))
        sys.stdout.flush()
    note(f"Critics: {listed(list(config.critics))}. Judged by {listed(list(config.judges))}.")
    return Study(folder).run().complete


def _introduction(folder: "StudyFolder") -> str:
    """Something to read while the models load."""
    item = Study(folder).items.iloc[0]
    texts = {"Question": "question", "Answer": "answer", "A good critique": "reference_critique"}
    example = [
        textwrap.fill(f"{heading}: {item.get(column, '')}", 96, initial_indent="  ", subsequent_indent="    ")
        for heading, column in texts.items()
    ]
    return _INTRODUCTION.format(example="\n".join(example))


def _on_the_judges(report: "Report", path: Path, *, recorded: bool) -> Iterator[str]:
    from arena._analysis.rater_settings import RATER_SETTINGS
    from arena._models.call import LOCAL
    from arena._scaffold.example import LARGER_JUDGE

    raters = report.raters
    for row in raters[raters.kind == "judge"].to_dict("records"):
        first, alike = row["first_position_rate"], row["swap_consistency"]
        if not math.isnan(first + alike):
            yield (
                f"{row['rater']} picked the critique shown first in {percent(first, 0)} of its choices "
                f"(50% is even), and judged {percent(alike, 0)} of pairs alike in both orders."
            )
    if report._tables.evidence.observations.rows(
        f"FROM {RATER_SETTINGS} WHERE mode IS NOT NULL AND starts_with(model, ?)", [LOCAL]
    ):
        yield "A small embedded judge is weak: it shows that the arena works, not which critic is best."
        command = f"arena demo{'' if recorded else f' {shlex.quote(str(path))}'} --judge"
        yield f"For a strong judge, set its key (here OPENAI_API_KEY) and name it:\n  {command} {LARGE}"
        yield f"For a larger one with no key (5 GB more, and 11 GB of memory):\n  {command} {LARGER_JUDGE}"


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _offer_voting(folder: "StudyFolder", path: Path, *, serve_now: bool) -> None:
    study = f"--study {shlex.quote(str(path))}"
    after = f"After voting, see how the judge agrees with you:\n  arena report {study}"
    play = len(folder.config.critics) > 1  # a recorded study has no critic to call
    what = "the live arena and the voting page" if play else "the voting page"
    if not serve_now:
        result(f"\nTo open {what}:\n  arena serve {study}{' --play' if play else ''}\n{after}")
        return
    result(f"\nOpening {what}. Ctrl-C stops it. {after}\n")

    from arena._web.server import serve

    serve(folder, open_browser=True, announce=result, play=play)
