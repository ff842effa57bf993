"""Known errors found, against published figures and sums done by hand."""

import json

import numpy as np
import pandas as pd
import pytest

import arena
from arena._analysis.claims.requirement import check_requirement
from arena._analysis.options import Options
from arena._analysis.tables import Tables
from arena._report.findings import findings
from tests.analysis.errors.studies import read
from tests.analysis.rows import row, shuffled, warned
from tests.observed import observed


@pytest.fixture(scope="module")
def code_review(shared_data):
    return arena.analyze(shared_data / "code_review")


def tables(options=None, **rows):
    return Tables(observed(**rows), Options(**(options or {})))


@pytest.mark.parametrize(
    ("reader", "critic", "found", "false_points", "f1"),
    [
        ("claude-opus-4-5-20251101", "augment", 86, 97, 0.538),
        ("claude-opus-4-5-20251101", "bugbot", 60, 70, 0.449),
        ("claude-opus-4-5-20251101", "graphite", 12, 4, 0.157),
        ("gpt-5.2", "augment", 81, 136, 0.458),
    ],
)
def test_code_review_gives_its_published_figures(code_review, reader, critic, found, false_points, f1):
    shown = row(code_review.errors_found, reader=reader, critic=critic)
    assert (shown.known, shown.found, shown.false_points) == (137, found, false_points)
    assert shown.low < shown.f1 == pytest.approx(f1, abs=0.0006)


def test_the_finding_and_the_gate_agree_on_whom_the_leader_beats(code_review):
    said = " ".join(code_review.findings)
    beaten, unbeaten = said.partition("shown to beat ")[2].partition(".")[0].split(", but not ")
    for rival in set(code_review.errors_found.critic) - {"augment"}:
        assert (rival in beaten) == code_review.require(f"augment>{rival}").met != (rival in unbeaten)
    assert "graphite" in beaten and "bugbot" in unbeaten and "clearly" not in said
    assert "gpt-5.2 agrees on the leader, but not on the whole order" in said
    assert code_review.require("augment>graphite").difference == pytest.approx(0.458 - 0.155, abs=0.002)


def test_by_severity_counts_each_error_once_and_no_false_points(shared_data):
    found = arena.analyze(shared_data / "code_review", by="severity", only_critics=["augment", "kg"])
    own = found.errors_found.query("critic == 'augment' and reader == 'gpt-5.2'")
    assert (own.known.sum(), own.found.sum(), len(own)) == (137, 81, 4) and own.f1.isna().all()
    assert "a recall of" in found.require("augment>kg").groups["High"].sentence
    assert found.figure("errors-found").axes and "severity" in found.render()


def test_agent_steps_gives_its_published_figures(shared_data):
    table = arena.analyze(shared_data / "agent_steps").errors_found
    for critic, found, cleared, step_f1 in (
        ("Kimi-K2.5", 45, 123, 0.5717),
        ("Qwen3-4B-Thinking", 12, 128, 0.2039),
    ):
        shown = row(table, critic=critic)
        assert (shown.known, shown.found, shown.right, shown.cleared) == (104, found, 146, cleared)
        assert shown.step_f1 == pytest.approx(step_f1, abs=0.0001)
    assert row(table, critic="Llama-3.2-3B-Instruct").failed == 4


def test_a_critic_that_always_blames_another_step_finds_nothing_and_the_headline_says_so(
    shared_data, tmp_path
):
    solutions = shared_data / "peers" / "bigbench_mistake.jsonl"
    study = arena.Study.create(tmp_path)
    study.import_files(solutions)
    items = study.items
    wrong = items.error_step.notna()
    steps = items.steps.map(lambda steps: len(json.loads(steps) if isinstance(steps, str) else steps))
    blamed = (items.error_step % steps + 1).where(wrong)
    said = pd.DataFrame(
        {
            "item_id": items.item_id,
            "critic": "blamer",
            "finds_error": wrong,
            "found_step": blamed.astype("Int64"),
        }
    )
    found = arena.analyze(solutions, said)
    assert (found.errors_found.recall[0], found.detection.recall[0]) == (0, 1)
    assert found.findings[0] == "blamer finds none of the 238 known errors: a recall of 0%."
    assert "calls 100% of wrong answers wrong, but finds 0% of the real errors" in found.findings[1]


ERRORS = [{"item_id": "1", "error_id": name, "error": name} for name in "pq"]


def points(*rows, reader="r"):
    return [
        {
            "item_id": item,
            "critic": critic,
            "point": point,
            "error_id": error,
            "reader": reader,
            "entry": entry,
        }
        for entry, (item, critic, point, error) in enumerate(rows)
    ]


def test_an_error_counts_once_a_right_answer_is_cleared_and_a_failure_is_not_nothing_found():
    items = [{"item_id": "right", "answer_correct": 1}, {"item_id": "unlisted", "answer_correct": 0}]
    made = points(
        *[("1", "x", text, error) for text, error in (("a", "p"), ("b", "p"), ("b", "q"), ("c", None))],
        ("right", "x", None, None),
        ("unlisted", "x", "d", None),
        ("right", "y", "e", None),
    )
    made.append({"item_id": "1", "critic": "y", "reader": "r", "entry": 0, "status": "unreadable"})
    found = tables(items=items, errors=ERRORS, points=made)
    x, y = (row(found.get("errors_found"), critic=name) for name in "xy")
    assert (x.known, x.found, x.false_points, x.right, x.cleared) == (2, 2, 1, 1, 1)
    assert (x.precision, x.f1) == pytest.approx((2 / 3, 0.8))
    assert (y.known, y.failed, y.right, y.cleared) == (0, 1, 1, 0) and np.isnan(y.recall)
    assert warned(found.evidence, "leaves out 1 wrong answer with no known error")


def test_truth_prefers_the_critique_that_found_the_real_error_and_judges_are_checked_on_it():
    said = [
        {"item_id": str(n), "critic": c, "reader": "imported", "finds_error": 1, "found_step": step}
        for n in range(60)
        for c, step in (("sharp", 2), ("vague", 1))
    ]
    items = [{"item_id": str(n), "answer_correct": 0, "error_step": 2} for n in range(60)]
    found = tables(items=items, judgements=said, verdicts=shuffled("vague", "sharp", 50, 10))
    assert row(found.get("agreement"), rater="judge", other="truth").accuracy == pytest.approx(10 / 60)
    assert findings(found)[0].startswith("At finding the known errors, sharp is clearly the best of 2")
    assert check_requirement(found.evidence, "sharp>vague").met
    assert check_requirement(found.evidence, "vague>sharp").status == "contested"


def test_readers_who_disagree_contest_the_claim():
    first = read(np.random.default_rng(0), 80, {"x": (0.8, 1), "y": (0.3, 1)})
    swapped = first["points"].assign(reader="s", critic=first["points"].critic.map({"x": "y", "y": "x"}))
    assert check_requirement(tables(**first).evidence, "x>y").met
    found = tables(errors=first["errors"], points=pd.concat([first["points"], swapped]))
    assert check_requirement(found.evidence, "x>y").status == "contested"
    assert "s disagrees on the order, and puts y first" in " ".join(findings(found))


def test_a_lead_that_rests_on_failed_readings_is_contested():
    study = read(np.random.default_rng(0), 200, {"x": (0.5, 0), "y": (0.5, 0)}, most_errors=1)
    made = study["points"]
    missed = (made.critic == "x") & made.point.isna()
    found = tables(errors=study["errors"], points=made.assign(status=np.where(missed, "error", "ok")))
    assert check_requirement(found.evidence, "x>y").status == "contested"


def test_planted_and_natural_errors_are_reported_apart():
    items = [
        {"item_id": "0", "answer_correct": 1},
        {"item_id": "twin", "answer_correct": 0, "planted_from": "0"},
    ]
    errors = [*ERRORS, {"item_id": "twin", "error_id": "planted", "error": "e"}]
    made = points(("0", "x", None, None), ("twin", "x", "a", "planted"), ("1", "x", "b", None))
    found = tables(items=items, errors=errors, points=made)
    shown = found.get("errors_found")[["origin", "known", "found", "cleared"]]
    assert shown.to_numpy().tolist() == [["natural", 2, 0, 1], ["planted", 1, 1, 1]]
    assert (
        "none of the 2 known errors" in findings(found)[0] and "1 of 1 planted errors" in findings(found)[1]
    )


def test_copies_of_an_item_do_not_narrow_the_interval():
    study = read(np.random.default_rng(0), 40, {"x": (0.5, 1)})
    copies = {
        name: pd.concat([rows.assign(item_id=rows.item_id + f"/{n}") for n in range(5)])
        for name, rows in study.items()
    }
    ids = copies["errors"].item_id.unique()
    items = pd.DataFrame({"item_id": ids, "cluster_id": [name.partition("/")[0] for name in ids]})
    alone, copied = (
        found.get("errors_found").iloc[0] for found in (tables(**study), tables(items=items, **copies))
    )
    assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high))


def two_errors_each(finds, false_points=None, empty=True):
    """`finds` has, by critic, how many of each item's two errors it finds."""
    errors = [
        {"item_id": item, "error_id": name, "error": "Wrong", "severity": name}
        for item in range(60)
        for name in ("high", "low")
    ]
    points = []
    for critic, counts in finds.items():
        for item, count in enumerate(counts):
            made = [(name, name) for name in ("high", "low")[:count]]
            made += [(f"Remark {n}", None) for n in range((false_points or {}).get(critic, 0))]
            points += [(item, critic, *point) for point in made or [(None, None)] * empty]
    return pd.DataFrame(errors), pd.DataFrame(points, columns=["item_id", "critic", "point", "error_id"])


def test_recall_in_every_severity_does_not_excuse_false_points():
    report = arena.analyze(*two_errors_each({"x": [2] * 60, "y": [2, 2, 0] * 20}, {"x": 8}), by="severity")
    required = report.require("x>y")
    assert all(required.groups.values()) and len(required.groups) == 2 and not required.met


def test_a_critic_with_easier_items_is_not_said_to_lead():
    report = arena.analyze(*two_errors_each({"x": [1] * 20, "y": [2] * 20 + [0] * 40}))
    assert "on those that they share it loses to y" in report.findings[0]


def test_a_file_with_no_rows_for_silent_critiques_crowns_nobody():
    finds = {"x": [2] * 20 + [0] * 40, "y": [1] * 60}
    required = arena.analyze(*two_errors_each(finds, empty=False)).require("x>y")
    assert required.status == "contested" and "x has no row on 40 items" in required.doubts[0]


def test_a_plan_goes_by_f1_where_the_gate_does(code_review):
    far, near = (arena.plan(code_review, f"augment>{rival}").iloc[0] for rival in ("graphite", "bugbot"))
    assert far.assumes.startswith("pilot: F1 +") and far["items"] < 100 < near["items"]
