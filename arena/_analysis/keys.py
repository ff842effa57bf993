"""A comparison's key: its item's code, then its two critics' codes, in one number that sorts as they do."""

import numpy as np

from arena._stats.arrays import IntArray


def key_of(item: IntArray | int, critic: IntArray, opponent: IntArray) -> IntArray:
    """With `item` 0 it is the key of a pair of critics, whatever the item."""
    return np.asarray(item, dtype=np.int64) << 32 | critic.astype(np.int32) << 16 | opponent


def key_in_sql(item: str, critic: str, opponent: str) -> str:
    return f"(({item} << 32) | ({critic} << 16) | {opponent})"


def item_of(key: IntArray) -> IntArray:
    return key >> 32


def critics_of(key: IntArray) -> tuple[IntArray, IntArray]:
    return key >> 16 & 0xFFFF, key & 0xFFFF


def find(wanted: IntArray, keys: IntArray) -> IntArray:
    """Where each of `wanted` stands among the sorted `keys`, or -1 if it is not there."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    nearest = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[nearest] == wanted, nearest, -1)
