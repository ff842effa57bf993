"""The flags that say how files are read, for every command that takes files."""

import argparse
import re
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, get_args

from arena._core.errors import UsageError
from arena._core.records import Kind
from arena._importers.options import Decimal, ReadOptions


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    group.add_argument(
        "--map",
        action="append",
        metavar="FIELD=COLUMN",
        help="the column that holds a field (question=Task, score=scores.overall), the columns of a wide "
        "sheet (critique=Ann,Bo), or what a value means (a=1, invalid=-1); FIELD= says there is none; "
        "repeatable",
    )
    group.add_argument(
        "--encoding", metavar="NAME", help="the encoding of files with no byte-order mark (default: detected)"
    )
    group.add_argument(
        "--sheet", metavar="NAME", help="read only this sheet of a workbook, by name or number"
    )
    group.add_argument(
        "--rater", metavar="NAME", help="the rater of files with no rater column (default: the file's stem)"
    )
    group.add_argument(
        "--kind",
        choices=get_args(Kind),
        help="what the raters are, in files with no rater_kind or where all have one (default: judge)",
    )
    group.add_argument(
        "--human", action="append", metavar="FILE", help="also read this file, as people's; repeatable"
    )
    group.add_argument("--decimal", choices=get_args(Decimal), help="the decimal mark (default: detected)")
    group.add_argument(
        "--shuffled",
        action="store_const",
        const=True,
        help="each pair was shown in a random order, which the files do not record",
    )
    group.add_argument(
        "--keep-case",
        action="store_const",
        const=True,
        help="names that differ only in case or spacing are different critics or raters",
    )


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as keywords of `analyze` and `Study.import_files`."""
    mapping: dict[str, list[str]] = {}
    for flag in args.map or ():
        for pair in re.split(r",(?=[^,=]+=)", flag):
            field, equals, column = pair.partition("=")
            if not equals:
                raise UsageError(f'--map needs FIELD=COLUMN, such as question=Task, and got "{pair}".')
            mapping.setdefault(field.strip(), []).append(column)
    given = {option.name: getattr(args, option.name, None) for option in fields(ReadOptions)}
    given["map"] = mapping or None
    given["set"] = _assignments(given["set"] or ()) or None
    return {name: value for name, value in given.items() if value is not None}


def _assignments(flags: Iterable[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for flag in flags:
        column, _, value = flag.partition("=")
        if values.setdefault(column.strip(), value) != value:
            raise UsageError(f"--set gives {column} two values. Import each data set with its own command.")
    return values
