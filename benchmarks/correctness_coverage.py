"""How often the intervals of informedness and lift hold the truth, in simulated studies."""

import itertools

import numpy as np

from arena._stats.mcnemar import PairedTest, counted_test
from arena._stats.proportions import Estimate, difference, proportion

STUDIES = 100_000


def covered(found: Estimate | PairedTest, truth: float) -> float:
    return float(np.mean((found.low <= truth) & (truth <= found.high)))


def main() -> None:
    random = np.random.default_rng(0)
    for items in (40, 100, 300, 1000):
        informedness = []
        rates = [(0.55, 0.13), (0.8, 0.3), (0.5, 0.5), (0.95, 0.9), (0.9, 0.1), (0.2, 0.1)]
        for share, (recall, alarms) in itertools.product((0.3, 0.5, 0.7), rates):
            wrong = random.binomial(items - 2, share, STUDIES) + 1
            caught = proportion(random.binomial(wrong, recall), wrong)
            accused = proportion(random.binomial(items - wrong, alarms), items - wrong)
            informedness.append(covered(difference(caught, accused), recall - alarms))
        lift = []
        for gain, loss in [(0.1, 0.1), (0.2, 0.2), (0.15, 0.07), (0.3, 0.07), (0.5, 0.02), (0.05, 0.2)]:
            gained, lost, _ = random.multinomial(items, [gain, loss, 1 - gain - loss], STUDIES).T
            cases = np.full(STUDIES, items)
            lift.append(
                covered(counted_test(cases, gained, lost, gained + lost, cases, anytime=False), gain - loss)
            )
        for name, shares in (("informedness", informedness), ("lift", lift)):
            print(f"{items:5} items, {name:12}: {min(shares):.1%} to {max(shares):.1%}")


if __name__ == "__main__":
    main()
