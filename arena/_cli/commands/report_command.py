"""arena report"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from arena._analysis.options import CHOICES, Options
from arena._analysis.spec import PARTIAL_OPTIONS
from arena._analysis.table_list import TABLE_SPECS
from arena._cli.analysing import (
    add_data_arguments,
    add_output_arguments,
    analysed,
    named_files,
    output_format,
    write_output,
)
from arena._cli.output import note, warn
from arena._core.errors import ArenaError, UsageError
from arena._core.records import ANSWERS, CRITIQUES, ERRORS, ITEMS, PARTICIPANTS, TABLES
from arena._core.text import listed

if TYPE_CHECKING:
    from arena._report.report import Report

_TEXTS = (PARTICIPANTS, ITEMS, ANSWERS, CRITIQUES, ERRORS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = add_output_arguments(parser).add_argument
    add("--full", action="store_true", help="every table, not only what fits on one screen")
    add("--table", choices=TABLE_SPECS, metavar="NAME", help=f"only one of: {', '.join(TABLE_SPECS)}")
    add("--figures", type=Path, metavar="DIR", help="also save the figures here, as SVG and PDF")
    add(
        "--require",
        action="append",
        default=[],
        metavar="'[RATER:]NEW>OLD'",
        help="exit with 1 unless the data support this; may be repeated",
    )
    add = parser.add_argument_group("analysis").add_argument
    add("--method", choices=CHOICES["method"], help="Bradley-Terry (the default), or sequential Elo")
    add(
        "--swap", choices=CHOICES["swap"], help="average the two orders (the default), or need both for a win"
    )
    add(
        "--bootstrap",
        type=int,
        nargs="?",
        const=1000,
        metavar="N",
        help="take the ratings' intervals from N resamples of the items (1000 if N is left out)",
    )
    add("--seed", type=int, help="for resamples, shuffles and folds (default: %(default)s)")
    add("--style-control", action="store_true", help="rate at equal length, Markdown and politeness")
    add(
        "--by",
        metavar="COLUMN",
        help="split by a column of the items, a scorer of answers, criterion or severity",
    )
    add("--focus", metavar="CRITIC", help="the table and figures of a paper on this critic")
    add(
        "--anchor",
        metavar="CRITIC",
        help="fix this critic's rating at 1000, so ratings stay put as others join",
    )
    add("--panel", choices=CHOICES["panel"], help="how to pool three or more judges (default: %(default)s)")
    add(
        "--crowd",
        choices=CHOICES["crowd"],
        help="whether intervals cover the choice of people too (default: sample, from two people up)",
    )
    add("--anytime", action="store_true", help="intervals that stay valid however often you look")
    add(
        "--holdout", type=float, metavar="FRACTION", help="keep this share of the items out of tuning a judge"
    )
    add = parser.add_argument_group("alternative annotator test").add_argument
    add("--epsilon", type=float, help="the judge's allowance for being cheaper (default: %(default)s)")
    add("--fdr", type=float, help="the false-discovery rate (default: %(default)s)")
    add(
        "--min-shared",
        type=int,
        metavar="N",
        help="the comparisons that a person needs (default: %(default)s)",
    )
    add_data_arguments(parser)


def run(args: argparse.Namespace) -> int:
    format = output_format(args)
    _check_options_apply(args)
    report = analysed(args)
    if named_files(args) and args.table != "coverage":
        _check_has_ratings(report)
    requirements = [report.require(claim) for claim in args.require]
    write_output(args, report.render(format, table=args.table, full=args.full))
    if args.figures:
        saved = ", ".join(path.name for path in report.save_figures(args.figures))
        note(f"Saved in {args.figures}: {saved}." if saved else "There are no ratings to draw yet.")
    warn(report._tables.warnings())
    for requirement in requirements:
        note(requirement.sentence)
    return 0 if all(requirement.met for requirement in requirements) else 1


def _check_options_apply(args: argparse.Namespace) -> None:
    """One table that ignored an option would look as if it had followed it."""
    if args.table in (None, "notes") or args.require or args.figures:
        return
    for name in PARTIAL_OPTIONS:
        tables = [
            spec.name
            for spec in TABLE_SPECS.values()
            if name in spec.takes or (name == "by" and spec.split_by_group)
        ]
        if getattr(args, name) != getattr(Options, name) and args.table not in tables:
            hint = " For one group, use --where." if name == "by" else ""
            raise UsageError(
                f"--{name.replace('_', '-')} does not apply to the table {args.table}. "
                f"It applies to {listed(tables, len(tables))}.{hint}"
            )


def _check_has_ratings(report: "Report") -> None:
    if not any(report._tables.evidence.source.has(table) for table in TABLES if table not in _TEXTS):
        raise ArenaError(
            f"There are no verdicts or scores in {report._title}, so there is nothing to report. "
            "Verdicts have the columns item_id, critic_a, critic_b and winner. To have critiques "
            "judged, make a study with `arena init`, import them and run it."
            + "".join(f"\n{warning}" for warning in report._tables.evidence.source.warnings)
        )
