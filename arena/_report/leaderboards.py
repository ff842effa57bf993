"""Which leaderboards a report shows, and in what order."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from arena._analysis.agreement.standings import standings
from arena._analysis.claims.critics import is_useless
from arena._analysis.claims.standing import leading_target
from arena._analysis.evidence import Evidence, cached
from arena._analysis.judges.bias import flagged_probes
from arena._analysis.panel.panel import barely_seen
from arena._analysis.reported_raters import reported_raters
from arena._analysis.scores.calibrated import calibrated_scores
from arena._analysis.tables import Tables
from arena._core.records import CALIBRATED, HUMANS, PANEL, TRUTH


def leaderboards(tables: Tables) -> dict[str, pd.DataFrame]:
    """Each rater's rated critics, best first. The first rater gives the headline.

    That is the most trusted one, among those who rated the critic in focus if there is one.
    """
    rated = tables.get("leaderboard", overall=True).dropna(subset="rating")
    raters = sorted(set(rated.rater) - redundant_raters(tables), key=rater_order(tables))
    saw_focus = set(rated.rater[rated.critic == tables.options.focus])
    raters.sort(key=lambda rater: rater not in saw_focus)
    return {rater: rated[rated.rater == rater].set_index("critic") for rater in raters}


def rater_order(tables: Tables) -> Callable[[str], tuple[int, str]]:
    """A sort key for raters: people, the panel, judges, scorers and `truth`.

    Then come those that are shown to be no better than chance, and last the parts of scores.
    """
    places = _places(tables.evidence)
    return lambda rater: (places.get(rater, len(places)), rater)


def redundant_raters(tables: Tables) -> set[str]:
    """Where people voted on everything, `calibrated` only repeats `humans`."""
    worth = tables.get("judges_worth")
    return {CALIBRATED} if (worth.voted == worth.comparisons).any() else set()


@cached
def _places(evidence: Evidence) -> dict[str, int]:
    judges, scorers, people = (
        [rater for rater, own in evidence.kinds.items() if own == kind]
        for kind in ("judge", "scorer", "human")
    )
    if target := leading_target(evidence):
        calibrated = calibrated_scores(evidence).get(target)
        best = calibrated.correction.judges if calibrated and calibrated.correction else []
        ranked = dict.fromkeys([CALIBRATED, HUMANS, PANEL, *best, *judges, *people, *scorers, TRUTH])
        return {rater: place for place, rater in enumerate(ranked)}
    judges, scorers = _best_first(evidence, judges), _best_first(evidence, scorers)
    models = [*judges, PANEL] if len(judges) > 1 and barely_seen(evidence) else [PANEL, *judges]
    order = list(dict.fromkeys([CALIBRATED, HUMANS, *models, *people, *scorers, TRUTH]))
    order.sort(key=lambda rater: is_useless(evidence, rater))
    return {rater: place for place, rater in enumerate(order)}


def _best_first(evidence: Evidence, raters: list[str]) -> list[str]:
    """Current ones that saw the most critics come first; then by agreement, or else by lack of bias."""
    if len(raters) < 2:
        return raters
    current = ~np.isin(evidence.critics, evidence.earlier_versions)
    seen = {
        rater: int(current[np.union1d(rows.critic, rows.opponent)].sum())
        for rater, rows in reported_raters(evidence).items()
        if rater in raters
    }
    checked = standings(evidence)
    place = {rater: row for row, rater in enumerate(checked.rater)}
    following = set(checked.rater[checked.follows])

    def key(rater: str) -> tuple[bool, int, bool, bool, int]:
        biased = rater not in following and rater in flagged_probes(evidence)
        earlier = rater in evidence.earlier_versions
        return earlier, -seen.get(rater, 0), rater not in following, biased, place.get(rater, len(place))

    return sorted(raters, key=key)
