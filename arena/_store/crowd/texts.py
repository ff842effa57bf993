"""What the voting site reads of the study: the items and critiques to vote on."""

from collections.abc import Collection, Sequence

from arena._core.played import IS_OWN_ITEM
from arena._core.records import NO_CRITIQUE
from arena._store.database import Row, Transaction, marks

_VOTABLE = (
    "FROM critiques JOIN participants ON id = critic JOIN items USING (item_id) "
    "WHERE status = 'ok' AND repeat = 0 AND is_current = 1 AND question IS NOT NULL "
    f"AND name <> '{NO_CRITIQUE}' AND {IS_OWN_ITEM}"
)
_ANSWERED = f"FROM items WHERE question IS NOT NULL AND answer IS NOT NULL AND {IS_OWN_ITEM}"
SHOWN = ("question", "context", "answer", "reference_answer", "steps")


def signature(transaction: Transaction, *, of_answers: bool) -> list[Row]:
    """Changes whenever `critics_by_item` does or, with `of_answers`, whenever `answered` does."""
    return transaction.rows(
        f"SELECT count(*) {_ANSWERED}" if of_answers else f"SELECT count(*), sum(critic) {_VOTABLE}"
    )


def critics_by_item(transaction: Transaction, retired: Collection[str]) -> dict[str, list[int]]:
    """For every item, the current critics who have a critique of it, in ascending order."""
    found: dict[str, list[int]] = {row[0]: [] for row in transaction.rows("SELECT item_id FROM items")}
    rows = transaction.rows(f"SELECT item_id, critic, name {_VOTABLE} ORDER BY critic")
    for item_id, critic, name in rows:
        if name not in retired:
            found[item_id].append(critic)
    return found


def answered(transaction: Transaction) -> set[str]:
    return {item_id for (item_id,) in transaction.rows(f"SELECT item_id {_ANSWERED}")}


def votable(transaction: Transaction, most: int) -> list[Row]:
    """Up to `most` critiques, each with its critic's name and its item's `SHOWN` columns."""
    return transaction.rows(f"SELECT critique, name, {', '.join(SHOWN)} {_VOTABLE} LIMIT ?", (most,))


def item(transaction: Transaction, item_id: str) -> dict[str, str | None]:
    [row] = transaction.rows(f"SELECT {', '.join(SHOWN)} FROM items WHERE item_id = ?", (item_id,))
    return dict(zip(SHOWN, row, strict=True))


def critiques(transaction: Transaction, item_id: str, critics: Sequence[int]) -> list[tuple[str, str]]:
    """The critique and name of each of these critics, in the same order."""
    if not critics:
        return []
    rows = transaction.rows(
        "SELECT critic, critique, name FROM critiques JOIN participants ON id = critic "
        f"WHERE item_id = ? AND repeat = 0 AND critic IN {marks(critics)}",
        (item_id, *critics),
    )
    found = {critic: (critique, name) for critic, critique, name in rows}
    return [found[critic] for critic in critics]
