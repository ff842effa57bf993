"""arena export"""

import argparse
import warnings
from typing import get_args

from arena._cli.output import result, warn
from arena._exporters.formats import Format
from arena._study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a folder, or a file such as study.duckdb or study.xlsx")
    parser.add_argument(
        "--format",
        choices=get_args(Format),
        help="jsonl, csv and parquet are folders; battles and preferences are one .jsonl, .json, .csv or "
        ".parquet file (default: xlsx or duckdb by the name's ending, or else jsonl)",
    )
    parser.add_argument("--rater", metavar="NAME", help="whose battles or preferences: a rater, or humans")


def run(args: argparse.Namespace) -> int:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        paths = Study.open(args.study).export(args.path, format=args.format, rater=args.rater)
    warn(str(warning.message) for warning in caught)
    for path in paths:
        result(f"Wrote {path}")
    return 0
