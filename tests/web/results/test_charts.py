"""Thin evidence looks thin, and ties can be seen on a page of either colour."""

import itertools

from tests.analysis.rows import report, series, verdict


def test_a_cell_of_one_comparison_gives_its_count_however_small_the_cell():
    critics = [f"c{number}" for number in range(14)]
    rows = [verdict(0, a, b, "a") for a, b in itertools.combinations(critics, 2) if b != "c1"]
    figure = report(verdicts=[*rows, *series("c0", "c1", 15, 5)]).figure("win-rates")
    assert {text.get_text() for text in figure.axes[0].texts} == {"1/1", "0/1", "75", "25"}


def test_ties_have_an_outline():
    bars = report(verdicts=series("x", "y", 5, 2, 3)).figure("win-tie-loss").axes[0].patches
    assert all(bar.get_linewidth() > 0 and max(bar.get_edgecolor()[:3]) < 0.5 for bar in bars)
