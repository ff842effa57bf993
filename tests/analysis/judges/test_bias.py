"""The bias, scorecard and likert tables, from rows."""

import numpy as np
import pandas as pd
import pytest

from arena._analysis.judges.bias import bias
from arena._analysis.judges.families import family
from arena._analysis.judges.likert import likert, score_distribution
from arena._analysis.judges.scorecard import scorecard
from arena._analysis.options import Options
from arena._analysis.tables import Tables
from arena._report.arrange import grids
from arena._stats.bias_test import bias_test
from benchmarks.panels import as_verdicts, votes_on
from benchmarks.self_preference import is_flagged
from benchmarks.simulate import World
from tests.analysis.agreement.voters import copied
from tests.analysis.rows import remarks
from tests.observed import evidence, observed

pytestmark = pytest.mark.filterwarnings("error")


def verdicts(rater, a, b, winners, kind="judge"):
    return [
        {"item_id": str(n), "critic_a": a, "critic_b": b, "winner": w, "rater": rater, "rater_kind": kind}
        for n, w in enumerate(winners)
    ]


def scores(rater, x, y, kind="judge"):
    return [
        {"item_id": str(n), "critic": critic, "score": score, "rater": rater, "rater_kind": kind}
        for critic, given in (("x", x), ("y", y))
        for n, score in enumerate(given)
    ]


@pytest.mark.parametrize("table", [bias, scorecard, likert, score_distribution])
def test_a_table_with_nothing_to_show_keeps_its_columns(table):
    found = table(evidence(verdicts=verdicts("ann", "x", "y", "a", "human")))
    assert found.empty
    assert found.columns[0] == "rater"


@pytest.mark.parametrize(("items", "critiques"), [(40, 1), (12, 3)])
def test_coin_flips_are_seldom_a_bias_and_three_to_one_mostly_is(items, critiques):
    rng, item = np.random.default_rng(0), np.repeat(np.arange(items), critiques)

    def flagged(chance):
        leanings = (rng.random((len(item), 2)) < chance).mean(axis=1) - 0.5
        return bias_test(leanings, item, np.arange(len(item)), most=0.5).direction > 0

    assert sum(flagged(0.5) for _ in range(600)) <= 2
    assert sum(flagged(0.75) for _ in range(100)) >= 75


def test_a_steady_but_slight_preference_is_no_bias():
    found = bias_test(np.linspace(0.01, 0.02, 40), np.arange(40), np.arange(40), most=0.5)
    assert found.low > 0 == found.direction


def test_the_second_position_is_a_bias_too():
    rows = [
        {"item_id": str(n), "critic": "x", "probe": "position", "twin_side": "a", "winner": "b"}
        for n in range(9)
    ]
    (row,) = bias(evidence(probes=rows)).itertuples()
    assert (row.effect, row.flagged, row.note) == (-0.5, True, "It favours the second position.")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("strong", "openai/gpt-4o"), "gpt"),
        (("GPT-4/Vanilla",), "gpt"),
        (("text_davinci_003",), "gpt"),
        (("cerebras-gpt-6.7B",), "cerebras"),
        (("j", "ollama/qwen3:8b"), "qwen"),
        (("j", "openai/heron-7b"), "heron"),
        (("j", "bedrock/us.anthropic.claude-sonnet-4"), "claude"),
        (("j", "local/HuggingFaceTB/SmolLM2-360M-Instruct"), "smollm"),
        (("j", "openai/gpt-4o", "Heron"), "heron"),
        (("j", "hosted_vllm/m1", "OpenAI"), "gpt"),
        (("j", "hosted_vllm/m1"), None),
    ],
)
def test_a_family_is_given_or_read_from_the_model_or_the_name(arguments, expected):
    assert family(*arguments) == expected


@pytest.mark.parametrize("outsider", ["alpaca", "zephyr"])
def test_only_the_judge_that_favours_its_family_is_flagged(outsider):
    rows = []
    for judge, for_gpt in {"gpt-4o": "a" * 36 + "b" * 4, "claude-4": "ab" * 20}.items():
        rows += verdicts(judge, "gpt-3.5", outsider, for_gpt)
        rows += verdicts(judge, "claude-2", outsider, "a" * 36 + "b" * 4)
        rows += verdicts(judge, "gpt-3.5", "claude-2", for_gpt)
    table = bias(evidence(verdicts=rows)).set_index("rater")
    assert table.flagged.to_dict() == {"claude-4": False, "gpt-4o": True}
    assert table.effect.to_dict() == pytest.approx({"claude-4": 0, "gpt-4o": 0.9 - 0.5})


def test_a_family_that_everyone_prefers_is_not_favoured():
    rows = verdicts("gpt-4o", "gpt-3.5", "y", "a" * 30) + verdicts("ann", "gpt-3.5", "y", "a" * 30, "human")
    (row,) = bias(evidence(verdicts=rows)).itertuples()
    assert (row.probe, row.effect, row.flagged) == ("self", 0, False)


def test_a_judge_with_no_outside_rater_has_no_self_effect():
    rows = verdicts("gpt-4o", "gpt-3.5", "y", "a" * 30) + verdicts("gpt-5", "gpt-3.5", "y", "b" * 30)
    table = bias(evidence(verdicts=rows))
    assert table.effect.isna().all()
    assert not table.flagged.any()


def test_two_judges_with_a_critic_each_cannot_tell_whose_the_favour_is():
    rows = verdicts("gpt-4o", "gpt-3.5", "claude-2", "a" * 30) + verdicts(
        "claude-4", "gpt-3.5", "claude-2", "ab" * 15
    )
    assert bias(evidence(verdicts=rows)).note.str.contains("the favour may be theirs").all()


def test_the_scorecard_gathers_a_judges_figures():
    rng = np.random.default_rng(0)
    truth = rng.choice([-1, 1], 400)
    votes = votes_on(rng, truth, [0.9, 0.75, 0.5])
    judged = as_verdicts(votes).assign(cost=np.tile([0.002, 0.0, np.nan], 400))
    card = scorecard(evidence(verdicts=pd.concat([judged, as_verdicts(truth[:, None], ["ann"], "human")])))
    assert list(card.rater) == ["j00", "j01", "j02"]
    assert list(card.agreement) == pytest.approx((votes == truth[:, None]).mean(axis=0))
    assert list(card.cost_per_1000) == pytest.approx([2, 0, np.nan], nan_ok=True)
    assert card.adds.is_monotonic_decreasing
    assert card.biases.isna().all()


def test_a_likert_judge_stands_beside_people_and_the_pairwise_judge():
    found = evidence(
        scores=[
            *scores("lenient", [7, 7, 7, 6, 7], [7, 7, 6, 7, 7]),
            *scores("ann", [6, 2], [3, 5], "human"),
            *scores("bob", [6, 2, 5, 1], [3, 5, 2, 4], "human"),
            *scores("overlap", [3, 2], [1, 1], "scorer"),
            *scores("yes_no", [1, 0], [1, 1]),
        ],
        verdicts=verdicts("pairwise", "x", "y", "abaab"),
    )
    counts = score_distribution(found).pivot(index="rater", columns="score", values="n")
    assert counts.T.to_dict("list") == {"humans": [1, 3, 2, 1, 3, 2, 0], "lenient": [0, 0, 0, 0, 0, 2, 8]}
    (row,) = likert(found).itertuples()
    assert (row.critiques, row.mean, row.human_mean, row.inflation) == (8, 6.75, 3.5, 3.25)
    assert (row.pairwise_rater, row.comparisons, row.agreement, row.pairwise_agreement) == (
        "pairwise",
        4,
        0.5,
        0.75,
    )
    assert (row.tie_rate, row.pairwise_tie_rate) == (0.5, 0)


def test_a_likert_judge_alone_shows_its_mean_and_its_ties():
    (row,) = likert(evidence(scores=scores("lenient", [7, 7], [7, 5]))).itertuples()
    assert (row.mean, row.comparisons, row.tie_rate) == (6.5, 2, 0.5)
    assert np.isnan(row.agreement)


@pytest.mark.parametrize(("top", "warnings"), [(7, 0), (10, 1)])
def test_a_judge_on_a_longer_scale_than_peoples_is_not_silently_called_inflated(top, warnings):
    found = evidence(scores=scores("j", [top, 6], [5, 2]) + scores("ann", [7, 4], [3, 1], "human"))
    likert(found)
    assert sum("scales differ" in warning for warning in remarks(found)) == warnings


@pytest.mark.parametrize(
    ("one", "other"), [("gpt4all-13b", "gpt-4"), ("gpt-j-6b", "gpt-4"), ("palmyra-x-004", "gemini-pro")]
)
def test_a_name_that_only_begins_like_a_familys_is_not_of_it(one, other):
    assert family(one) not in (family(other), None)
    assert family("PaLM2/Vanilla") == family("gemini-pro")


def test_a_noisy_judge_is_not_taken_for_one_that_favours_its_weak_relative():
    assert sum(is_flagged(4, 300, -1, 0.3, 0, seed) for seed in range(40)) <= 2
    assert sum(is_flagged(4, 300, -1, 0.3, 1, seed) for seed in range(20)) >= 18


def test_the_table_allows_for_a_noisy_judges_narrow_gaps():
    world = World(4, 400, spread=3)
    people = world.verdicts("ann", "human").replace(world.names[-1], "gpt-3.5")
    (found,) = bias(
        evidence(verdicts=pd.concat([people, copied(people, "gpt-4", "judge", wrong=0.3)]))
    ).itertuples()
    assert not found.flagged and abs(found.effect) < 0.07  # its relative gains 0.2 from the noise alone
    assert "times the others'" in found.note


def test_a_probe_with_no_data_is_not_tested():
    tables = Tables(observed(verdicts=verdicts("gpt-4o", "gpt-3.5", "y", "a" * 30)), Options())
    assert tables.get("bias").flagged.isna().all()
    assert "not tested" in grids(tables, "bias")[0].cells[0]


@pytest.mark.parametrize(("odd", "kept"), [(5.5, 8), (77, 7)])
def test_one_odd_score_does_not_remove_a_rater_from_the_likert_tables(odd, kept):
    found = evidence(
        scores=scores("j", [7, 6, odd, 4], [5, 2, 3, 1]) + scores("ann", [7, 4, 5.5], [3, 1, 2], "human")
    )
    assert score_distribution(found).groupby("rater").n.sum().to_dict() == {"humans": 6, "j": kept}
    assert likert(found).critiques[0] == kept - 2
    assert len(remarks(found)) == 8 - kept
