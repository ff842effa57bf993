"""What the commands that analyse a study or files share: the flags that select data, and the output."""

import argparse
import csv
import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING

from arena._analysis.options import Options
from arena._cli.output import document, note
from arena._cli.reading import add_reading_arguments, reading_options
from arena._cli.start_up import loading_the_analysis
from arena._core.errors import UsageError
from arena._report.formats.suffixes import FORMATS, chosen_format
from arena._study import Study, analyze

if TYPE_CHECKING:
    from arena._report.report import Report


def add_output_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format", choices=FORMATS.values(), help="default: by the suffix of -o, or else text"
    )
    group.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write here instead of to standard output"
    )
    return group


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="a file, a folder, an http(s) address or -")
    add = parser.add_argument_group("selecting a part of the data").add_argument
    add("--only-critics", action="extend", type=_names, metavar="A,B", help="only these critics")
    add(
        "--only-raters",
        action="extend",
        type=_names,
        metavar="A,B",
        help="only these raters; humans is all people",
    )
    add("--where", action="append", metavar="COLUMN=VALUE", help="only items with this value; repeatable")
    add_reading_arguments(parser)
    parser.set_defaults(**dataclasses.asdict(Options()) | {"where": []})


def _names(text: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), None) or [""]]


def analysed(args: argparse.Namespace) -> "Report":
    """The report on the files, or on the study if there are none."""
    # Before numpy loads. The matrices are small, and idle BLAS threads spin on cores that DuckDB needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = {field.name: getattr(args, field.name) for field in dataclasses.fields(Options)}
    reading = reading_options(args)
    if not named_files(args):
        shuffled = reading.pop("shuffled", False)
        if reading:
            raise UsageError("The flags for reading files need a FILE. Without one, the study is reported.")
        return Study.open(args.study).report(shuffled=shuffled, **options)
    with loading_the_analysis():
        report = analyze(*args.files, **reading, **options)
    for text in report._reading_notes:
        note(text)
    return report


def named_files(args: argparse.Namespace) -> list[str]:
    return [*args.files, *(getattr(args, "human", None) or [])]


def output_format(args: argparse.Namespace) -> str:
    """Checked before any work is done."""
    protected = [*map(Path, named_files(args)), args.study / "study.db", args.study / "arena.toml"]
    exists = args.output is not None and args.output.exists()
    if exists and any(path.is_file() and path.samefile(args.output) for path in protected):
        raise UsageError(f"{args.output} holds the data of this report. Give -o another file.")
    return chosen_format(args.format, args.output)


def write_output(args: argparse.Namespace, text: str) -> None:
    if args.output is None:
        document(text)
        return
    from arena._core.whole_files import write_whole

    write_whole(args.output, text)
    note(f"Wrote {args.output}.")
