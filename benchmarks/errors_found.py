"""Whether F1's intervals hold the truth, and what a million points cost.

python -m benchmarks.errors_found coverage [--studies 2000]
python -m benchmarks.errors_found speed
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from arena._analysis.errors.errors_found import errors_found
from tests.analysis.errors.studies import read, true_f1
from tests.observed import evidence

CRITICS = {"quiet": (0.15, 0.2), "middling": (0.5, 1.5), "wordy": (0.7, 5), "sharp": (0.85, 0.5)}
#: Studies are analysed this many at a time, each under a reader of its own.
TOGETHER = 100


def coverage(studies: int) -> None:
    for items, most_errors in (50, 4), (500, 4), (50, 1), (500, 1):
        tables = []
        for start in range(0, studies, TOGETHER):
            made = [_study(seed, items, most_errors) for seed in range(start, start + TOGETHER)]
            tables.append(
                errors_found(evidence(**{name: pd.concat([one[name] for one in made]) for name in made[0]}))
            )
        table = pd.concat(tables, ignore_index=True)
        truth = table.critic.map({name: true_f1(*rates, most_errors) for name, rates in CRITICS.items()})
        held = truth.between(table.low, table.high).groupby(table.critic).mean()
        print(
            f"{items} items, up to {most_errors} errors each:",
            ", ".join(f"{name} {held[name]:.1%}" for name in CRITICS),
            flush=True,
        )


def _study(seed: int, items: int, most_errors: int) -> dict[str, pd.DataFrame]:
    study = read(np.random.default_rng(seed), items, CRITICS, reader=f"r{seed}", most_errors=most_errors)
    return {name: rows.assign(item_id=f"{seed}/" + rows.item_id) for name, rows in study.items()}


def speed() -> None:
    critics, seconds = {f"critic-{n}": (0.3 + 0.05 * n, 2) for n in range(10)}, []
    for points in 100_000, 1_000_000:
        with tempfile.TemporaryDirectory() as folder:
            study = read(np.random.default_rng(0), points // 34, critics)
            made = study["points"]
            made["point"] += (
                "oint "
                + made.entry.astype(str)
                + " of a critique, which names a line and what is wrong there"
            )
            made.drop(columns="entry").to_csv(Path(folder, "points.csv"), index=False)
            study["errors"].to_csv(Path(folder, "errors.csv"), index=False)
            process = subprocess.Popen(
                [sys.executable, "-m", "arena", "report", folder], stdout=subprocess.DEVNULL
            )
            _, status, used = os.wait4(process.pid, 0)
            assert status == 0
        seconds.append(used.ru_utime + used.ru_stime)
        print(f"{len(made):,} points: {seconds[-1]:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB")
    print(
        f"Ten times the points take {seconds[1] / seconds[0]:.1f} times as long. The limits are 10, and "
        "1,024 MB."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["coverage", "speed"])
    parser.add_argument("--studies", type=int, default=2000)
    args = parser.parse_args()
    coverage(args.studies) if args.what == "coverage" else speed()
