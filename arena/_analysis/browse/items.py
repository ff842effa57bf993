"""Single items: which of them meet some conditions, and all that is known of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from arena._analysis.browse.catalog import Catalog, Record
from arena._analysis.correctness.truth import JUDGED
from arena._analysis.correctness.utility import GRADED_REVISIONS
from arena._core.records import WORTH
from arena._stats.arrays import BoolArray

#: What a critique said of the answer, and what the answer was after it. "any" is either, but no failure.
Says = Literal["wrong", "right", "any", "failed"]
Revised = Literal["right", "wrong", "any"]

_SAYS = {"wrong": "says", "right": "NOT says", "any": "says IS NOT NULL", "failed": "says IS NULL"}
_REVISED = {"right": "after", "wrong": "NOT after", "any": "after IS NOT NULL"}
_RATERS = """(
    SELECT name AS rater, kind, name NOT IN (SELECT rater FROM counted_raters) AS excluded
    FROM participants WHERE role = 'rater')"""
_CALL = "status, error, seconds"


@dataclass(frozen=True)
class Details:
    """The rows on one item. Those of excluded people are there too, and marked."""

    item: Record
    critiques: list[Record]
    judgements: list[Record]
    revisions: list[Record]
    verdicts: list[Record]
    scores: list[Record]
    answer_scores: list[Record]


def details(catalog: Catalog, item_id: str, critics: Sequence[str] = ()) -> Details:
    """With `critics`, only what concerns none but them."""

    def read(columns: str, source: str, order: str, *named: str) -> list[Record]:
        tests = [f" AND {column} IN ($2, $3)" for column in named if critics]
        query = f"SELECT {columns} FROM {source} WHERE item_id = $1{''.join(tests)} ORDER BY {order}"
        return catalog.records(query, [item_id, *(critics if tests else ())])

    place = catalog.row_of[item_id]
    known = {"item_id": item_id, "category": catalog.category[place], "truth": catalog.truth[place]}
    rated = f"rater, kind, excluded, reason, {_CALL}"
    return Details(
        item={**next(iter(read("*", "items", "item_id")), {}), **known},
        critiques=read(f"critic, critique, truncated, {_CALL}", "critiques", "critic, repeat", "critic"),
        judgements=read("critic, says", JUDGED, "critic", "critic"),
        revisions=read(
            f"critic, reviser, revision, after, {_CALL}",
            f"revisions JOIN {GRADED_REVISIONS} USING (item_id, critic, reviser)",
            "critic, reviser, repeat",
            "critic",
        ),
        verdicts=read(
            f"critic_a, critic_b, criterion, winner, p_a, ordering, {rated}",
            f"verdicts JOIN {_RATERS} USING (rater)",
            "rater, criterion, critic_a, repeat",
            "critic_a",
            "critic_b",
        ),
        scores=read(
            f"critic, criterion, score, {rated}",
            f"scores JOIN {_RATERS} USING (rater)",
            "rater, criterion, critic, repeat",
            "critic",
        ),
        answer_scores=read(
            f"answerer, score, {rated}", f"answer_scores JOIN {_RATERS} USING (rater)", "rater, answerer"
        ),
    )


def items_where(
    catalog: Catalog, critic: str | None, says: Says | None, revised: Revised | None, reviser: str | None
) -> BoolArray:
    """For each item: whether that critic, or any, has such a judgement and such a revision."""
    sources = [f"{JUDGED} WHERE {_SAYS[says]}"] if says else []
    parameters = [critic]
    if revised:
        sources.append(f"{GRADED_REVISIONS} WHERE {_REVISED[revised]} AND reviser = coalesce($2, reviser)")
        parameters.append(reviser)
    if not sources and not critic:
        return np.ones(len(catalog.item_ids), dtype=bool)
    work = " INTERSECT ".join(f"SELECT item_id, critic FROM {source}" for source in sources)
    if not work:
        tables = ("critiques", "judgements", "revisions", "scores")
        parts = [f"SELECT item_id, critic FROM {table}" for table in tables]
        work = " UNION ".join([*parts, "SELECT item_id, unnest([critic_a, critic_b]) FROM verdicts"])
    query = f"SELECT DISTINCT item_id FROM ({work}) WHERE critic = coalesce($1, critic)"
    found = np.zeros(len(catalog.item_ids), dtype=bool)
    found[[catalog.row_of[item_id] for (item_id,) in catalog.rows(query, parameters)]] = True
    return found


def questions(catalog: Catalog, item_ids: Sequence[str]) -> dict[str, str]:
    """The start of each item's question, where it has one."""
    query = "SELECT item_id, left(question, 400) FROM items WHERE item_id IN (SELECT unnest(?::TEXT[]))"
    return {item_id: question for item_id, question in catalog.rows(query, [item_ids]) if question}


def trials(catalog: Catalog, rater: str, probe: str) -> list[Record]:
    """An audit's pairs of a text and its twin. Those in which the judge liked the twin most come first."""
    return catalog.records(
        f"""
        SELECT item_id, critic, any_value(control) AS control, any_value(twin) AS twin,
               avg(IF(twin_side = 'a', worth, 1 - worth)) FILTER (status = 'ok') AS preference,
               list(struct_pack(twin_side, winner, status) ORDER BY twin_side) AS shown
        FROM (SELECT *, {WORTH} AS worth FROM probes WHERE rater = ? AND probe = ?)
        GROUP BY item_id, critic ORDER BY preference DESC NULLS LAST, item_id, critic
        """,
        [rater, probe],
    )
