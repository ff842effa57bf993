"""Each rater's ratings, by the method that the options name."""

from dataclasses import dataclass, replace

from arena._analysis.comparisons import Comparisons
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.evidence import Evidence, cached
from arena._analysis.rankings.position import rated_games
from arena._analysis.reported_raters import reported_raters
from arena._core.records import CALIBRATED
from arena._stats.ratings.bradley_terry import Fit, fit


@dataclass(frozen=True)
class Fitted:
    fit: Fit
    #: What it was fitted on.
    comparisons: Comparisons


def fits(evidence: Evidence) -> dict[str, Fitted]:
    """For `reported_raters`, and for `calibrated`. Strengths are indexed as `evidence.critics` is."""
    found = direct_fits(evidence)
    if evidence.humans and not evidence.is_human.all():
        from arena._analysis.calibrated.calibrated import calibrated

        helped = calibrated(evidence)
        if helped:
            return {**found, CALIBRATED: Fitted(helped.fit, helped.comparisons)}
    return found


@cached
def direct_fits(evidence: Evidence) -> dict[str, Fitted]:
    """For `reported_raters` alone."""
    options = evidence.options
    if options.style_control:
        from arena._analysis.rankings.style import controlled

        return {rater: Fitted(found.fit, found.comparisons) for rater, found in controlled(evidence).items()}
    found = {}
    for rater, rows in reported_raters(evidence).items():
        games, crowd = rated_games(rows, len(evidence.critics)), crowd_behind(evidence, rater, rows)
        if options.method == "elo":
            from arena._stats.ratings.elo import fit_elo

            rated = fit_elo(replace(games, covariates=None), crowd=crowd, seed=options.seed)
        else:
            rated = fit(games, crowd=crowd, resamples=options.bootstrap, seed=options.seed)
        found[rater] = Fitted(replace(rated, anytime=options.anytime), rows)
    return found
