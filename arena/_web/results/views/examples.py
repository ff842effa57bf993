"""The examples behind counts that are not of comparisons: errors, points and wrong grades."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena._analysis.browse.errors import Finding
from arena._analysis.browse.items import details, questions
from arena._analysis.scores.classification import misses
from arena._core.records import PANEL
from arena._report.formats.data import records
from arena._web.results.messages import Answer
from arena._web.results.query import NotFound
from arena._web.results.visit import Visit

_PER_PAGE = 25
#: The noun of each list, and its plural.
_FINDINGS: dict[Finding, tuple[str, str]] = {
    "found": ("known error found", "known errors found"),
    "missed": ("known error missed", "known errors missed"),
    "false": ("false point", "false points"),
    "cleared": ("right answer cleared", "right answers cleared"),
    "accused": ("right answer accused", "right answers accused"),
    "failed": ("failed reading", "failed readings"),
}
#: By people's label.
MISSES = {
    "pass": ("pass that it did not pass", "passes that it did not pass"),
    "fail": ("failure that it did not fail", "failures that it did not fail"),
}


def show_errors(visit: Visit) -> Answer:
    query, findings = visit.query, visit.snapshot.findings
    if not findings.readers or not visit.catalog.critics:
        raise NotFound("No critique has been read for known errors.")
    about = (query.critic or visit.catalog.critics[0], visit.reader or "", query.origin)
    finding, counts = query.finding or "found", findings.counts(*about)
    tabs = [
        (query.link(finding=name, page=None), counts.get(name, 0), nouns, name == finding)
        for name, nouns in _FINDINGS.items()
        if name in counts or name == finding
    ]
    rows = findings.of_critic(*about, finding)
    return _page(visit, "errors", rows, critic=about[0], tabs=tabs, nouns=_FINDINGS[finding])


def show_misses(visit: Visit) -> Answer:
    """Where a yes-or-no rater's grade is not the one that most people gave."""
    query = visit.query
    target, label = query.target or "critique", query.label or "fail"
    found = records(misses(visit.tables.evidence, query.rater or "", target))
    found.sort(key=lambda row: visit.catalog.row_of[row["item_id"]])
    by_label = {name: [row for row in found if row["label"] == (name == "pass")] for name in MISSES}
    tabs = [
        (query.link(label=name, page=None), len(by_label[name]), nouns, name == label)
        for name, nouns in MISSES.items()
    ]

    def with_details(row: Mapping[str, Any]) -> dict[str, Any]:
        known = details(visit.catalog, row["item_id"], [row["critic"]] * 2)
        scores = known.scores if target == "critique" else known.answer_scores
        said = [
            each
            for each in scores
            if each.get("criterion", visit.index.criterion) == visit.index.criterion
            and each.get("answerer", row["critic"]) == row["critic"]
            and (each["kind"] == "human" or query.rater in (each["rater"], PANEL))
        ]
        return {**row, "details": known, "scores": said}

    return _page(
        visit, "misses", by_label[label], with_details, target=target, tabs=tabs, nouns=MISSES[label]
    )


def _page(
    visit: Visit,
    template: str,
    rows: Sequence[Mapping[str, Any]],
    complete: Callable[[Mapping[str, Any]], dict[str, Any]] = dict,
    **values: Any,
) -> Answer:
    query = visit.query
    page = min(query.page or 1, max(len(rows) - 1, 0) // _PER_PAGE + 1)
    shown = [complete(row) for row in rows[(page - 1) * _PER_PAGE : page * _PER_PAGE]]
    return visit.page(
        template,
        rows=shown,
        total=len(rows),
        questions=questions(visit.catalog, [row["item_id"] for row in shown]),
        previous=page > 1 and query.link(page=page - 1),
        next=page * _PER_PAGE < len(rows) and query.link(page=page + 1),
        **values,
    )
