"""A judge's passes and fails, corrected by people's labels."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import arena
from arena._analysis.correctness.detection import detection
from arena._analysis.scores.classification import misses
from arena._cli.main import main
from tests.analysis.rows import row, warned
from tests.observed import evidence


def world(rates, size=1500, right=0.85, seed=0, shared=True, favoured=None):
    """Each system's texts, with the `truth` and the judge's `score`."""
    rng, parts = np.random.default_rng(seed), []
    for name, rate in rates.items():
        truth = rng.random(size) < rate
        score = (truth == (rng.random(size) < right)) | ((name == favoured) & (rng.random(size) < 0.6))
        ids = [f"{'i' if shared else name}{n}" for n in range(size)]
        parts.append(pd.DataFrame({"item_id": ids, "critic": name, "truth": truth * 1, "score": score * 1}))
    return pd.concat(parts, ignore_index=True)


def analyzed(texts, labelled, rater="ann", **options):
    """`labelled` is a number of random labels, or the labelled rows."""
    labelled = texts.sample(labelled, random_state=1) if isinstance(labelled, int) else labelled
    people = labelled.assign(score=labelled.truth, rater=rater, rater_kind="human")
    rows = pd.concat([texts.assign(rater="j", rater_kind="judge"), people])
    return arena.analyze(rows.drop(columns="truth"), **options)


def calibrated(report, critic="x"):
    return row(report.scores, rater="calibrated", critic=critic)


def said(report):
    return " ".join(report.findings)


def test_the_public_grades_give_their_known_rates(shared_data):
    report = arena.analyze(shared_data / "pass_fail")
    judge = row(report.classification, rater="gpt-4-0125-preview")
    assert (judge.true_positive_rate, judge.true_negative_rate) == pytest.approx((219 / 251, 357 / 649))
    assert calibrated(report, "gpt-4-0613").mean == pytest.approx(158 / 420)
    assert "gpt-4-0613 is clearly the best" in said(report)
    assert report.require("gpt-4-0613>Llama-2-70b-chat-hf")


def test_a_column_that_came_with_the_labels_does_not_make_them_unlike_the_rest(shared_data):
    people, judges = (pd.read_csv(shared_data / "pass_fail" / name) for name in ("humans.csv", "judges.csv"))
    found = calibrated(arena.analyze(judges, people.sample(200, random_state=0)), "gpt-4-0613")
    assert found.low < 158 / 420 < found.high


def test_a_judges_favourite_does_not_win():
    texts = world({"new": 0.4, "old": 0.55}, favoured="new")
    report = analyzed(texts, 600)
    for name, rate in (("new", 0.4), ("old", 0.55)):
        ours, own = calibrated(report, name), row(report.scores, rater="humans", critic=name)
        assert ours.low < rate < ours.high
        assert ours.high - ours.low < own.high - own.low
        assert ours.raw_mean == pytest.approx(texts.score[texts.critic == name].mean())
    assert report.require("j:new>old")
    assert report.require("old>new")
    assert not report.require("new>old")
    assert "old is clearly the best" in said(report)
    assert '"ann" alone' in report.findings[0]
    assert "Scores: calibrated" in str(report)
    assert list(arena.plan(report, "old>new").rater) == ["calibrated"] * 2


def test_the_rates_and_kappa_use_every_label():
    texts = world({"x": 0.6, "y": 0.5}, size=500, shared=False)
    labelled = texts.sample(200, random_state=1)
    report = analyzed(texts, labelled)
    found, passes = row(report.classification, rater="j"), labelled[labelled.truth == 1]
    assert found.n == 200
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(labelled.truth, labelled.score))
    wilson = stats.binomtest(int(passes.score.sum()), len(passes)).proportion_ci(method="wilson")
    assert (found.true_positive_rate_low, found.true_positive_rate_high) == pytest.approx(tuple(wilson))
    assert len(misses(report._tables.evidence, "j", "critique")) == (labelled.truth != labelled.score).sum()
    assert "On 200 labels" in said(report)


def test_graded_scores_are_corrected_on_peoples_scale():
    rng, texts = np.random.default_rng(0), world({"x": 0.5, "y": 0.5})
    texts["truth"] = rng.integers(1, 5, len(texts)) + (texts.critic == "x")
    texts["score"] = 20 * texts.truth + rng.normal(0, 10, len(texts)) + 40 * (texts.critic == "y")
    report = analyzed(texts, 120)
    ours, own = calibrated(report), row(report.scores, rater="humans", critic="x")
    assert ours.low < 3.5 < ours.high
    assert ours.high - ours.low < 0.6 * (own.high - own.low)
    assert report.require("x>y").difference == pytest.approx(1, abs=0.3)


def test_shared_items_are_paired():
    old = world({"old": 0.5}, size=300)
    new = old.assign(critic="new", truth=np.where(old.index < 30, 1, old.truth))
    texts = pd.concat([old, new], ignore_index=True)
    apart = texts.assign(item_id=texts.item_id + texts.critic)
    assert analyzed(texts, texts).require("new>old")
    assert analyzed(apart, apart).require("new>old").status == "unsettled"


@pytest.mark.parametrize(
    ("choose", "words"),
    [
        (lambda texts: texts[texts.score == 0].head(100), "next to no labels"),
        (lambda texts: texts[texts.truth == 0].head(100), "chosen by people's own answer"),
        (lambda texts: texts.groupby("truth").head(50), "half passes and half fails"),
    ],
)
def test_labels_that_cannot_stand_for_the_rest_give_no_corrected_rate(choose, words):
    texts = world({"x": 0.85})
    report = analyzed(texts, choose(texts))
    assert "calibrated" not in set(report.scores.rater)
    assert words in report.findings[0]


def test_fifty_of_each_of_the_judges_grades_are_weighted():
    texts = world({"x": 0.85}, right=0.9)
    report = analyzed(texts, texts.groupby("score").head(50))
    assert calibrated(report).mean == pytest.approx(0.85, abs=0.05)
    assert row(report.classification, rater="j").true_positive_rate == pytest.approx(0.9, abs=0.04)


def test_labels_that_may_have_been_chosen_by_their_answer_widen_the_interval():
    texts = world({"x": 0.85}, size=4000, right=0.75)
    report = analyzed(
        texts, pd.concat([texts[texts.truth == 1].head(110), texts[texts.truth == 0].head(290)])
    )
    assert calibrated(report).low < 0.85 < calibrated(report).high
    assert "chosen by people's own answer" in said(report)


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (world({"x": 1.0}), "Every label is a pass"),
        (world({"x": 0.7}, right=0.5), "better than chance"),
        (world({"x": 0.7}, right=0.1), "better than chance"),
    ],
)
def test_labels_that_cannot_check_the_judge_stand_alone(texts, words):
    report = analyzed(texts, 100)
    assert calibrated(report)[2:5] == row(report.scores, rater="humans")[2:5]
    assert words in said(report)


def test_labels_of_other_items_correct_nothing():
    texts = world({"x": 0.7}, size=200)
    report = analyzed(texts, texts.assign(item_id="other" + texts.item_id))
    assert "calibrated" not in set(report.scores.rater)
    assert "nothing is corrected" in said(report)


@pytest.mark.parametrize(("later", "drifts"), [(0.92, False), (0.75, True)])
def test_drift_is_a_change_in_the_errors_and_not_in_the_pass_rate(later, drifts):
    first = world({"x": 0.4}, size=600, right=0.92).assign(month="01")
    second = world({"x": 0.8}, size=600, right=later, seed=1, shared=False).assign(month="02")
    report = analyzed(pd.concat([first, second], ignore_index=True), 400, by="month")
    assert list(report.classification.p_value < 0.05) == [drifts] * 2
    assert ("j drifts" in said(report)) == drifts


def test_a_lead_on_easier_items_is_contested():
    texts = world({"new": 0.8, "old": 0.5}, size=300, shared=False)
    report = analyzed(texts.assign(category=np.where(texts.critic == "new", "easy", "hard")), 300)
    assert "differ in category" in report.require("new>old").doubts[0]
    assert "clearly" not in said(report)


def test_a_lead_that_rests_on_failed_scores_is_contested():
    texts = world({"new": 0.5, "old": 0.5}, size=400, right=1).drop(columns="truth")
    texts.loc[(texts.critic == "new") & (texts.score == 0) & (texts.index % 3 > 0), "score"] = None
    report = arena.analyze(texts.assign(rater="j", rater_kind="judge"))
    assert "failed" in report.require("new>old").doubts[0]


def test_one_persons_taste_is_no_clear_lead():
    texts = world({"new": 0.5, "old": 0.5}, size=600)
    labelled = texts.sample(800, random_state=1)
    who = np.where(np.arange(800) % 2, "ann", "bo")
    labelled["truth"] = np.where(who == "ann", labelled.critic == "new", labelled.truth)
    assert not analyzed(texts, labelled, who).require("new>old")
    assert analyzed(texts, labelled, who, crowd="fixed").require("new>old")


def test_copies_of_an_item_and_repeated_looks_widen_the_interval():
    texts = world({"x": 0.6}, size=200)
    labelled = texts.sample(80, random_state=1)
    copies = pd.concat([texts.assign(cluster_id=texts.item_id, item_id=texts.item_id + c) for c in "abcd"])
    once = calibrated(analyzed(texts, labelled))
    copied = calibrated(analyzed(copies, copies[copies.cluster_id.isin(labelled.item_id)]))
    anytime = calibrated(analyzed(texts, labelled, anytime=True))
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.1)
    assert anytime.high - anytime.low > 1.3 * (once.high - once.low)


def misread(size=1200):
    """A critic with an informedness of 0.70, read by a reader that is 90% right."""
    rng = np.random.default_rng(0)
    wrong = rng.random(size) < 0.5
    says = wrong == (rng.random(size) < 0.85)
    items = pd.DataFrame({"item_id": range(size), "answer_correct": ~wrong})
    texts = pd.DataFrame({"item_id": range(size), "critic": "x"})
    read = texts.assign(finds_error=says == (rng.random(size) < 0.9), reader="mini")
    return items, read, texts.assign(finds_error=says, rater="ann", rater_kind="human")


def test_peoples_labels_correct_a_reader():
    items, read, labels = misread()
    alone, helped = arena.analyze(items, read), arena.analyze(items, read, labels.head(400))
    assert 'the reader "mini" reads' in said(alone)
    found = row(helped.detection, critic="x")
    true = arena.analyze(items, labels).detection.informedness[0]
    assert alone.detection.high[0] < true
    assert found.low < true < found.high
    assert (found.raw_informedness, found.caught) == (
        alone.detection.informedness[0],
        alone.detection.caught[0],
    )
    assert "labels on 400 critiques correct the reader mini" in said(helped)


def test_too_few_labels_leave_the_reader_uncorrected_and_say_so():
    items, read, labels = misread(200)
    report = arena.analyze(items, read, labels.head(4))
    assert not report.detection.corrected[0]
    assert warned(report, "not corrected for x")


def test_people_judge_the_critiques_that_no_reader_did():
    items, _, labels = misread(200)
    found = row(arena.analyze(items, labels).detection, critic="x")
    assert (found.reader, found.caught) == ("humans", (labels.finds_error & ~items.answer_correct).sum())


def test_planted_and_natural_errors_are_reported_apart():
    ids = [f"{kind}{n}" for kind in "rnp" for n in range(20)]
    items = pd.DataFrame({"item_id": ids, "answer_correct": [name[0] == "r" for name in ids]})
    items["planted_from"] = [f"r{name[1:]}" if name[0] == "p" else None for name in ids]
    read = pd.DataFrame({"item_id": ids, "critic": "x", "finds_error": [n > 34 for n in range(60)]})
    table = detection(evidence(items=items, judgements=read.assign(reader="mini")))
    assert table[["origin", "caught", "wrong", "right"]].to_numpy().tolist() == [
        ["natural", 5, 20, 20],
        ["planted", 20, 20, 20],
    ]


def test_a_lead_that_only_the_reader_sees_is_contested():
    rng, ids = np.random.default_rng(0), np.arange(600)
    items = pd.DataFrame({"item_id": ids, "answer_correct": ids % 2 == 0})
    read, labels = [], []
    for critic, right, read_right in (("blunt", 0.8, 1), ("polite", 0.92, 0.7)):
        says = (ids % 2 == 1) == (rng.random(600) < right)
        texts = pd.DataFrame({"item_id": ids, "critic": critic})
        read.append(texts.assign(finds_error=says == (rng.random(600) < read_right), reader="mini"))
        labels.append(texts.assign(finds_error=says, rater="ann", rater_kind="human").head(200))
    assert arena.analyze(items, pd.concat(read)).require("blunt>polite")
    report = arena.analyze(items, pd.concat(read), pd.concat(labels))
    assert "labels correct the reader" in report.require("blunt>polite").doubts[0]
    assert "clearly" not in said(report)


def test_the_guides_commands_run_on_its_sheet(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[3] / "docs" / "guides" / "pass-fail.md").read_text(encoding="utf-8")
    texts = world({"new": 0.7, "old": 0.5}, size=400)
    words = np.array(["fail", "pass"])
    sheet = texts.assign(
        month=np.where(texts.index % 2, "2026-01", "2026-02"),
        judge=words[texts.score],
        human=np.where(texts.index % 3, "", words[texts.truth]),
    )
    sheet[guide.split("```csv\n")[1].split()[0].split(",")].to_csv(tmp_path / "grades.csv", index=False)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"(?m)^arena (.*)", guide)
    assert [main(shlex.split(command, comments=True)) for command in commands] == [0] * 4


def test_a_stray_verdict_leaves_the_lead_with_the_corrected_rates():
    texts = world({"x": 0.4, "y": 0.6}, favoured="x")
    people = texts.sample(300, random_state=1).assign(score=lambda rows: rows.truth)
    stray = pd.DataFrame([{"item_id": "i0", "critic_a": "x", "critic_b": "y", "winner": "a"}])
    report = arena.analyze(texts.drop(columns="truth"), stray, human=people.drop(columns="truth"))
    assert report.require("y>x").met and "y is clearly the best" in said(report)


def test_the_gate_uses_the_labels_of_one_system_against_its_judge():
    texts = world({"x": 0.5, "y": 0.5}, favoured="x")
    required = analyzed(texts, texts[texts.critic == "x"].sample(200, random_state=1)).require("x>y")
    assert required.status == "contested" and "people's labels put x at" in required.doubts[0]


@pytest.mark.parametrize(("items", "status"), [(2, "unsettled"), (4, "unsettled"), (7, "supported")])
def test_a_handful_of_passes_settles_nothing(items, status):
    texts = world({"x": 1, "y": 0}, size=items, right=1).drop(columns="truth")
    assert arena.analyze(texts).require("x>y").status == status


def test_errors_that_come_in_clusters_are_no_drift():
    cluster, drifts = np.arange(400) // 20, 0
    for seed in range(100, 110):
        rng = np.random.default_rng(seed)
        truth, errs = rng.random(400) < 0.5, (rng.random(20) < 0.25)[cluster]
        sheet = {"item_id": range(400), "critic": "x", "cluster_id": cluster, "month": cluster // 10}
        sheet = pd.DataFrame(sheet | {"judge": (truth ^ errs) * 1, "human": truth * 1})
        drifts += arena.analyze(sheet, by="month").classification.p_value.min() < 0.05
    assert drifts <= 1
