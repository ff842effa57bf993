"""The raters that get rows in the report. A rater that is derived from others is added here."""

from arena._analysis.comparisons import Comparisons
from arena._analysis.correctness.truth import truth_comparisons
from arena._analysis.evidence import Evidence, cached
from arena._analysis.rankings.position import free_of_position
from arena._core.records import HUMANS, PANEL, TRUTH


@cached
def reported_raters(evidence: Evidence) -> dict[str, Comparisons]:
    """The comparisons of each judge and scorer, of `panel`, `humans` and `truth`. People are pooled."""
    found: dict[str, Comparisons | None] = {**evidence.of_kind("judge"), **evidence.of_kind("scorer")}
    if list(evidence.kinds.values()).count("judge") > 1:
        from arena._analysis.panel.panel import panel

        found[PANEL] = panel(evidence)
    found[HUMANS] = evidence.humans
    if TRUTH not in evidence.kinds:
        found[TRUTH] = truth_comparisons(evidence)
    return {rater: free_of_position(rows, len(evidence.critics)) for rater, rows in found.items() if rows}
