"""The list of items, and everything on one item."""

from typing import Any

import numpy as np

from arena._analysis.browse.catalog import Record
from arena._analysis.browse.chosen import items_meeting
from arena._analysis.browse.items import Details, details, items_where, questions
from arena._analysis.comparisons import critics_of, item_of
from arena._core.played import PLAYED_SOURCE
from arena._stats.arrays import IntArray
from arena._store.browse import failed_replies
from arena._web.results.messages import Answer
from arena._web.results.query import NotFound
from arena._web.results.snapshots import Snapshot, counted_by
from arena._web.results.visit import Visit

_PER_PAGE = 100
_MOST_PAIRS = 200


def show_list(visit: Visit) -> Answer:
    catalog, places = visit.catalog, _chosen(visit)
    page = min(visit.query.items or 1, max(len(places) - 1, 0) // _PER_PAGE + 1)
    shown = places[(page - 1) * _PER_PAGE : page * _PER_PAGE]
    asked = questions(catalog, [catalog.item_ids[place] for place in shown])
    rater = counted_by(visit.query.rater or visit.question.raters[0])
    records, winners = _results(visit, rater, shown)
    rows = [
        {
            "item_id": catalog.item_ids[place],
            "category": catalog.category[place],
            "truth": catalog.truth[place],
            "question": asked.get(catalog.item_ids[place]),
            "record": record,
            "winners": best,
        }
        for place, record, best in zip(shown, records, winners, strict=True)
    ]
    has_judgements, has_revisions = visit.snapshot.once(_has_judgements_and_revisions)
    return visit.page(
        "items",
        rows=rows,
        total=len(places),
        page=page,
        has_more=page * _PER_PAGE < len(places),
        rater=rater,
        has_judgements=has_judgements,
        has_revisions=has_revisions,
    )


def show_one(visit: Visit) -> Answer:
    catalog, item_id = visit.catalog, visit.query.item or ""
    if item_id not in catalog.row_of:
        raise NotFound(f'The study has nothing under the id "{item_id}".')
    places = _chosen(visit).tolist()
    if catalog.row_of[item_id] not in places:
        places = list(range(len(catalog.item_ids)))
    position = places.index(catalog.row_of[item_id])
    steps = {
        name: visit.query.link(item=catalog.item_ids[places[row]])
        for name, row in (("previous", position - 1), ("next", position + 1))
        if 0 <= row < len(places)
    }
    found = details(catalog, item_id)
    with visit.snapshot.folder.database.read() as reading:
        replies = failed_replies(reading, item_id)
    pairs = _by_pair(found)
    named = [row["critic"] for rows in (found.critiques, found.judgements, found.revisions) for row in rows]
    findings = visit.snapshot.findings.of_item(item_id, visit.reader)
    named += [row["critic"] for row in findings]
    return visit.page(
        "item",
        known_errors=visit.snapshot.findings.known(item_id),
        findings=findings,
        details=found,
        critics=sorted(dict.fromkeys(named), key=lambda critic: critic != visit.query.critic),
        pairs=dict(list(pairs.items())[:_MOST_PAIRS]),
        pair_count=len(pairs),
        replies=replies,
        position=position,
        total=len(places),
        list_page=position // _PER_PAGE + 1,
        **steps,
    )


def _chosen(visit: Visit) -> IntArray:
    """The items' places. One whose id is just what was searched for comes first."""
    query, catalog = visit.query, visit.catalog
    keep = items_meeting(catalog, query.category, query.truth)
    keep &= items_where(catalog, query.critic, query.says, query.revised, query.reviser)
    keep &= catalog.is_played == (query.source == PLAYED_SOURCE)
    if query.origin:  # right answers count with both origins
        keep &= (catalog.is_planted == (query.origin == "planted")) | (catalog.truth == "right")
    if query.find:
        keep &= visit.snapshot.search.items(query.find)
    places = np.flatnonzero(keep)
    return places[np.argsort(places != catalog.row_of.get(query.find, -1), kind="stable")]


def _results(visit: Visit, rater: str, places: IntArray) -> tuple[list[dict[str, int]], list[list[str]]]:
    """For each item: the record of the critic asked about, or of all, and the critics who did best."""
    index, rated = visit.index, visit.index.rated(rater)
    items, size = item_of(rated.key), len(index.critics)
    codes = np.array([index.item_code(visit.catalog.item_ids[place]) for place in places], np.int64)
    records, winners = [], []
    for start, end in np.searchsorted(items, np.stack([codes, codes + 1], axis=1)):
        rows = start + np.flatnonzero(~np.isnan(rated.label[start:end]))
        critic = np.concatenate(critics_of(rated.key[rows]))
        label = np.concatenate([rated.label[rows], 1 - rated.label[rows]])
        own = label[critic == index.critic_code(visit.query.critic)]
        counts = {
            name: int((own == value).sum()) for name, value in (("wins", 1), ("ties", 0.5), ("losses", 0))
        }
        records.append({**counts, "comparisons": len(rows)})
        lead = np.bincount(critic, label - 0.5, size)
        winners.append(
            [index.critics[each] for each in np.flatnonzero((lead > 0) & (lead == lead.max(initial=0)))]
        )
    return records, winners


def _by_pair(found: Details) -> dict[tuple[Any, ...], list[Record]]:
    """The verdicts on each two critics, and each criterion."""
    pairs: dict[tuple[Any, ...], list[Record]] = {}
    for row in found.verdicts:
        pairs.setdefault((*sorted([row["critic_a"], row["critic_b"]]), row["criterion"]), []).append(row)
    return dict(sorted(pairs.items()))


def _has_judgements_and_revisions(snapshot: Snapshot) -> tuple[Any, ...]:
    return snapshot.catalog.rows("SELECT EXISTS (FROM judgements), EXISTS (FROM revisions)")[0]
