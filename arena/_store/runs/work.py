"""What a run reads to learn which work is stored, and what it has cost."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena._core.played import IS_OWN_ITEM
from arena._core.records import ANSWER_SCORES, ANSWERS, ITEMS, PLANTINGS, SCORES, VERDICTS, WORTH, Table
from arena._core.text import storable
from arena._store.database import Transaction, marks
from arena._store.rows import save
from arena._store.runs import errors

Key = tuple[Any, ...]
#: By key: a row's status, and when it was stored.
Stored = dict[Key, tuple[str, float | None]]

_PEOPLE = "(SELECT id FROM participants WHERE kind = 'human')"


@dataclass(frozen=True)
class Totals:
    """Sums over one participant's rows in one table."""

    done: int
    failed: int
    skipped: int
    calls: int
    prompt_tokens: int
    completion_tokens: int
    unpriced: int  # rows with a reply whose price is unknown
    cost: float  # of the others


def item_ids(reading: Transaction) -> list[str]:
    """The study's own items. The rounds of the live arena are no work for a run."""
    query = f"SELECT item_id FROM items WHERE {IS_OWN_ITEM} ORDER BY ordinal, item_id"
    return [item_id for (item_id,) in reading.rows(query)]


def item_rows(reading: Transaction, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
    rows = reading.rows(f"SELECT {', '.join(ITEMS.columns)} FROM items WHERE item_id IN {marks(ids)}", ids)
    return {row[0]: dict(zip(ITEMS.columns, row, strict=True)) for row in rows}


def critique_texts(reading: Transaction, ids: Sequence[str]) -> dict[str, dict[int, str | None]]:
    """By item and critic: the first good critique, or None if there are only failures."""
    texts: dict[str, dict[int, str | None]] = defaultdict(dict)
    sql = f"SELECT item_id, critic, critique FROM critiques WHERE item_id IN {marks(ids)} ORDER BY repeat"
    for item_id, critic, text in reading.rows(sql, ids):
        if texts[item_id].get(critic) is None:
            texts[item_id][critic] = text
    return texts


def ungraded_revisions(
    reading: Transaction, ids: Sequence[str], revisers: Collection[int]
) -> dict[str, dict[Key, str]]:
    """By item, then by critic, reviser and repeat: the revisions that came with no `revision_correct`."""
    texts: dict[str, dict[Key, str]] = defaultdict(dict)
    for item_id, critic, reviser, repeat, text in reading.rows(
        "SELECT item_id, critic, reviser, repeat, revision FROM revisions "
        f"WHERE item_id IN {marks(ids)} AND status = 'ok' AND revision_correct IS NULL",
        ids,
    ):
        if reviser in revisers:
            texts[item_id][critic, reviser, repeat] = text
    return texts


def voted_pairs(reading: Transaction) -> list[tuple[str, int, int]]:
    """Each item and pair that a person who is not excluded has compared, or has given two scores."""
    people = "(SELECT id FROM participants WHERE kind = 'human' AND excluded = 0)"
    return reading.rows(
        f"""SELECT item_id, critic_a, critic_b FROM verdicts WHERE status = 'ok' AND rater IN {people}
            UNION
            SELECT item_id, a.critic, b.critic FROM scores a JOIN scores b USING (item_id, rater, criterion)
            WHERE a.critic < b.critic AND a.status = 'ok' AND b.status = 'ok' AND rater IN {people}"""
    )


def critiqued_items(reading: Transaction) -> list[str]:
    query = f"SELECT DISTINCT item_id FROM critiques WHERE status = 'ok' AND {IS_OWN_ITEM}"
    return [item_id for (item_id,) in reading.rows(query)]


def probed_critiques(reading: Transaction) -> set[tuple[str, int]]:
    """The item and the critic of each critique that an audit has already used."""
    return set(reading.rows("SELECT DISTINCT item_id, critic FROM probes"))


def stored_rows(
    reading: Transaction, table: Table, owners: Sequence[int], ids: Sequence[str]
) -> dict[tuple[int, str], Stored]:
    """By owner and item."""
    found: dict[tuple[int, str], Stored] = defaultdict(dict)
    owner = table.key.index(table.owner)
    for row in reading.rows(
        f"SELECT {', '.join(table.key)}, status, created_at FROM {table.name} "
        # With "+ 0", SQLite reads each item's rows in one sweep instead of probing for every owner.
        f"WHERE item_id IN {marks(ids)} AND {table.owner} + 0 IN {marks(owners)}",
        [*ids, *owners],
    ):
        found[row[owner], row[0]][row[:-2]] = row[-2:]
    return found


def save_result(writing: Transaction, table: Table, row: Mapping[str, Any]) -> None:
    """A good row may bring what belongs in other tables.

    One of `answers` has `answer` and `answer_model`, for its item. One of `plantings` has the twin's
    `answer`, `steps` and `error_step`, and what was `planted`. One of `points` has any `stand_in` error.
    """
    item_id = row["item_id"]
    values = {name: value for name, value in row.items() if name in table.columns or name == "points"}
    is_twin = table is PLANTINGS and "planted" in row
    if not save(writing, table, values | {"twin_id": errors.twin_id(item_id)} if is_twin else values):
        return
    if is_twin:
        original = item_rows(writing, [item_id])[item_id]
        errors.save_twin(writing, errors.twin_row(original, row), row["planted"])
    elif table is ANSWERS and "answer" in row:
        writing.execute(
            "UPDATE items SET answer = ?, answer_model = ? WHERE item_id = ? AND answer IS NULL",
            (storable(row["answer"]), row["answer_model"], item_id),
        )
    for error_id, text in row.get("stand_in", {}).items():
        errors.save_error(writing, item_id, error_id, text)


def answer_grades(
    reading: Transaction, rater: int, ids: Sequence[str]
) -> dict[str, tuple[float | None, str]]:
    """By item: the score that the rater gave its answer, and the status of that score."""
    sql = f"SELECT item_id, score, status FROM answer_scores WHERE rater = ? AND item_id IN {marks(ids)}"
    return {item_id: (score, status) for item_id, score, status in reading.rows(sql, [rater, *ids])}


def has_steps(reading: Transaction) -> bool:
    return bool(reading.value("SELECT 1 FROM items WHERE steps IS NOT NULL LIMIT 1"))


def totals(reading: Transaction, table: Table) -> dict[int, Totals]:
    owner = table.owner
    rows = reading.rows(
        f"""SELECT {owner}, count(*) FILTER (WHERE status = 'ok'),
                   count(*) FILTER (WHERE status NOT IN ('ok', 'skipped')),
                   count(*) FILTER (WHERE status = 'skipped'),
                   sum(attempts), sum(prompt_tokens), sum(completion_tokens),
                   count(*) FILTER (
                       WHERE cost IS NULL AND (prompt_tokens > 0 OR (attempts > 0 AND seconds > 0))
                   ),
                   sum(cost)
            FROM {table.name} WHERE {table.one_per_call} GROUP BY {owner} ORDER BY {owner}"""
    )
    return {who: Totals(*(int(n or 0) for n in counts), cost or 0.0) for who, *counts, cost in rows}  # type: ignore[call-arg]


def have_replied(reading: Transaction, table: Table) -> set[int]:
    """The participants for whom a call was made."""
    query = f"SELECT DISTINCT {table.owner} FROM {table.name} WHERE attempts > 0"
    return {owner for (owner,) in reading.rows(query)}


def usual_reply(
    reading: Transaction, table: Table, owner: int, measure: str = "completion_tokens"
) -> float | None:
    """The mean of `measure` over some of a participant's good replies. By default, the tokens billed."""
    mean = reading.value(
        f"SELECT avg(amount) FROM (SELECT {measure} AS amount FROM {table.name} "
        f"WHERE {table.owner} = ? AND status = 'ok' AND attempts = 1 LIMIT 1000) some_rows",
        (owner,),
    )
    return None if mean is None else float(mean)


def recent(reading: Transaction, table: Table, since: float) -> dict[int, tuple[int, float]]:
    """By participant: how many jobs were stored since then, and when the first of them was."""
    owner = table.owner
    # The rows of one call share their time.
    jobs = "count(DISTINCT created_at)" if "criterion" in table.key else "count(*)"
    where = f"created_at > ? AND {table.one_per_call}"
    sql = f"SELECT {owner}, {jobs}, min(created_at) FROM {table.name} WHERE {where} GROUP BY {owner}"
    return {who: (count, first) for who, count, first in reading.rows(sql, (since,))}


def last_failures(reading: Transaction, table: Table, owners: Sequence[int]) -> dict[str, float]:
    """When each item last failed."""
    rows = reading.rows(
        f"SELECT item_id, coalesce(max(created_at), 1) FROM {table.name} "
        f"WHERE status NOT IN ('ok', 'skipped') AND {table.owner} IN {marks(owners)} GROUP BY item_id",
        owners,
    )
    return dict(rows)


def commonest_failure(reading: Transaction, table: Table, owners: Sequence[int]) -> str:
    rows = reading.rows(
        f"SELECT coalesce(error, status) FROM {table.name} WHERE status NOT IN ('ok', 'skipped') "
        f"AND {table.owner} IN {marks(owners)} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1",
        owners,
    )
    return str(rows[0][0]) if rows else ""


def truncated(reading: Transaction, table: Table, owner: int) -> int:
    if "truncated" not in table.columns:
        return 0
    sql = f"SELECT count(*) FROM {table.name} WHERE truncated = 1 AND {table.owner} = ?"
    return int(reading.value(sql, (owner,)))


def pair_totals(reading: Transaction, rater: int) -> list[tuple[int, int, int, float]]:
    """For each pair in the order shown: the rater's good verdicts, and their worth to the first."""
    return reading.rows(
        f"SELECT critic_a, critic_b, count(*), sum({WORTH}) "
        "FROM verdicts WHERE rater = ? AND status = 'ok' AND criterion = '' GROUP BY critic_a, critic_b",
        (rater,),
    )


def votes(reading: Transaction) -> tuple[int, int]:
    """People's verdicts and scores, and how many people gave them. A task's criteria count with it."""
    given = " UNION ALL ".join(
        f"SELECT rater FROM (SELECT DISTINCT {', '.join(name for name in table.key if name != 'criterion')} "
        f"FROM {table.name} WHERE status = 'ok' AND rater IN {_PEOPLE}) its"
        for table in (VERDICTS, SCORES, ANSWER_SCORES)
    )
    count, people = reading.rows(f"SELECT count(*), count(DISTINCT rater) FROM ({given}) given")[0]
    return count, people


def other_than_0_or_1(reading: Transaction, rater: int) -> float | None:
    """One such score that the rater gave an answer, if there is any."""
    query = "SELECT score FROM answer_scores WHERE rater = ? AND score NOT IN (0, 1) LIMIT 1"
    found: float | None = reading.value(query, (rater,))
    return found
