"""The voting tasks that one person may be given, and drawing one of them with a known chance.

A fresh draw takes two steps: a pair of critics, then any of that pair's open tasks. The first step is
systematic sampling: a pointer starts anywhere on a circle that the pairs divide, and moves on by the
golden ratio at each draw. So every pair gets its share to within a few draws, and yet, over the random
start, every draw gives every pair exactly its share.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from arena._store.crowd import pool, values
from arena._store.crowd.pool import VotingTask
from arena._store.database import Row, Transaction

#: Those of 24 critics. Reading more of one item's tasks would take longer than all the rest of a vote.
_MOST_AVOIDED = 276
_GOLDEN = (5**0.5 - 1) / 2


class Available:
    """`fresh` counts the tasks that nobody has taken, and `repeats` those that others took."""

    def __init__(
        self, transaction: Transaction, rater: int | None, cap: int | None, rng: np.random.Generator
    ) -> None:
        self._transaction, self._rng = transaction, rng
        self._seen = [] if rater is None else pool.seen_by(transaction, rater)
        self._taken_groups = pool.taken_groups(transaction, cap)
        self._all_fresh = pool.fresh_count(transaction)
        self._leave_out(self._seen)

    def avoid(self, item_id: str) -> None:
        """Leave this item out of the draw too, unless nothing else is left."""
        self._leave_out(self._seen + pool.places_of_item(self._transaction, item_id, _MOST_AVOIDED))
        if not self.fresh + self.repeats:
            self._leave_out(self._seen)

    def draw_fresh(self, pointer: float) -> tuple[VotingTask, float]:
        """A task and its chance. `pointer` is from 0 up to 1."""
        touched = [group for group in self._left_out if group >= 0]
        used_up = set(touched).difference(self._fresh_groups(touched))
        pairs = pool.fresh_pairs(self._transaction)
        if used_up:
            pairs = [pair for pair in pairs if pair not in used_up]
        [(pair, size)] = self._fresh_groups([pairs[int(pointer * len(pairs))]]).items()
        return self._any_of(pair, size), 1 / (len(pairs) * size)

    def draw_repeat(self) -> tuple[VotingTask, float]:
        """Each further taker, up to three more than the fewest, divides a task's chance by four."""
        groups, sizes = map(np.array, zip(*self._repeat_groups.items(), strict=True))
        weights = 0.25 ** np.minimum(groups.max() - groups, 3)
        chances = weights / (weights @ sizes)
        row = self._rng.choice(len(groups), p=chances * sizes)
        return self._any_of(int(groups[row]), sizes[row]), float(chances[row])

    def _leave_out(self, places: list[Row]) -> None:
        self._left_out = defaultdict[int, set[int]](set)
        for group, place in places:
            self._left_out[group].add(place)
        self._repeat_groups = self._remaining(self._taken_groups)
        self.repeats = sum(self._repeat_groups.values())
        self.fresh = self._all_fresh - sum(len(out) for group, out in self._left_out.items() if group >= 0)

    def _any_of(self, group: int, remaining: int) -> VotingTask:
        place = int(self._rng.integers(remaining))
        for out in sorted(self._left_out.get(group, ())):
            place += out <= place
        return pool.at(self._transaction, group, place)

    def _fresh_groups(self, pairs: Sequence[int]) -> dict[int, int]:
        return self._remaining(pool.fresh_groups(self._transaction, pairs))

    def _remaining(self, groups: list[Row]) -> dict[int, int]:
        left = {group: size - len(self._left_out.get(group, ())) for group, size in groups}
        return {group: size for group, size in left.items() if size}


def take_pointer(transaction: Transaction, rng: np.random.Generator) -> float:
    pointer = float(values.get(transaction, "pointer") or rng.random())
    values.put(transaction, "pointer", repr((pointer + _GOLDEN) % 1))
    return pointer
