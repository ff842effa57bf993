"""Whatever the data, each table is made with no numpy warning and keeps its own promises."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena._analysis.data_warnings import warn_of_data
from arena._analysis.judges.raters import raters
from arena._analysis.rankings.coverage import coverage
from arena._analysis.rankings.head_to_head import head_to_head
from arena._analysis.rankings.leaderboard import leaderboard
from arena._analysis.rankings.style import style
from tests.analysis.rows import verdict
from tests.observed import evidence

VERDICT = st.builds(
    lambda item, pair, winner, ordering: verdict(item, *pair[:2], winner, ordering=ordering),
    st.integers(0, 5),
    st.permutations("vwxyz"),
    st.sampled_from(["a", "a", "b", "tie", "invalid"]),
    st.sampled_from(["shown", "shown", "unknown", "paired"]),
)
OPTIONS = st.sampled_from([{}, {"method": "elo"}, {"swap": "strict"}, {"style_control": True}])
TEXTS = st.lists(
    st.sampled_from(["", "No.", "**No**, sorry.", "Step 2 is wrong. " * 40]), min_size=30, max_size=30
)


@pytest.mark.filterwarnings("error", "ignore::hypothesis.errors.HypothesisWarning")
@settings(max_examples=25)
@given(st.lists(VERDICT, min_size=1, max_size=30), TEXTS, OPTIONS)
@pytest.mark.slow
def test_small_and_lopsided_data_give_sound_tables(verdicts, texts, options):
    critiques = [
        {"item_id": str(i // 5), "critic": "vwxyz"[i % 5], "critique": t} for i, t in enumerate(texts)
    ]
    found = evidence(options, verdicts=verdicts, critiques=critiques)
    warn_of_data(found)
    ranking, pairs, (judge,) = leaderboard(found), head_to_head(found), raters(found).itertuples()
    assert judge.verdicts + judge.invalid == len(verdicts)
    assert (
        ranking.comparisons.sum() == pairs[["wins", "ties", "losses"]].sum(axis=None) == 2 * judge.comparisons
    )
    assert set(coverage(found).query("items_compared > 0").critic) == set(ranking.critic)
    ranking, effects = ranking.dropna(), style(found).dropna()
    assert np.isfinite(ranking[["low", "high"]]).all(axis=None)
    assert ((ranking.low < ranking.rating) & (ranking.rating < ranking.high)).all()
    assert (ranking.rank_best <= ranking.rank_worst).all()
    assert ranking.rating.sum() == pytest.approx(1000 * len(ranking))
    assert (effects.low < effects.high).all()
