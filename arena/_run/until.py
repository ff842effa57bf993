"""`arena run --until`: items in a random order, in waves, with a look at the claim after each."""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from arena._core.text import stable_hash
from arena._store.database import Transaction
from arena._store.runs.errors import original_id

#: In the settings of those who worked in such a run, for as long as items are left.
SEQUENTIAL = "sequential"

#: The first wave's clusters, and the growth of the total from one look to the next. A batch can take a day.
_WAVES, _BATCH_WAVES = (20, 1.25), (100, 2.0)


@dataclass(frozen=True)
class Look:
    #: Whether the claim or its opposite is supported, by the test that holds at any look.
    settled: bool
    sentence: str


@dataclass(frozen=True)
class Until:
    """What a run needs of the analysis."""

    #: By item, a name for its cluster. An item that is not listed is a cluster of its own.
    clusters: Mapping[str, str]
    #: The claim on these items, or with None on all that is stored.
    look: Callable[[Collection[str] | None], Look]

    def waves(self, ids: Sequence[str], *, batched: bool) -> list[list[str]]:
        """The order depends on the ids alone, so that a resumed run goes on with the same sample."""

        def place(item_id: str) -> int:
            cluster = self.clusters.get(item_id) or self.clusters.get(original_id(item_id))
            return stable_hash(f"until\0{cluster or original_id(item_id)}")

        clusters = [list(members) for _, members in groupby(sorted(ids, key=place), key=place)]
        end, growth = _BATCH_WAVES if batched else _WAVES
        waves, start = [], 0
        while start < len(clusters):
            waves.append([item_id for members in clusters[start:end] for item_id in members])
            start, end = end, math.ceil(end * growth)
        return waves

    def is_settled(self, sample: Collection[str]) -> bool:
        """Items that were done earlier may be no random sample, so the claim must hold without them too."""
        return self.look(sample).settled and self.look(None).settled


def mark_sequential(writing: Transaction, owners: Collection[int] | None) -> None:
    """Note that the data of these participants end where a look said so. None takes the note from all."""
    for owner, text in writing.rows("SELECT id, settings FROM participants WHERE settings IS NOT NULL"):
        before = json.loads(text)
        settings = {key: value for key, value in before.items() if key != SEQUENTIAL or owners is not None}
        settings |= {SEQUENTIAL: True} if owner in (owners or ()) else {}
        if settings != before:
            sql = "UPDATE participants SET settings = ? WHERE id = ?"
            writing.execute(sql, (json.dumps(settings, sort_keys=True), owner))
