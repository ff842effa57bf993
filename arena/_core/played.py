"""Telling the rounds of the live arena from a study's own items.

A round is stored as any item is. Its id marks it, so the mark travels with every row, export and backup.
"""

from typing import Final

PLAYED_PREFIX: Final = "arena-play-"
#: A round's item has this `source`, so that `--where source=play` selects the rounds.
PLAYED_SOURCE: Final = "play"

#: SQL, for the store and DuckDB alike, that a row is about one of the study's own items.
IS_OWN_ITEM: Final = f"substr(item_id, 1, {len(PLAYED_PREFIX)}) <> '{PLAYED_PREFIX}'"
