"""`arena audit`"""

import argparse

from arena._cli.commands.run_command import add_cost_arguments, show, termination_as_ctrl_c
from arena._cli.output import result, warn
from arena._study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cost_arguments(parser)
    parser.add_argument(
        "--sample", type=int, metavar="N", help="make twins of N critiques, for 11 calls each (default: 40)"
    )


def run(args: argparse.Namespace) -> int:
    study = Study.open(args.study)
    with termination_as_ctrl_c():
        outcome = study.audit(sample=args.sample, dry_run=args.dry_run, max_cost=args.max_cost)
    code = show(outcome)
    if not outcome.dry_run:
        report = study.report()
        report.table("bias")
        # Taken before rendering, which adds the warnings about the study's other data.
        warnings = report._tables.evidence.remarks.warnings()
        result(f"\n{report.render(table='bias').rstrip()}")
        warn(warnings)
    return code
