"""The report's sentences and grids say no more than its tables."""

import pytest

from arena._analysis.claims.requirement import check_requirement
from arena._analysis.options import Options
from arena._analysis.tables import Tables
from arena._report.arrange import grids
from arena._report.findings import findings
from arena._report.formats.render import render
from tests.analysis.rows import shuffled
from tests.observed import observed

PERSON = {"rater": "p", "rater_kind": "human"}


def opening(verdicts):
    return " ".join(findings(Tables(observed(verdicts=verdicts), Options())))


def test_one_vote_on_two_critics_does_not_speak_for_all_of_them():
    judged = [
        verdict
        for rater in ("j", "k")
        for pair in ("xy", "xz", "yz")
        for verdict in shuffled(*pair, 50, 10, rater=rater)
    ]
    said = opening(judged + shuffled("y", "z", 1, **PERSON))
    assert "y has the top rating of 2 critics, but z could also be first. That ranking leaves out x." in said
    assert "The judge j ranks x first of 3 critics" in said
    assert "Not all raters agree" not in said and "none is shown to follow them" in said


def test_an_unsettled_lead_is_given_no_win_rate():
    assert "%" not in opening(shuffled("x", "y", 1))
    assert "clearly the best of 2 critics, with a fitted win rate of 75.0%" in opening(
        shuffled("x", "y", 300, 100)
    )


def test_a_rater_with_no_favourite_neither_agrees_nor_differs():
    def judged(*records):
        return opening(
            [
                v
                for name, wins in zip("ijk", records, strict=True)
                for v in shuffled("x", "y", *wins, rater=name)
            ]
        )

    assert "The same critic is on top by i and j." in judged((9, 1), (8, 2), (0, 0, 10))
    assert "Not all raters agree: the rater k puts y first." in judged((9, 1), (8, 2), (4, 6))
    assert "the raters j and k put y first." in judged((30, 0), (4, 6), (4, 6))
    assert "on top" not in judged(*[(0, 0, 10)] * 3)


def test_the_judge_that_passes_the_test_is_named_before_one_that_cannot_take_it():
    people = [v for name in "pqr" for v in shuffled("x", "y", 20, 20, rater=name, rater_kind="human")]
    alone = shuffled("x", "y", 50, 50, start=100, **PERSON)
    judged = shuffled("x", "y", 20, 20, rater="tested") + shuffled("x", "y", 50, 50, start=100, rater="other")
    assert "the evidence is best for tested. tested can stand in" in opening(people + alone + judged)


def test_judges_and_people_who_share_nothing_are_said_to():
    assert "none is checked" in opening(shuffled("x", "y", 5) + shuffled("x", "y", 5, start=5, **PERSON))


def test_style_control_says_which_figures_it_touched():
    texts = [
        {"item_id": str(item), "critic": critic, "critique": "No."} for item in range(9) for critic in "xy"
    ]
    tables = Tables(observed(verdicts=shuffled("x", "y", 6, 3), critiques=texts), Options(style_control=True))
    assert findings(tables)[0].startswith("By judge, at equal style, x")
    assert "at equal length" in grids(tables, "leaderboard")[0].note
    assert "no style control" in grids(tables, "head_to_head")[0].note


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "html"])
def test_the_parts_of_a_score_are_shown_with_it(format):
    score = {"item_id": "1", "critic": "x", "rater": "f1", "rater_kind": "scorer", "score": 0.5}
    tables = Tables(observed(scores=[{**score, "details": '{"parts": {"recall": 0.125}}'}]), Options())
    shown = render(tables, format, table=None, title="")
    assert "Scores: f1/recall" in shown and "0.125" in shown


def test_an_overview_pools_peoples_scores_and_the_table_alone_lists_them():
    scores = [{"item_id": "1", "critic": "x", "score": 4, **PERSON, "rater": name} for name in "pq"]
    tables = Tables(observed(scores=scores), Options())
    assert [grid.title for grid in grids(tables, "scores", brief=True)] == [
        "Scores: humans (all people, pooled)"
    ]
    assert len(grids(tables, "scores")) == 3


def test_a_judge_that_set_a_baseline_against_all_on_some_items_is_said_to():
    """A scorer has rated all three critics, and people only the two old ones."""
    scores = [
        {"item_id": str(item), "critic": critic, "score": (item * step) % 7, **rater}
        for item in range(40)
        for rater in (PERSON, {"rater": "metric", "rater_kind": "scorer"})
        for critic, step in (("x", 2), ("y", 3), ("new", 5))
        if (critic, rater) != ("new", PERSON)
    ]
    tables = Tables(
        observed(scores=scores, verdicts=shuffled("new", "x", 6, 6) + shuffled("new", "y", 6, 6)), Options()
    )
    said = "\n".join(tables.get("notes").note)
    assert "judge has seen only 12 of the 40 rated items" in said and "metric has seen" not in said
    assert "The ranking is indirect for judge: every comparison involves new" in said
    assert "calibrated does not use judge: people voted on none" in said
    assert "calibrated leaves out new" in said and "random sample" not in said
    assert "That ranking leaves out new." in findings(tables)[0]


def test_one_disagreement_is_not_rounded_away():
    assert "on >99% of 200" in opening(shuffled("x", "y", 100, 100) + shuffled("x", "y", 99, 101, **PERSON))


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"score": 0.5}, "the scores of q go up to 0.5"),
        ({"higher_is_better": 0}, "for q lower is better"),
        ({"score": 1}, None),
    ],
)
def test_people_who_score_on_different_scales_are_not_pooled(other, words):
    scores = [{"item_id": str(item), "critic": "x", "score": 6, **PERSON} for item in range(10)]
    tables = Tables(observed(scores=scores + [{**row, "rater": "q", **other} for row in scores]), Options())
    tables.get("scores")
    assert [words in warning for warning in tables.warnings()] == [True] * bool(words)
    assert ("humans" in set(tables.get("scores").rater)) == (not words)


def test_a_likert_judge_that_gives_only_ones_stays_on_its_scale():
    scores = [{"item_id": str(item), "critic": "x", "score": 1} for item in range(5)]
    table = Tables(observed({"judge": {"mode": "likert"}}, scores=scores), Options()).get("scores")
    assert table.low[0] == 1 < table.high[0] < 7


def test_focus_keeps_numbered_categories_in_order():
    items = [{"item_id": str(item), "category": name} for item, name in enumerate(("10", "average", "9"))]
    tables = Tables(observed(verdicts=shuffled("x", "y", 3), items=items), Options(focus="x"))
    assert grids(tables, "focus")[0].headings[1:] == ["9", "10", '"average"', "average", "mean of categories"]


def test_long_notes_wrap_in_the_terminal_and_in_latex():
    critics = [f"llama-with-a-long-name-{n}" for n in range(3)]
    verdicts = [v for critic in critics for v in shuffled(critic, "other", 3, rater="llama")]
    tables = Tables(observed(verdicts=verdicts), Options())
    shown = render(tables, "text", table="bias", title="")
    assert max(map(len, shown.splitlines())) <= 100
    assert all(word in shown for word in tables.get("bias").note[0].split())
    assert r"\parbox[t]{13em}" in render(tables, "latex", table="bias", title="")


@pytest.mark.parametrize(("color", "shown"), [("#2e7d32", "#2e7d32"), ("red; width: 100%", None)])
def test_a_grade_is_shown_with_its_colour_and_no_other_css(color, shown):
    settings = {"judge": {"bands": [{"name": "good", "color": color}]}}
    tables = Tables(observed(settings, scores=[{"item_id": "1", "critic": "x", "score": 4}]), Options())
    (grid,) = grids(tables, "scores")
    assert grid.colors[0][grid.cells[0].index("good")] == shown


def test_a_panel_whose_judges_did_not_all_see_a_critic_does_not_lead():
    old = [v for rater in ("a-imported", "one", "two") for v in shuffled("x", "y", 30, 10, rater=rater)]
    new = [
        v for rater in ("one", "two") for rival in "xy" for v in shuffled("new", rival, 38, 2, rater=rater)
    ]
    tables = Tables(observed(verdicts=old + new), Options())
    assert findings(tables)[0].startswith("By one, new is clearly the best of 3")
    assert check_requirement(tables.evidence, "new>x").rater == "one"
    assert any("panel's judges saw new" in warning for warning in tables.warnings())


def test_panel_none_forms_no_panel_and_says_nothing_of_one():
    verdicts = [v for rater in "ijk" for v in shuffled("x", "y", 30, 10, rater=rater)]
    tables = Tables(observed(verdicts=verdicts), Options(panel="none"))
    assert tables.whole()["panel"].empty and "panel" not in set(tables.get("leaderboard").rater)
    assert "panel" not in " ".join([*findings(tables), *tables.warnings()])


def test_a_panel_that_outvotes_a_judge_is_contested():
    verdicts = shuffled("terse", "wordy", 36, 4, rater="fair")
    verdicts += [v for rater in ("long1", "long2") for v in shuffled("wordy", "terse", 40, rater=rater)]
    twin = {"critic": "terse", "probe": "length"}
    probes = [
        {**twin, "item_id": str(item), "rater": rater, "twin_side": side, "winner": side}
        for item in range(12)
        for rater in ("long1", "long2")
        for side in "ab"
    ]
    tables = Tables(observed(verdicts=verdicts, probes=probes), Options())
    headline = findings(tables)[0]
    assert "but the judge fair prefers terse to it (90.0%)" in headline
    assert "clearly" not in headline
    assert tables.get("panel").adds_least.isna().all()


def test_with_focus_the_headline_is_on_that_critic_by_a_rater_who_saw_it():
    verdicts = (
        shuffled("mine", "weak", 40, 5) + shuffled("mine", "best", 5, 40) + shuffled("mine", "twin", 22, 23)
    )
    tables = Tables(
        observed(verdicts=verdicts + shuffled("best", "weak", 9, 1, **PERSON)), Options(focus="mine")
    )
    assert findings(tables)[0].startswith(
        "By judge, mine beats weak; loses to best; is not told apart from twin."
    )
