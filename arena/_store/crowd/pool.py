"""The voting pool: the tasks that people can be given, laid out so that a draw reads only a few rows.

A voting task is an item with one pair of critics; for 1-to-7 scores, an item with all of its critics; and
for labels, one text. Its `pair` is a code for the critics and the kind of task.

Invariants:
- Tasks with the same chance of being drawn form a group, and fill its places 0 to size - 1.
- A task that n people hold or have answered is in group -n. People whom reports leave out do not count.
- Any other task is "fresh". Its group is its `pair`.
- The value "fresh_count" counts the fresh tasks, and "pairs_stamp" changes whenever `fresh_pairs` may have.
"""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arena._store.crowd import values
from arena._store.crowd.people import COUNTED
from arena._store.database import Row, Transaction, marks

#: The `pair` of a task that shows all of an item's critiques.
WHOLE_ITEM = 0
_LABELS = ("critique", "answer", "finds_error")
_LABEL_SHIFT = 60

#: A cache, by stamp. With 100 critics, reading the pairs would take longer than all the rest of a vote.
_FRESH_PAIRS: dict[str | None, list[int]] = {}


@dataclass(frozen=True)
class VotingTask:
    item_id: str
    pair: int
    critics: tuple[int, ...]  # in ascending order


def pair_code(lower: int, higher: int) -> int:
    return lower << 30 | higher


def label_code(label: str, critic: int = 0) -> int:
    """Above every `pair_code`."""
    return _LABELS.index(label) + 1 << _LABEL_SHIFT | critic


def label_of(pair: int) -> str:
    return _LABELS[(pair >> _LABEL_SHIFT) - 1]


def packed(critics: Iterable[int]) -> str:
    return ",".join(map(str, critics))


def unpacked(critics: str) -> tuple[int, ...]:
    return tuple(map(int, filter(None, critics.split(","))))


def clear_if_outdated(transaction: Transaction) -> None:
    """Before format 3, groups also went by the columns `doubt` and `closeness`, which are no longer used."""
    if values.get(transaction, "pool_format") != "3":
        transaction.execute("DELETE FROM subjects")
        transaction.execute("DELETE FROM subject_groups")
        _recount(transaction, -fresh_count(transaction), pairs_changed=True)
        values.put(transaction, "pool_format", "3")


def of_items(transaction: Transaction, item_ids: Sequence[str]) -> set[VotingTask]:
    return set(_voting_tasks(transaction, f"item_id IN {marks(item_ids)}", item_ids))


def find(transaction: Transaction, item_id: str, pair: int) -> VotingTask | None:
    return next(iter(_voting_tasks(transaction, "item_id = ? AND pair = ?", (item_id, pair))), None)


def at(transaction: Transaction, group: int, place: int) -> VotingTask:
    return _voting_tasks(transaction, "group_id = ? AND place = ?", (group, place))[0]


def fresh_pairs(transaction: Transaction) -> list[int]:
    """The pairs with a task that nobody has taken, in ascending order."""
    stamp = values.get(transaction, "pairs_stamp")
    found = _FRESH_PAIRS.get(stamp)
    if found is None:
        rows = transaction.rows("SELECT id FROM subject_groups WHERE id >= 0 AND size > 0 ORDER BY id")
        found = [pair for (pair,) in rows]
        _FRESH_PAIRS.clear()
        _FRESH_PAIRS[stamp] = found
    return found


def fresh_count(transaction: Transaction) -> int:
    return int(values.get(transaction, "fresh_count") or 0)


def fresh_groups(transaction: Transaction, pairs: Sequence[int]) -> list[Row]:
    """Each of these pairs, and how many of its tasks nobody has taken."""
    query = f"SELECT id, size FROM subject_groups WHERE id IN {marks(pairs)} ORDER BY id"
    return transaction.rows(query, pairs) if pairs else []


def taken_groups(transaction: Transaction, cap: int | None) -> list[Row]:
    """The id and size of each group of tasks that some people have taken, but fewer than `cap`."""
    return transaction.rows(
        "SELECT id, size FROM subject_groups WHERE id >= ? AND id < 0 ORDER BY id", (1 - (cap or 2**30),)
    )


def seen_by(transaction: Transaction, rater: int) -> list[Row]:
    """The group and place of each task that this person has been given."""
    return transaction.rows(
        "SELECT group_id, place FROM tasks JOIN subjects USING (item_id, pair) WHERE rater = ?", (rater,)
    )


def places_of_item(transaction: Transaction, item_id: str, most: int) -> list[Row]:
    """The group and place of each of this item's tasks, or nothing if it has more than `most`."""
    query = "SELECT group_id, place FROM subjects WHERE item_id = ? LIMIT ?"
    rows = transaction.rows(query, (item_id, most + 1))
    return rows if len(rows) <= most else []


def orders_taken(transaction: Transaction, task: VotingTask) -> list[tuple[int, ...]]:
    """The order of the critics in each assignment that counts towards this task's votes."""
    rows = transaction.rows(
        "SELECT critics FROM tasks JOIN participants p ON p.id = rater "
        f"WHERE item_id = ? AND pair = ? AND state IN ('held', 'done') AND {COUNTED}",
        (task.item_id, task.pair),
    )
    orders = (unpacked(critics) for (critics,) in rows)
    return [order for order in orders if tuple(sorted(order)) == task.critics]


def add(transaction: Transaction, tasks: Iterable[VotingTask]) -> None:
    rows = []
    sizes = Counter[int]()
    for task in tasks:
        group = _right_group(transaction, task)
        if group not in sizes:
            sizes[group] = transaction.value("SELECT size FROM subject_groups WHERE id = ?", (group,)) or 0
        rows.append((task.item_id, task.pair, packed(task.critics), group, sizes[group]))
        sizes[group] += 1
    transaction.execute_many("INSERT INTO subjects VALUES (?, ?, ?, 0, ?, ?)", rows)
    transaction.execute_many(
        "INSERT INTO subject_groups (id, size) VALUES (?, ?) "
        "ON CONFLICT (id) DO UPDATE SET size = excluded.size",
        sizes.items(),
    )
    places = [place for *_, group, place in rows if group >= 0]
    if places:
        _recount(transaction, len(places), pairs_changed=0 in places)


def remove(transaction: Transaction, task: VotingTask) -> None:
    [(group, place)] = transaction.rows(
        "DELETE FROM subjects WHERE item_id = ? AND pair = ? RETURNING group_id, place",
        (task.item_id, task.pair),
    )
    last = transaction.value(
        "UPDATE subject_groups SET size = size - 1 WHERE id = ? RETURNING size", (group,)
    )
    transaction.execute(
        "UPDATE subjects SET place = ? WHERE group_id = ? AND place = ?", (place, group, last)
    )
    if group >= 0:
        _recount(transaction, -1, pairs_changed=last == 0)


def regroup(transaction: Transaction, item_id: str, pair: int) -> None:
    """Move a task to the right group for the number of people who now have it."""
    task = find(transaction, item_id, pair)
    if task:
        remove(transaction, task)
        add(transaction, [task])


def side_lead(transaction: Transaction, pair: int) -> int:
    """How many more times the pair's lower critic has been shown as A than as B."""
    return int(transaction.value("SELECT lead FROM side_leads WHERE pair = ?", (pair,)) or 0)


def set_side_lead(transaction: Transaction, pair: int, lead: int) -> None:
    transaction.execute(
        "INSERT INTO side_leads VALUES (?, ?) ON CONFLICT (pair) DO UPDATE SET lead = excluded.lead",
        (pair, lead),
    )


def _recount(transaction: Transaction, more: int, *, pairs_changed: bool) -> None:
    values.put(transaction, "fresh_count", str(fresh_count(transaction) + more))
    if pairs_changed:
        # Random, not a count: a transaction that is rolled back must not leave its number to another.
        values.put(transaction, "pairs_stamp", secrets.token_hex(8))


def _right_group(transaction: Transaction, task: VotingTask) -> int:
    taken = len(orders_taken(transaction, task))
    return -taken if taken else task.pair


def _voting_tasks(transaction: Transaction, where: str, parameters: Sequence[object]) -> list[VotingTask]:
    rows = transaction.rows(f"SELECT item_id, pair, critics FROM subjects WHERE {where}", parameters)
    return [VotingTask(item_id, pair, unpacked(critics)) for item_id, pair, critics in rows]
