"""The judges' scorecard, from which each bias and disagreement leads to its examples."""

from typing import Any

from arena._analysis.browse.chosen import Conditions, Mark, choose
from arena._analysis.browse.items import questions, trials
from arena._analysis.data_warnings import position_biases
from arena._analysis.table_list import SPECS_BY_TOPIC
from arena._core.records import CALIBRATED, HUMANS, TRUTH
from arena._report.arrange import grids
from arena._report.findings.scores import scores_findings
from arena._report.formats.data import records
from arena._report.formats.page_parts import drawn, standouts
from arena._report.grid import Grid
from arena._web.results.messages import Answer
from arena._web.results.views.examples import MISSES
from arena._web.results.visit import Visit

#: Each kind of example: its words, its marks, and the rater against whom it is counted.
_EXAMPLES: list[tuple[str, tuple[Mark, ...], str | None]] = [
    ("disagree with people", ("disagree",), HUMANS),
    ("miss the critique that is right", ("other-decided", "disagree"), TRUTH),
    ("changed with the order", ("flipped",), None),
    ("went to the first shown, in both orders", ("flipped", "first"), None),
    ("went to the second shown, in both orders", ("flipped", "second"), None),
    ("have a failed verdict", ("failed",), None),
]
#: The scorecard opens the page, and the people are on the live page.
_SHOWN_OTHERWISE = ("scorecard", "annotators")
_TWINS_PER_PAGE = 10
#: The column of `classification` that counts the misses of each label.
_MISSED = {"fail": "false_positives", "pass": "false_negatives"}


def show(visit: Visit) -> Answer:
    tables = visit.tables
    conclusions = records(tables.get("conclusions"))
    biases = records(tables.get("bias"))
    agreed = {row["rater"]: row for row in records(tables.get("agreement")) if row["other"] == HUMANS}
    by_position = position_biases(tables.evidence)
    judges = [
        {
            **row,
            "sentences": [each["sentence"] for each in conclusions if each["rater"] == row["rater"]],
            "with_people": agreed.get(row["rater"]),
            "probes": [each for each in biases if each["rater"] == row["rater"] and each["n"]],
            "goes_by_position": row["rater"] in by_position,
            "examples": _examples(visit, row["rater"]),
        }
        for row in records(tables.get("scorecard"))
    ]
    graders = [
        row
        | {
            "misses": [
                (visit.links().misses(row, label), row[column], MISSES[label])
                for label, column in _MISSED.items()
            ]
        }
        for row in records(tables.get("classification").sort_values("informedness", ascending=False))
    ]
    names = [s.name for s in SPECS_BY_TOPIC if s.section == "judges" and s.name not in _SHOWN_OTHERWISE]
    return visit.page(
        "judges",
        judges=judges,
        graders=graders,
        grade_findings=scores_findings(tables) if graders else [],
        grade_grids=_grade_grids(visit) if graders else [],
        scorecard=grids(tables, "scorecard")[0],
        other_sentences=[row["sentence"] for row in conclusions if row["rater"] not in visit.index.judges],
        standouts=standouts(tables),
        charts=drawn(tables, ["judges-and-people", "shared-errors"]),
        grids=[grid for name in names for grid in grids(tables, name, brief=True) if grid.cells],
        links=visit.links(),
    )


def show_twins(visit: Visit) -> Answer:
    """What a judge was shown in one probe of its audit."""
    query = visit.query
    found = trials(visit.catalog, query.rater or "", query.probe or "")
    page = query.page or 1
    shown = found[(page - 1) * _TWINS_PER_PAGE : page * _TWINS_PER_PAGE]
    return visit.page(
        "twins",
        trials=shown,
        questions=questions(visit.catalog, [trial["item_id"] for trial in shown]),
        total=len(found),
        previous=page > 1 and query.link(page=page - 1),
        next=page * _TWINS_PER_PAGE < len(found) and query.link(page=page + 1),
    )


def _grade_grids(visit: Visit) -> list[Grid]:
    corrected = [grid for grid in grids(visit.tables, "scores") if grid.rater == CALIBRATED]
    return [grid for grid in (*corrected, *grids(visit.tables, "classification")) if grid.cells]


def _examples(visit: Visit, rater: str) -> list[dict[str, Any]]:
    found = []
    for words, marks, other in _EXAMPLES:
        count = len(
            choose(visit.index, visit.snapshot.search, Conditions(rater=rater, only=marks, other=other))
        )
        if count:
            link = visit.links(rater).comparisons(only=marks, other=other)
            found.append({"count": count, "words": words, "link": link})
    return found
