"""Which judge is best, whether its lead is real, and which are biased."""

import pandas as pd

from arena._analysis.agreement.holdout import testing_part
from arena._analysis.agreement.judge_pairs import paired_judges
from arena._analysis.agreement.standings import standings
from arena._analysis.data_warnings import position_biases
from arena._analysis.judges.bias import flagged_probes
from arena._analysis.layout import points
from arena._analysis.tables import Tables
from arena._core.records import HUMANS, PANEL
from arena._core.text import listed
from arena._stats.intervals import ALPHA


def judge_findings(tables: Tables) -> list[str]:
    flags = dict(flagged_probes(tables.evidence))
    # An audit is not needed to see that a judge goes by the order.
    for rater in position_biases(tables.evidence).keys() - {HUMANS}:
        flags[rater] = list(dict.fromkeys(["position", *flags.get(rater, [])]))
    biases = [f"{rater} ({', '.join(flags[rater])})" for rater in sorted(flags)]
    return [*_best(tables), *([f"Bias is flagged in {listed(biases, 6)}."] if biases else [])]


def _best(tables: Tables) -> list[str]:
    evidence = tables.evidence
    checked = standings(evidence)
    if checked.empty:
        if evidence.humans is None:
            return [
                "There are no human votes, so nothing here shows that people would agree." + _hint(tables)
            ]
        where = " among the held-out items" if tables.options.holdout else ""
        return [f"People voted on no comparison{where} that another rater decided, so none is checked."]
    single = checked[checked.rater != PANEL]
    best = single.iloc[0]
    said = str(tables.get("conclusions").set_index("rater").sentence[best.rater])
    if len(single) == 1:
        return [said]
    against = "the truth" if evidence.humans is None else "people"
    opening = f"Of {len(single)} raters checked against {against}"
    failing = single[single.failed > 0].sort_values("failed", ascending=False, kind="stable")
    if len(failing):
        failures = listed([f"{row.rater} failed on {row.failed:,}" for row in failing.itertuples()], 3)
        opening += f", on the comparisons that all answered ({failures})"
    if not best.follows:
        return [f"{opening}, none is shown to follow {'it' if evidence.humans is None else 'them'}. {said}"]
    pairs = paired_judges(testing_part(evidence))
    lead = _lead(pairs, best.rater, list(single.rater[1:]))
    return [f"{opening}, the evidence is best for {best.rater}. {said}", *filter(None, [lead])]


def _hint(tables: Tables) -> str:
    """Imported raters have no settings, and some of several may be people who were read as judges."""
    judges = tables.evidence.of_kind("judge")
    imported = judges.keys() - tables.settings["raters"].keys()
    return " If a file holds them, name it with --human." if len(imported) > 1 else ""


def _lead(pairs: pd.DataFrame, best: str, others: list[str]) -> str:
    """To be the best it must pass every one of these tests, so they need no correction."""
    ahead = pairs[(pairs.rater == best) & pairs.other.isin(others)]
    beaten = set(ahead.other[ahead.p_value < ALPHA])
    level = [name for name in others if name not in beaten]
    if level:
        return f"Its lead over {listed(level, 3)} could be chance."
    row = ahead.iloc[-1]
    return (
        f"Its lead is real: {points(row.difference)} points of agreement over {row.other}, the nearest "
        f"({points(row.low)} to {points(row.high)})."
    )
