"""Which findings there are, and in what order."""

from arena._analysis.claims.critics import is_useless
from arena._analysis.correctness.truth import has_truth
from arena._analysis.groups import only_criteria
from arena._analysis.tables import Tables
from arena._core.records import CALIBRATED, HUMANS, TRUTH
from arena._report.findings.correctness import correctness_findings
from arena._report.findings.judges import judge_findings
from arena._report.findings.ranking import ranking_findings
from arena._report.findings.scores import drift_findings, scores_findings
from arena._report.leaderboards import leaderboards


def findings(tables: Tables) -> list[str]:
    return [*_on_critics(tables), *drift_findings(tables)]


def _on_critics(tables: Tables) -> list[str]:
    by_scores = scores_findings(tables)
    found = {} if by_scores and not has_truth(tables.evidence) else leaderboards(tables)
    # The finding on detection speaks for the truth.
    by_truth = None if TRUTH in tables.evidence.kinds else found.pop(TRUTH, None)
    correctness = correctness_findings(tables, by_truth)
    if by_scores:
        return [*by_scores, *correctness]
    if found:
        judges = judge_findings(tables) if set(found) - {CALIBRATED, HUMANS} else []
        if by_truth is not None and is_useless(tables.evidence, next(iter(found))):
            return [*correctness, *ranking_findings(tables, found), *judges]
        return [*ranking_findings(tables, found), *correctness, *judges]
    if tables.evidence.comparisons:
        return ["The critics cannot be ranked together, because some of them never meet.", *correctness]
    nothing = only_criteria(tables.evidence) or "There are no comparisons yet, so there is no ranking."
    return correctness or [nothing]
