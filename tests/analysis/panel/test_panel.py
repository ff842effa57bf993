import numpy as np
import pandas as pd
import pytest

from arena._analysis.evidence import Evidence
from arena._analysis.judges.scorecard import scorecard
from arena._analysis.options import Options
from arena._analysis.panel.panel import panel
from arena._analysis.panel.pooled_scores import pooled_scores
from arena._analysis.panel.tables import error_correlation, panel_table
from arena._analysis.rankings.leaderboard import leaderboard
from benchmarks.panels import as_scores, as_verdicts, bloc_on_yes, bloc_panel, votes_on
from tests.analysis.rows import remarks
from tests.observed import evidence, observed

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error")]

METHODS = ["auto", "majority", "weighted", "ising", "ising-class"]


def one_item(*winners):
    return [
        {"item_id": "1", "critic_a": "x", "critic_b": "y", "rater": f"j{number}", "winner": winner}
        for number, winner in enumerate(winners)
    ]


def people(truth):
    return as_verdicts(truth[:, None], ["ann"], "human")


def texts(lengths):
    return [
        {"item_id": f"{row:07}", "critic": critic, "critique": "w" * length}
        for row, pair in enumerate(lengths)
        for critic, length in zip("xy", pair, strict=True)
    ]


def decided(found):
    return 2 * panel(found).label - 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "winners", [("a", "invalid", "b"), ("b", "invalid", "a"), ("tie", "tie", "both_bad")]
)
def test_a_split_panel_is_undecided_in_either_order(method, winners):
    # The second judge has a verdict elsewhere, or it would have no seat.
    other = [{**one_item("a", "tie")[1], "item_id": "2"}]
    critiques = [{"item_id": "1", "critic": name, "critique": text} for name, text in ["xa", ("y", "bb")]]
    found = evidence({"panel": method}, verdicts=one_item(*winners) + other, critiques=critiques)
    assert list(panel(found).outcome) == [0.5, 0.5]


def test_a_judge_with_only_failures_still_makes_three():
    assert list(panel(evidence(verdicts=one_item("a", "invalid", "b"))).outcome) == [0.5]


def test_a_panel_that_its_table_describes_has_a_leaderboard():
    found = evidence(verdicts=one_item("a", "invalid", "invalid"))
    assert set(panel_table(found).judges) == {3}
    assert set(leaderboard(found).rater) == {"j0", "panel"}


def test_two_judges_are_no_panel():
    found = evidence({"panel": "ising"}, verdicts=one_item("a", "a"))
    assert panel(found) is None
    assert remarks(found) == ["There is no panel: it needs 3 judges, and there are only j0 and j1."]
    assert panel_table(found).empty
    assert list(error_correlation(found).columns[:4]) == ["pooled", "rater", "other", "correlation"]


def test_an_earlier_version_of_a_judge_has_no_seat():
    verdicts = one_item("a", "b", "b", "a", "a")
    verdicts[3]["rater"], verdicts[4]["rater"] = "j0@imported", "j1@imported"
    assert list(panel(evidence(verdicts=verdicts)).outcome) == [0]


def test_without_people_the_panel_is_a_majority_and_says_what_would_settle_it():
    votes, _ = bloc_panel(np.random.default_rng(0), rows=600, independent=4, bloc=4)
    found = evidence(verdicts=as_verdicts(votes))
    assert list(decided(found)) == list(np.sign(votes.sum(axis=1)))
    table = panel_table(found).set_index("method")
    assert list(table.index[table.chosen]) == ["majority"]
    assert table.differs_from_majority["majority"] == 0
    assert table.differs_from_majority["ising"] > 0.15
    assert table.agreement.isna().all()
    assert any("About 50 human votes" in warning for warning in remarks(found))


@pytest.mark.parametrize("labels", [0, 1_000])
def test_the_map_shows_the_bloc_with_or_without_people(labels):
    votes, truth = bloc_panel(np.random.default_rng(1), rows=1_000)
    found = evidence(verdicts=pd.concat([as_verdicts(votes), people(truth)[:labels]]))
    pairs = error_correlation(found)
    in_bloc = (pairs.rater >= "j05") & (pairs.other >= "j05")
    assert set(pairs.against) == {"humans" if labels else "ising"}
    assert pairs.correlation[in_bloc].min() > 0.7
    assert pairs.correlation[~in_bloc].abs().max() < 0.15
    summary = panel_table(found).iloc[0]
    # Five judges alone, and five whose errors correlate at 0.8.
    assert summary.effective_judges == pytest.approx(5 + 5 / (1 + 4 * 0.8), abs=0.7)
    assert pd.isna(summary.adds_least)  # any one of the bloc could go


def test_fifty_votes_find_the_one_good_judge():
    rng = np.random.default_rng(2)
    truth = rng.choice([-1, 1], 500)
    votes = votes_on(rng, truth, [0.97], bloc=4, source=0.5)
    found = evidence(verdicts=pd.concat([as_verdicts(votes), people(truth[:50])]))
    assert np.mean(decided(found)[50:] == truth[50:]) > 0.93
    table = panel_table(found)
    assert list(table.method[table.chosen]) == ["anchored"]


def test_a_persons_vote_never_moves_the_panels_label_for_that_item():
    rng = np.random.default_rng(3)
    votes, truth = rng.choice([-1, 1], (20, 4)), rng.choice([-1, 1], 20)
    before = decided(evidence(verdicts=pd.concat([as_verdicts(votes), people(truth)])))
    for row in range(6):
        changed = np.where(np.arange(20) == row, -truth, truth)
        after = decided(evidence(verdicts=pd.concat([as_verdicts(votes), people(changed)])))
        assert after[row] == before[row]


def test_a_handful_of_votes_chooses_nothing():
    votes, truth = bloc_panel(np.random.default_rng(4), rows=40, independent=2, bloc=3)
    found = evidence(verdicts=pd.concat([as_verdicts(votes), people(truth[:4])]))
    assert list(decided(found)) == list(np.sign(votes.sum(axis=1)))
    assert "people voted on only 4 of them" in remarks(found)[0]


@pytest.mark.parametrize("method", METHODS)
def test_names_of_critics_and_order_of_rows_change_nothing(method):
    rng = np.random.default_rng(5)
    votes, truth = bloc_panel(rng, rows=150, independent=3, bloc=3)
    votes[rng.random(votes.shape) < 0.15] = 0
    verdicts = pd.concat([as_verdicts(votes), people(truth[:40])])
    verdicts = verdicts.assign(critic_a=verdicts.critic_a + verdicts.item_id.str[-1])
    critiques = pd.DataFrame(texts(rng.integers(1, 6, (150, 2))))
    critiques.loc[critiques.critic == "x", "critic"] += critiques.item_id.str[-1]
    renamed = {"x1": "z1", "x4": "z4", "x7": "z7"}
    first = evidence({"panel": method}, verdicts=verdicts, critiques=critiques)
    second = evidence(
        {"panel": method},
        verdicts=verdicts.replace({"critic_a": renamed}).sample(frac=1, random_state=0),
        critiques=critiques.replace({"critic": renamed}),
    )
    turned = np.where(np.isin(np.arange(150) % 10, [1, 4, 7]), -1, 1)
    assert list(decided(second) * turned) == list(decided(first))
    pd.testing.assert_frame_equal(panel_table(first), panel_table(second))


def test_ising_class_puts_the_longer_critique_first():
    rng = np.random.default_rng(6)
    votes, longer_wins = bloc_on_yes(rng, rows=1_500)
    x_is_longer = rng.choice([-1, 1], 1_500)
    tables = {
        "verdicts": as_verdicts(votes * x_is_longer[:, None]),
        "critiques": texts(np.column_stack([5 + x_is_longer, 5 - x_is_longer])),
    }
    right = {
        method: np.mean(decided(evidence({"panel": method}, **tables)) == longer_wins * x_is_longer)
        for method in ("ising", "ising-class")
    }
    assert right["ising-class"] > right["ising"] + 0.03


def test_ising_class_without_texts_is_ising_and_says_so():
    verdicts = as_verdicts(bloc_panel(np.random.default_rng(7), rows=100, independent=3, bloc=2)[0])
    found = evidence({"panel": "ising-class"}, verdicts=verdicts)
    assert list(decided(found)) == list(decided(evidence({"panel": "ising"}, verdicts=verdicts)))
    assert "the texts are missing or equally long, so ising decides" in remarks(found)[0]


@pytest.mark.parametrize("judges", [3, 12])
@pytest.mark.parametrize("vote", [1, 0])
def test_judges_who_never_vary_raise_no_fault(judges, vote):
    found = evidence(verdicts=as_verdicts(np.full((30, judges), vote)))
    table = panel_table(found)
    assert list(decided(found)) == [vote] * 30
    assert (table.differs_from_majority == 0).all()
    assert table.effective_judges[0] == pytest.approx(1 if vote else np.nan, nan_ok=True)


@pytest.mark.parametrize("table", ["scores", "answer_scores"])
def test_yes_no_scores_are_pooled_by_the_chosen_method(table):
    votes, truth = bloc_on_yes(np.random.default_rng(8), rows=1_500)
    scores = as_scores(votes).assign(answerer="x")
    right = {}
    for method in ("majority", "ising-class"):
        (pooled,) = pooled_scores(evidence({"panel": method}, **{table: scores})).values()
        right[method] = np.mean(2 * pooled.score - 1 == truth)
    assert right["majority"] == np.mean(np.sign(votes.sum(axis=1)) == truth)
    assert right["ising-class"] > 0.9 > right["majority"]


def test_only_raters_who_say_yes_or_no_are_pooled():
    scores = as_scores(np.array([[1, 1, -1], [1, -1, -1]]))
    assert list(pooled_scores(evidence(scores=scores))["critique"].score) == [1, 0]
    assert not pooled_scores(evidence(scores=scores.assign(score=[1, 1, 0, 1, 0, 0.4])))
    assert not pooled_scores(evidence(scores=scores.assign(rater_kind="human")))


def test_a_panel_of_yes_no_judges_compares_its_pooled_scores():
    # Comparison by comparison x would win, 1 to 0. But both critiques have a majority for yes.
    x, y = as_scores(np.array([[1, 1, 1]])), as_scores(np.array([[1, 1, -1]])).assign(critic="y")
    assert list(panel(evidence(scores=pd.concat([x, y]))).outcome) == [0.5]


def test_peoples_yes_no_scores_anchor_the_pool():
    rng = np.random.default_rng(9)
    truth = rng.choice([-1, 1], 300)
    votes = votes_on(rng, truth, [0.97], bloc=4, source=0.5)
    scores = pd.concat([as_scores(votes), as_scores(truth[:60, None], ["ann"], "human")])
    assert np.mean(2 * pooled_scores(evidence(scores=scores))["critique"].score - 1 == truth) > 0.92


def test_part_of_the_items_gets_the_whole_panels_labels():
    votes, _ = bloc_panel(np.random.default_rng(10), rows=200, independent=3, bloc=3)
    whole = Evidence(observed(verdicts=as_verdicts(votes)), Options(panel="ising"))
    assert list(decided(whole.restricted(whole.item_ids[:20]))) == list(decided(whole)[:20])


def test_fifty_gold_labels_lift_the_panel_of_real_judges(shared_data):
    judges, gold = (pd.read_csv(shared_data / "llmbar" / name) for name in ("judges.csv", "gold.csv"))
    everyone = evidence(verdicts=pd.concat([judges, gold])).humans
    right = []
    for seed in range(8):
        found = evidence(verdicts=pd.concat([judges, gold.sample(50, random_state=seed)]))
        others = ~np.isin(everyone.key, found.humans.key)
        right.append(np.mean((panel(found).label == everyone.label)[others]))
    assert np.mean(right) > 0.86


def test_without_people_the_best_real_judges_are_not_said_to_add_least(shared_data):
    found = evidence(verdicts=pd.read_csv(shared_data / "llmbar" / "judges.csv"))
    assert not scorecard(found).set_index("rater").adds.idxmin().startswith("GPT-4")
    assert any("A mistake that most of them share cannot be seen" in warning for warning in remarks(found))


def test_without_people_a_guesser_adds_least():
    rng = np.random.default_rng(11)
    votes = votes_on(rng, rng.choice([-1, 1], 600), [0.85, 0.5, 0.8, 0.75])
    assert panel_table(evidence(verdicts=as_verdicts(votes))).adds_least[0] == "j01"
