"""Replays PandaLM with the votes that the voting site would draw."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from arena._analysis.calibrated.calibrated import calibrated
from arena._analysis.calibrated.judges_worth import judges_worth
from arena._stats.ratings.bradley_terry import POINTS, strengths
from tests.observed import evidence

KEY = ["item_id", "critic_a", "critic_b"]


def drawn(judges: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """The comparisons that the voting site would hand out, with the chances that it would record."""
    rows = judges[KEY].drop_duplicates().sort_values(KEY, ignore_index=True)
    codes = np.unique(rows[KEY[1:]].to_numpy(str), return_inverse=True)[1]
    pair = codes.min(axis=1) * (codes.max() + 1) + codes.max(axis=1)
    left, pointer, taken = np.arange(len(rows)), rng.random(), []
    for _ in range(count):
        pairs = np.unique(pair[left])
        among = left[pair[left] == pairs[int(pointer * len(pairs))]]
        row = rng.choice(among)
        taken.append((row, 1 / (len(pairs) * len(among)), len(left)))
        left, pointer = left[left != row], (pointer + (5**0.5 - 1) / 2) % 1
    row, probability, pool = zip(*taken, strict=True)
    return rows.loc[list(row)].assign(draw_probability=probability, draw_pool=pool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pandalm/")
    parser.add_argument("--replays", type=int, default=500)
    parser.add_argument("--votes", type=int, default=100, help="comparisons whose human votes are kept")
    args = parser.parse_args()
    humans, judges = (pd.read_csv(args.data / "pandalm" / f"{name}.csv") for name in ("humans", "judges"))
    everyone = evidence(verdicts=humans)
    n = len(everyone.critics)
    truth = strengths(everyone.humans.games(n))

    errors, worth = [], []
    for seed in range(args.replays):
        found = evidence(
            verdicts=pd.concat([humans.merge(drawn(judges, args.votes, np.random.default_rng(seed))), judges])
        )
        fit = calibrated(found).fit
        estimates = np.array([strengths(found.humans.games(n)), fit.strength, fit.best_guess])
        errors.append(np.mean((POINTS * (estimates - truth)) ** 2, axis=1))
        worth.append(judges_worth(found).effective_votes[0])
    errors = np.array(errors)
    mean, spread = errors.mean(axis=0), errors.std(axis=0) / np.sqrt(len(errors))
    print(f"Mean squared error per critic, ± one standard error, {args.replays} replays")
    for column, name in enumerate(("humans", "calibrated, middle of the interval", "calibrated")):
        ratio = mean[0] / mean[column]
        ratio_spread = np.std(errors[:, 0] - ratio * errors[:, column]) / mean[column] / np.sqrt(len(errors))
        print(f"  {name}: {mean[column]:.0f} ± {spread[column]:.0f}, ratio {ratio:.2f} ± {ratio_spread:.2f}")
    print(f"  effective votes reported: {np.mean(worth):.0f}", flush=True)


if __name__ == "__main__":
    main()
