"""One critic's lead over its rivals by one rater, which a check can test again on other games."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arena._analysis.comparisons import Comparisons
from arena._analysis.crowd.sampled import crowd_behind
from arena._analysis.evidence import Evidence
from arena._analysis.rankings.fits import direct_fits, fits
from arena._analysis.rankings.style import style_covariates
from arena._core.records import CALIBRATED, HUMANS, PANEL
from arena._core.text import percent
from arena._stats.arrays import BoolArray
from arena._stats.crowd import Crowd
from arena._stats.intervals import ALPHA, mean_intervals, two_sided_p
from arena._stats.ratings.bradley_terry import Fit, fit
from arena._stats.ratings.games import Games, chance
from arena._stats.ratings.ranks import gap_p_values


@dataclass(frozen=True)
class Result:
    """The leader against one rival. The p-value is uncorrected: the claim's own test was corrected."""

    rival: int
    win_rate: float
    p_value: float

    @property
    def holds(self) -> bool:
        return self.win_rate > 0.5 and self.p_value < ALPHA


@dataclass(frozen=True)
class Lead:
    evidence: Evidence
    rater: str
    #: Codes of critics.
    critic: int
    rivals: Sequence[int]
    #: Whether the claim is that the critic is the best. The ratings can then carry a pair that met.
    overall: bool = False

    @property
    def name(self) -> str:
        return self.evidence.critics[self.critic]

    @property
    def is_by_people(self) -> bool:
        return self.rater in (HUMANS, CALIBRATED)

    @property
    def is_by_model(self) -> bool:
        return self.rater == PANEL or self.rater in self.evidence.kinds

    @cached_property
    def members(self) -> list[str]:
        """The single raters behind the lead."""
        evidence, kind = self.evidence, "human" if self.is_by_people else "judge"
        if self.is_by_people or self.rater == PANEL:
            return [
                name
                for name, own in evidence.kinds.items()
                if own == kind and name not in evidence.earlier_versions
            ]
        return [self.rater]

    @cached_property
    def rows(self) -> Comparisons:
        """For `calibrated`, people's votes: whatever is wrong with those is wrong with it."""
        return direct_fits(self.evidence)[self._source].comparisons

    @cached_property
    def games(self) -> Games:
        return self.games_of(self.rows)

    @cached_property
    def crowd(self) -> Crowd | None:
        return crowd_behind(self.evidence, self._source, self.rows)

    def games_of(self, rows: Comparisons) -> Games:
        games = rows.games(len(self.evidence.critics))
        if self.evidence.options.style_control:
            return replace(games, covariates=style_covariates(self.evidence, rows)[1])
        return games

    def setback(self, games: Games, crowd: Crowd | None, rivals: Sequence[int] | None = None) -> str | None:
        """What becomes of the lead on these games, as a clause. None if it holds against every rival."""
        worst = self.worst_result(games, crowd, rivals)
        if worst is None:
            return None
        rival = self.evidence.critics[worst.rival]
        if np.isnan(worst.win_rate):
            return f"nothing links {self.name} and {rival}"
        lead = f"the lead over {rival}" if len(self.rivals) > 1 else "the lead"
        if worst.win_rate < 0.5 and worst.p_value < ALPHA:
            return f"the lead goes to {rival} ({percent(1 - worst.win_rate)})"
        return f"{lead} is {'unsettled' if worst.win_rate > 0.5 else 'gone'} ({percent(worst.win_rate)})"

    def worst_result(
        self, games: Games, crowd: Crowd | None, rivals: Sequence[int] | None = None
    ) -> Result | None:
        """Of the rivals against whom the lead does not hold on these games."""
        left = list(self.rivals if rivals is None else rivals)
        if self.rater == CALIBRATED:
            failed = [result for result in self._shifted(games, crowd, left) if not result.holds]
        else:
            direct = {result.rival: result for result in self._direct(games, crowd, left)}
            left = [rival for rival in left if rival not in direct or not direct[rival].holds]
            by_ratings = [rival for rival in left if self.overall or not self.meets(rival)]
            rated = {result.rival: result for result in self._rated(games, crowd, by_ratings)}
            left = [rival for rival in left if rival not in rated or not rated[rival].holds]
            failed = [direct.get(rival) or rated.get(rival) or Result(rival, np.nan, 1) for rival in left]
        return min(failed, key=lambda result: np.nan_to_num(result.win_rate), default=None)

    def meets(self, rival: int) -> bool:
        """Whether the claim against this rival rests on their own comparisons."""
        return not self.evidence.options.style_control and bool(self.games.played[self.critic, rival])

    @property
    def _source(self) -> str:
        return HUMANS if self.rater == CALIBRATED else self.rater

    def _direct(self, games: Games, crowd: Crowd | None, rivals: list[int]) -> list[Result]:
        """From each pair's own games."""
        own = (games.critic == self.critic) | (games.opponent == self.critic)
        games, crowd = among(games, crowd, own)
        opponent = games.critic + games.opponent - self.critic
        met = [rival for rival in rivals if games.played[self.critic, rival]]
        if games.covariates is not None:
            return [self._rated(*among(games, crowd, opponent == rival), [rival])[0] for rival in met]
        if not met:
            return []
        outcome = np.where(games.critic == self.critic, games.outcome, 1 - games.outcome)
        anytime = self.evidence.options.anytime
        rate = mean_intervals(
            outcome,
            games.item,
            opponent,
            games.n_critics,
            weights=games.weights,
            crowd=crowd,
            anytime=anytime,
        )
        return [Result(rival, float(rate.mean[rival]), float(rate.p_value[rival])) for rival in met]

    def _rated(self, games: Games, crowd: Crowd | None, rivals: list[int]) -> list[Result]:
        """From the ratings."""
        if not rivals or not len(games):
            return []
        found = self._fit(games, crowd)
        rates, p_values = chance(found.gap[self.critic]), gap_p_values(found)[self.critic]
        linked = found.group == found.group[self.critic]
        return [
            Result(rival, float(rates[rival]), float(p_values[rival])) for rival in rivals if linked[rival]
        ]

    def _shifted(self, games: Games, crowd: Crowd | None, rivals: list[int]) -> list[Result]:
        """`calibrated`, moved as far as people's own ratings move, and as much less sure."""
        if not len(games):
            return [Result(rival, np.nan, 1) for rival in rivals]
        helped, before, after = (
            fits(self.evidence)[CALIBRATED].fit,
            self._fit(self.games, self.crowd),
            self._fit(games, crowd),
        )
        results = []
        for rival in rivals:
            pair = self.critic, rival
            if after.group[rival] != after.group[self.critic]:
                results.append(Result(rival, np.nan, 1))
                continue
            gap = helped.gap[pair] + after.gap[pair] - before.gap[pair]
            se = helped.gap_errors[0][pair] * max(after.gap_errors[0][pair] / before.gap_errors[0][pair], 1)
            # Wilson's form, as for any gap between two critics.
            p_value = two_sided_p(2 * np.sinh(gap / 2) / se, helped.gap_errors[1][pair], helped.anytime)
            results.append(Result(rival, float(chance(gap)), float(p_value)))
        return results

    def _fit(self, games: Games, crowd: Crowd | None) -> Fit:
        return replace(fit(games, crowd=crowd), anytime=self.evidence.options.anytime)


def among(games: Games, crowd: Crowd | None, kept: BoolArray) -> tuple[Games, Crowd | None]:
    """Some of the games, and the votes behind them."""
    return games.take(kept), crowd and crowd.among(kept)
