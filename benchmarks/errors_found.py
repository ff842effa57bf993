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

from arena._stats.ratios import ratio_intervals
from tests.analysis.errors.studies import read, true_f1

CRITICS = {"quiet": (0.15, 0.2), "middling": (0.5, 1.5), "wordy": (0.7, 5), "sharp": (0.85, 0.5)}


def coverage(studies: int) -> None:
    """The counts are drawn as `read` draws them, and go straight to the table's own interval."""
    random = np.random.default_rng(0)
    for items, most_errors in (50, 4), (500, 4), (50, 1), (500, 1):
        study, item = np.divmod(np.arange(studies * items), items)
        held = []
        for name, (recall, false_points) in CRITICS.items():
            known = random.integers(1, most_errors + 1, len(item))
            found = random.binomial(known, random.beta(3 * recall, 3 * (1 - recall), len(item)))
            false = random.poisson(false_points * random.gamma(2, 0.5, len(item)))
            f1 = ratio_intervals(2 * found, known + found + false, item, study)
            truth = true_f1(recall, false_points, most_errors)
            held.append(f"{name} {np.mean((f1.low <= truth) & (truth <= f1.high)):.1%}")
        print(f"{items} items, up to {most_errors} errors each: {', '.join(held)}", flush=True)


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
