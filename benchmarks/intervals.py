"""How often 95% intervals hold the truth over seeded simulated studies, and what style control recovers."""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from arena._analysis.rankings.leaderboard import leaderboard
from arena._stats.intervals import ALPHA, holm, mean_intervals
from arena._stats.ratings.bradley_terry import POINTS, Fit, fit
from arena._stats.ratings.elo import fit_elo
from arena._stats.ratings.games import Games
from arena._stats.ratings.ranks import half_widths, rank_ranges, surely_above
from benchmarks.simulate import World, length_study
from tests.observed import evidence

SIZES = ((4, 30), (8, 100), (4, 8), (30, 13))


def games_of(world: World) -> Games:
    """The comparisons of a judge asked in both orders, made here because a whole report is slower."""
    verdicts = world.verdicts(both_orders=True)
    shown, swapped = (verdicts.winner == "a").to_numpy().reshape(2, -1)
    once = verdicts[: len(shown)]
    a, b = (pd.Index(world.names).get_indexer(once[side]) for side in ("critic_a", "critic_b"))
    outcome = (1.0 * shown + ~swapped) / 2
    item = pd.factorize(once.item_id)[0]
    return Games(
        world.critics, item, np.minimum(a, b), np.maximum(a, b), np.where(a < b, outcome, 1 - outcome)
    )


def check_against_the_report(world: World) -> None:
    board, found = leaderboard(evidence(verdicts=world.verdicts(both_orders=True))), fit(games_of(world))
    np.testing.assert_allclose(
        board.sort_values("critic").low, 1000 + POINTS * (found.strength - half_widths(found))
    )


def holds(found: Fit, truth: np.ndarray) -> float:
    return float(np.mean(np.abs(found.strength - truth) <= half_widths(found)))


def pair_rates(games: Games):
    pairs, pair = np.unique(games.critic * games.n_critics + games.opponent, return_inverse=True)
    return pairs, mean_intervals(games.outcome, games.item, pair, len(pairs))


def analytic(world: World, truth: np.ndarray) -> dict[str, float]:
    games, equals = games_of(world), games_of(replace(world, spread=0))
    found, (pairs, rate) = fit(games), pair_rates(games)
    (best, worst), rank = rank_ranges(surely_above(found), found.group), np.arange(1, world.critics + 1)
    true_rates = world.true_win_rates().flat[pairs]
    return {
        "ratings": holds(found, truth),
        "ratings, if each comparison were an item": holds(
            fit(replace(games, item=np.arange(len(games)))), truth
        ),
        "head-to-head win rates": np.mean((rate.low <= true_rates) & (true_rates <= rate.high)),
        "all rank ranges at once": np.all((best <= rank) & (rank <= worst)),
        "equal critics: some rank is claimed": np.any(surely_above(fit(equals))),
        "equal critics: some pair is significant": np.any(holm(pair_rates(equals)[1].p_value) < ALPHA),
    }


def resampled(worlds: list[World], truth: np.ndarray) -> dict[str, float]:
    studies = [games_of(world) for world in worlds]
    elos = [fit_elo(games, seed=seed) for seed, games in enumerate(studies)]
    # Elo has no true value of its own, so its target is its mean over the studies.
    expected = np.mean([found.strength for found in elos], axis=0)
    return {
        "bootstrap, 100 resamples": np.mean(
            [holds(fit(g, resamples=100, seed=s), truth) for s, g in enumerate(studies)]
        ),
        "Elo": np.mean([holds(found, expected) for found in elos]),
    }


def style_control(seed: int) -> dict[str, float]:
    critiques, verdicts = length_study(1000, seed)
    rates = {}
    for name, controlled in (("raw", False), ("controlled", True)):
        board = leaderboard(evidence({"style_control": controlled}, critiques=critiques, verdicts=verdicts))
        rates[name] = board.set_index("critic").win_rate["wordy"]
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    args = parser.parse_args()
    for critics, items in SIZES:
        worlds = [World(critics, items, seed) for seed in range(args.studies)]
        check_against_the_report(worlds[0])
        truth = (worlds[0].true_ratings().to_numpy() - 1000) / POINTS
        rates = dict(pd.DataFrame([analytic(world, truth) for world in worlds]).mean())
        if (critics, items) in SIZES[:2]:
            rates |= resampled(worlds[:300], truth)
        print(
            f"{critics} critics x {items} items, {args.studies} studies (at most 300 for bootstrap and Elo)"
        )
        print(*(f"  {name}: {rate:.1%}" for name, rate in rates.items()), sep="\n", flush=True)
    print("Win rate of the wordier of two equal critics, 1,000 items, 20 studies")
    for name, rates in pd.DataFrame([style_control(seed) for seed in range(20)]).items():
        print(f"  {name}: mean {rates.mean():.1%}, from {rates.min():.1%} to {rates.max():.1%}")


if __name__ == "__main__":
    main()
