"""arena import"""

import argparse
import re

from arena._cli.output import result, warn
from arena._cli.reading import add_reading_arguments, reading_options
from arena._core.errors import ArenaError, UsageError
from arena._core.records import counted_rows
from arena._core.text import listed
from arena._study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="CSV, TSV, JSON, JSON Lines, Parquet or xlsx, gzipped or not; a folder; an http(s) address; "
        "or - for standard input",
    )
    parser.add_argument(
        "--set",
        action="append",
        metavar="COLUMN=VALUE",
        help="give the files' items this column (source=gsm8k), or new ids (item_id=gsm8k-{item_id}); "
        "repeatable",
    )
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = reading_options(args)
    study = Study.open(args.study)
    try:
        imported = study.import_files(*args.files, **options)
    except UsageError:
        raise
    except ArenaError as error:
        raise ArenaError(f"{error} Nothing was imported.") from None
    worded = _about_answers if study._folder.config.compare == "answers" else str
    for summary in imported.summaries:
        result(worded(summary))
    warn(map(worded, imported.warnings))
    result(worded(f"Imported {_rows(imported.added) or 'nothing new'}."))
    for what, counts in (
        ("Replaced failures or completed", imported.mended),
        ("Already in the study", imported.unchanged),
    ):
        if counts:
            result(worded(f"{what}: {_rows(counts)}."))
    return 0


def _about_answers(text: str) -> str:
    """In the words of a study that compares answers. Quoted names, files and flags stay as they are."""
    words = {"critique": "answer", "critic": "contestant"}
    pattern = r'"[^"]*"|(?<= )(critique|critic)(?=s?([ ,]|\.(\s|$)))'
    return re.sub(pattern, lambda match: words.get(match[1], match[0]), text)


def _rows(counts: dict[str, int]) -> str:
    return listed([counted_rows(table, count) for table, count in counts.items()], most=9)
