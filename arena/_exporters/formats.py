"""The formats of an export, and which one a path asks for."""

from pathlib import Path
from typing import Literal, cast, get_args

from arena._core.errors import UsageError, did_you_mean

Format = Literal["jsonl", "csv", "parquet", "xlsx", "duckdb", "battles", "preferences"]
FOLDERS = ("jsonl", "csv", "parquet")
_SUFFIXES = (*FOLDERS, "xlsx", "duckdb")


def export_format(path: Path, named: str | None) -> Format:
    """The named format, or else the one that the path's ending says, or else JSON Lines."""
    suffix = path.suffix.lower().removeprefix(".")
    chosen = named or (suffix if suffix in _SUFFIXES else "jsonl")
    if chosen not in get_args(Format):
        raise UsageError(f'format cannot be "{chosen}". {did_you_mean(chosen, get_args(Format))}')
    if chosen in FOLDERS and suffix in (*_SUFFIXES, "json", "db") and not path.is_dir():
        raise UsageError(
            f"{path} looks like one file, but a {chosen} export is a folder with a file for each table. "
            f"Name a folder and add --format {chosen}. For one file, use .xlsx or .duckdb, "
            "or add --format battles or --format preferences."
        )
    return cast("Format", chosen)
