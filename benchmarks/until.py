"""How many calls `arena run --until` takes, and how often it ends on a false claim.

python -m benchmarks.until [--studies N]

Whole runs, with a judge that is a function, give the share of the calls. The rate of false claims needs
thousands of studies, so there the run's own order and waves meet the report's interval with no store.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import arena
from arena._run.until import Until
from arena._stats.intervals import mean_interval
from tests.run.studies import make_study

ITEMS = 2000


def outcomes(rate, seed):
    """Whether x wins each item, in the worst order for a file: all of its wins first."""
    return np.sort(np.random.default_rng(seed).random(ITEMS) < rate)[::-1]


def whole_run(rate, seed):
    """The share of the items that were judged, and whether a claim was supported."""
    wins = outcomes(rate, seed)
    with tempfile.TemporaryDirectory() as path:
        make_study(Path(path), "", items=0)
        study = arena.Study.open(path)
        ids = [f"{seed}-{number}" for number in range(ITEMS)]  # the order depends on the ids
        for critic in "xy":
            texts = {"item_id": ids, "question": ids, "answer": wins.astype(str), "critique": critic}
            study.import_files(pd.DataFrame({**texts, "critic": critic}))
        study.add_judge("j", lambda item, a, b: "a" if (a == "x") == (item.answer == "True") else "b")
        done = study.run(until="x>y")
        return done.work.done.sum() / (2 * ITEMS), done.settled


def simulated(rate, seed, batched):
    wins, sample = outcomes(rate, seed).astype(float), []
    ids = [f"{seed}-{number}" for number in range(ITEMS)]
    for wave in Until({}, print).waves(ids, batched=batched):
        sample += [int(item_id.partition("-")[2]) for item_id in wave]
        found = mean_interval(wins[sample], np.arange(len(sample)), anytime=True)
        if found.p_value < 0.05:
            return len(sample) / ITEMS, True
    return 1.0, False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=20, help="whole runs with a true 65%%")
    studies = parser.parse_args().studies
    for batched in (False, True):
        share = statistics.fmean(simulated(0.65, seed, batched)[0] for seed in range(500))
        false = statistics.fmean(simulated(0.5, seed, batched)[1] for seed in range(2000))
        kind = "Batches" if batched else "Usual calls"
        print(f"{kind}: {share:.1%} of the calls at 65%; a false claim in {false:.1%} of 2,000 equal pairs")
    runs = [whole_run(0.65, seed) for seed in range(studies)]
    alike = sum(run == simulated(0.65, seed, False) for seed, run in enumerate(runs))
    share = statistics.fmean(share for share, _ in runs)
    print(f"{studies} whole runs: {share:.1%} of the calls; {alike} stopped just where the simulation does")


if __name__ == "__main__":
    main()
