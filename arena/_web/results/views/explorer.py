"""The explorer: a list of the comparisons that meet some conditions, with one of them open."""

from dataclasses import fields
from typing import Any

import numpy as np

from arena._analysis.browse.chosen import RESULTS, Chosen, Conditions, choose
from arena._analysis.browse.index import looked_up
from arena._analysis.browse.items import details, questions
from arena._analysis.browse.saved import with_texts
from arena._analysis.comparisons import item_of
from arena._core.records import HUMANS
from arena._report.formats.data import as_csv
from arena._web.results.messages import Answer
from arena._web.results.query import NotFound
from arena._web.results.snapshots import counted_by
from arena._web.results.views.comparison import Place, opinions, other_questions
from arena._web.results.visit import Visit

_PER_PAGE = 50


def show(visit: Visit) -> Answer:
    rater, rows = _chosen(visit)
    rated = visit.index.rated(rater)
    position, place = _opened(visit, rows)
    start = (position or 0) // _PER_PAGE * _PER_PAGE

    def link(row: int) -> str | None:
        return _link(visit, _place(visit, rows, row)) if 0 <= row < len(rows) else None

    values: dict[str, Any] = {}
    if place:
        found = details(visit.catalog, place.item_id, [place.critic, place.opponent])
        values = {
            "details": found,
            "opinions": opinions(visit, found, place, rater),
            "other_questions": other_questions(visit, place, rater),
            "previous": None if position is None else link(position - 1),
            "next": link(0 if position is None else position + 1),
        }
    return visit.page(
        "explorer",
        rater=rater,
        has_people=HUMANS in visit.index.reported,
        total=len(rows),
        failures=int(looked_up(rows.key, rated.key, rated.failures, 0).sum()),
        record={result: int((rows.label == label).sum()) for label, result in RESULTS.items()},
        listed=_listed(visit, rater, rows.take(slice(start, start + _PER_PAGE))),
        start=start,
        earlier=link(start - _PER_PAGE),
        later=link(start + _PER_PAGE),
        position=position,
        place=place,
        **values,
    )


def save(visit: Visit) -> Answer:
    # With a byte order mark, or else Excel would misread every accent.
    text = as_csv(with_texts(visit.index, *_chosen(visit)))
    return Answer(200, text.encode("utf-8-sig", errors="replace"), "text/csv", "comparisons.csv")


def _chosen(visit: Visit) -> tuple[str, Chosen]:
    rater = counted_by(visit.query.rater or visit.question.raters[0])
    asked = {field.name: getattr(visit.query, field.name) for field in fields(Conditions)}
    asked["rater"] = rater
    return rater, choose(visit.index, visit.snapshot.search, Conditions(**asked))


def _opened(visit: Visit, rows: Chosen) -> tuple[int | None, Place | None]:
    """The one that the address names, or else the first. One that is not among the rows has no position."""
    query, catalog = visit.query, visit.catalog
    if not (query.at and query.a and query.b):
        return (0, _place(visit, rows, 0)) if len(rows) else (None, None)
    if query.at not in catalog.row_of:
        raise NotFound(f'The study has no item "{query.at}".')
    place = Place(query.at, query.a, query.b)
    matches = np.flatnonzero(rows.key == visit.index.key_for(*place))
    return int(matches[0]) if len(matches) else None, place


def _place(visit: Visit, rows: Chosen, row: int) -> Place:
    critics = visit.index.critics
    item_id = visit.index.item_ids[item_of(rows.key[row])]
    return Place(item_id, critics[rows.critic[row]], critics[rows.opponent[row]])


def _link(visit: Visit, place: Place) -> str:
    return visit.query.link(at=place.item_id, a=place.critic, b=place.opponent)


def _listed(visit: Visit, rater: str, rows: Chosen) -> list[dict[str, Any]]:
    places = [_place(visit, rows, row) for row in range(len(rows))]
    asked = questions(visit.catalog, [place.item_id for place in places])
    flipped, disputed = visit.index.flipped(rater, rows.key), visit.index.disputed(rater, rows.key)
    return [
        {
            "place": place,
            "link": _link(visit, place),
            "question": asked.get(place.item_id),
            "result": RESULTS.get(rows.label[row]),
            "flipped": flipped[row],
            "disputed": disputed[row],
        }
        for row, place in enumerate(places)
    ]
