from itertools import combinations

import pytest

from arena._analysis.claims.requirement import check_requirement
from arena._analysis.rankings.head_to_head import head_to_head
from arena._core.errors import ArenaError, UsageError
from tests.analysis.rows import row, shuffled
from tests.observed import evidence


def check(claim, verdicts, options=None, **tables):
    return check_requirement(evidence(options, verdicts=verdicts, **tables), claim)


@pytest.mark.parametrize(
    ("wins", "losses", "met"), [(30, 10, True), (12, 0, True), (12, 8, False), (4, 0, False), (10, 30, False)]
)
def test_only_an_interval_above_zero_passes(wins, losses, met):
    assert check("new>old", shuffled("new", "old", wins, losses)).met is met


def test_the_result_gives_the_difference_and_a_sentence_to_quote():
    found = check(" new > old ", shuffled("new", "old", 300, 100))
    assert found
    assert (found.difference, found.low, found.high) == pytest.approx((0.5, 0.410, 0.580), abs=0.001)
    assert str(found).startswith(
        "new>old is supported. By judge, new has a win rate of 75.0% against old in 400 comparisons "
        "(95% interval 70.5% to 79.0%; p < 0.001)."
    )


@pytest.mark.parametrize(("focus", "pairs", "met"), [(None, 45, False), ("c0", 9, True), ("c5", 45, False)])
def test_a_requirement_and_the_table_give_one_answer(focus, pairs, met):
    verdicts = shuffled("c0", "c1", 21, 3)
    for one, other in list(combinations(range(10), 2))[1:]:
        verdicts += shuffled(f"c{one}", f"c{other}", 12, 12)
    found = evidence({"focus": focus}, verdicts=verdicts)
    required = check_requirement(found, "c0>c1")
    assert required.met is met
    assert required.p_value == row(head_to_head(found), critic="c0", opponent="c1").p_value
    assert f"correction for {pairs} pairs" in required.sentence
    assert ("--focus" in required.sentence) is not met


def test_a_claim_by_calibrated_has_its_row_in_the_table():
    votes = shuffled("new", "old", 20, 5, start=130, rater="p", rater_kind="human")
    found = evidence(verdicts=shuffled("new", "old", 150, 50) + votes)
    required = check_requirement(found, "new>old")
    shown = row(head_to_head(found), rater="calibrated", critic="new")
    assert (required.rater, required.p_value, shown.wins) == ("calibrated", shown.p_value, 20)


def test_critics_that_never_met_are_compared_by_their_ratings():
    found = check("a>c", shuffled("a", "b", 40, 10) + shuffled("b", "c", 40, 10))
    assert found.met
    assert found.win_rate == pytest.approx(16 / 17, abs=0.005)
    assert "never met" in found.sentence


def test_a_claim_must_hold_in_each_group():
    items = [{"item_id": str(item), "category": "math" if item < 60 else "code"} for item in range(80)]
    verdicts = shuffled("new", "old", 55, 5) + shuffled("new", "old", 5, 15, start=60)
    assert check("new>old", verdicts, items=items)
    found = check("new>old", verdicts, {"by": "category"}, items=items)
    assert not found
    assert {label: one.met for label, one in found.groups.items()} == {"code": False, "math": True}
    assert found.sentence.startswith('new>old is not supported where category is "code".')


@pytest.mark.parametrize(("wins", "losses", "doubted"), [(0, 0, True), (20, 30, True), (40, 10, False)])
def test_a_judge_that_is_not_shown_to_follow_people_is_doubted(wins, losses, doubted):
    votes = shuffled("old", "new", losses, wins, rater="p", rater_kind="human")
    if not doubted:
        votes = shuffled("new", "old", wins, losses, rater="p", rater_kind="human")
    found = check("judge:new>old", shuffled("new", "old", 40, 10) + votes)
    assert found.met
    assert ("not shown to follow people" in found.sentence) is doubted


def test_every_judge_must_agree_unless_one_is_named():
    verdicts = shuffled("new", "old", 30, 5, rater="keen") + shuffled("new", "old", 18, 17, rater="unsure")
    found = check("new>old", verdicts)
    assert not found.met
    assert "By unsure" in found.sentence
    assert check("keen:new>old", verdicts).met


def test_people_overrule_a_judge_and_a_judge_overrules_a_scorer():
    judged = shuffled("new", "old", 35, 5) + shuffled("new", "old", 5, 35, rater="rouge", rater_kind="scorer")
    assert check("new>old", judged).met
    found = check("new>old", judged + shuffled("new", "old", 10, 30, rater="p", rater_kind="human"))
    assert not found.met
    assert found.rater == "humans"


@pytest.mark.parametrize("claim", ["llama3:8b>a>b", "ollama/j:1:llama3:8b > a>b"])
def test_names_may_hold_the_marks_of_the_claim(claim):
    assert check(claim, shuffled("llama3:8b", "a>b", 30, 5, rater="ollama/j:1")).met


def test_critics_that_nothing_links_do_not_pass():
    found = check("a>d", shuffled("a", "b", 30) + shuffled("c", "d", 30))
    assert not found.met
    assert "No comparisons link" in found.sentence


@pytest.mark.parametrize(
    ("claim", "error", "message"),
    [
        ("new", UsageError, "should read 'new>old'"),
        ("new>", UsageError, "should read 'new>old'"),
        ("new>new", UsageError, "against itself"),
        ("neww>old", ArenaError, 'no critic "neww". Did you mean "new"'),
        ("judg:new>old", ArenaError, '"judg" has no leaderboard. Did you mean "judge"'),
        ("judge:nw>old", ArenaError, 'no critic "nw"'),
    ],
)
def test_a_bad_claim_says_what_is_wrong(claim, error, message):
    with pytest.raises(error, match=message):
        check(claim, shuffled("new", "old", 3, 1))
