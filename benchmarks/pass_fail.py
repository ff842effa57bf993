"""Corrected pass rates: their error beside ppi_py's and judgy's, coverage, drift, readers and speed.

Install the peers in an environment of their own, and give that environment's Python:

    python -m venv /tmp/peers && /tmp/peers/bin/pip install ppi-python judgy
    python -m benchmarks.pass_fail error --data DATA/pass_fail --peers /tmp/peers/bin/python
    python -m benchmarks.pass_fail coverage drift reader speed
"""

import argparse
import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import arena
from arena._analysis.evidence import Evidence
from arena._analysis.options import Options
from arena._analysis.scores.correction import correct
from arena._analysis.scores.error_rates import error_rates
from arena._core.observations import Observations
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.calibration.means import Labels, Means, estimate_means
from arena._stats.proportions import alike_in_every_group
from benchmarks.leaderboard_speed import ARENA, medians
from benchmarks.simulate import World

BEST_JUDGE = "gpt-4-0125-preview"
#: judgy's estimate does not depend on its resamples, which only give its interval.
PEERS = """
import json, sys
import numpy as np
from judgy import estimate_success_rate
from ppi_py import ppi_mean_pointestimate

truth, judge, draws = map(np.array, json.load(sys.stdin))
found = []
for rows in draws:
    given = truth[rows], judge[rows], np.delete(judge, rows)
    by_judgy = estimate_success_rate(*(each.astype(int) for each in given), bootstrap_iterations=20)[0]
    found.append([float(ppi_mean_pointestimate(*given)[0]), float(by_judgy)])
print(json.dumps(found))
"""
NO_ITEMS = Evidence(Observations(), Options())


def corrected(
    truth: FloatArray, judges: FloatArray, system: IntArray, rows: IntArray
) -> tuple[Means, Means | None]:
    """The labels' own means, and the report's `calibrated`, with its check of the sample."""
    item = np.arange(len(truth))
    labels = Labels(int(system.max()) + 1, system, item, rows, truth[rows], np.ones(len(rows)))
    scores = {str(name): score for name, score in enumerate(judges.T)}
    found = correct(NO_ITEMS, labels, item, scores, (0, 1), None)
    return estimate_means(labels, None, (0, 1), anytime=False), found.means


def error(data: Path, peers: str, studies: int) -> None:
    """Systems are pooled, as the peers know of one only. A withheld estimate counts as the labels' own."""
    passed = {"pass": 1.0, "fail": 0.0}
    people, judges = (pd.read_csv(data / name) for name in ("humans.csv", "judges.csv"))
    table = judges.assign(score=judges.score.map(passed)).pivot(
        index="item_id", columns="rater", values="score"
    )
    table, truth = table.loc[people.item_id], people.score.map(passed).to_numpy()
    rng, one = np.random.default_rng(1), np.zeros(len(truth), dtype=np.int64)
    draws = [np.sort(rng.choice(len(truth), 100, replace=False)) for _ in range(studies)]
    sent = json.dumps([truth.tolist(), table[BEST_JUDGE].tolist(), np.array(draws).tolist()])
    done = subprocess.run([peers, "-c", PEERS], input=sent, capture_output=True, text=True, check=True)
    found = dict(zip(("ppi_py", "judgy"), np.array(json.loads(done.stdout)).T, strict=True))
    found["labels alone"] = truth[np.array(draws)].mean(axis=1)
    for name, used in (("calibrated, that judge", table[[BEST_JUDGE]]), ("calibrated, all twelve", table)):
        means = [corrected(truth, used.to_numpy(), one, rows) for rows in draws]
        found[name] = np.array([(ours or own).mean[0] for own, ours in means])
        print(f"{name}: withheld in {sum(ours is None for _, ours in means)} of {studies}")
    errors = {name: np.mean((each - truth.mean()) ** 2) for name, each in found.items()}
    for name, own in errors.items():
        print(
            f"{name:24} {own:.5f}  {own / errors['ppi_py']:.3f} of ppi_py's, "
            f"{own / errors['judgy']:.3f} of judgy's"
        )


def coverage(studies: int) -> None:
    """5,000 texts and a judge that is 85% right. To favour a system, it passes a third of its fails."""
    rng = np.random.default_rng(2)
    print("rate labels favours covered width/labels' error/labels' withheld")
    for rate, count, favours in itertools.product((0.5, 0.95), (50, 200, 1000), (False, True)):
        system, found = np.arange(5000) % (1 + favours), []
        for _ in range(studies):
            truth = (rng.random(5000) < rate).astype(float)
            judge = np.where(rng.random(5000) < 0.85, truth, 1 - truth)
            judge[(system == 1) & (rng.random(5000) < 1 / 3)] = 1
            own, ours = corrected(
                truth, judge[:, None], system, np.sort(rng.choice(5000, count, replace=False))
            )
            means = ours or own
            covered = (means.low <= rate) & (rate <= means.high) & (ours is not None)
            figures = (
                covered,
                means.high - means.low,
                own.high - own.low,
                (means.mean - rate) ** 2,
                (own.mean - rate) ** 2,
            )
            found.append([*map(np.mean, figures), ours is None])
        held, width, own_width, squared, own_squared, withheld = np.mean(found, axis=0)
        print(
            f"{rate:4} {count:6} {favours!s:7} {held:7.1%} {width / own_width:13.3f} "
            f"{squared / own_squared:13.3f} {withheld:8.1%}"
        )


def drift(studies: int) -> None:
    """200 labels a month. The share of passes moves from month to month, which is no drift."""
    rng = np.random.default_rng(3)
    for right in ([0.92] * 2, [0.92] * 6, [0.75] * 6, [0.92, 0.75], [0.92] * 5 + [0.75]):
        month, reported = np.repeat(np.arange(len(right)), 200), 0
        for _ in range(studies):
            true = rng.random(len(month)) < rng.uniform(0.3, 0.95, len(right))[month]
            said = (true == (rng.random(len(month)) < np.array(right)[month])).astype(float)
            rates = error_rates(said, true, np.ones(len(month)), np.arange(len(month)), month, len(right))
            reported += alike_in_every_group(rates.positive, rates.negative) < 0.05
        print(f"agreement {right}: drift in {reported / studies:.1%} of {studies}")


def reader(studies: int) -> None:
    """A true informedness of 0.70 on 600 answers, a reader that is 90% right, and 150 labels."""
    rng, found = np.random.default_rng(4), []
    for _ in range(studies):
        wrong = rng.random(600) < 0.5
        says = wrong == (rng.random(600) < 0.85)
        items = pd.DataFrame({"item_id": range(600), "answer_correct": ~wrong})
        read = pd.DataFrame(
            {"item_id": range(600), "critic": "x", "finds_error": says == (rng.random(600) < 0.9)}
        )
        labels = read.assign(finds_error=says, rater="ann", rater_kind="human").sample(150, random_state=rng)
        row = arena.analyze(items, read, labels).detection.iloc[0]
        found.append([row.raw_informedness, row.informedness, row.low <= 0.7 <= row.high])
    raw, mean, held = np.mean(found, axis=0)
    print(
        f"informedness {raw:.3f} raw and {mean:.3f} corrected, covered in {held * studies:.0f} of {studies}"
    )


def speed(rounds: int) -> None:
    """Whole processes. Ten systems on 100,000 items, with 2,000 labels."""
    rng, size = np.random.default_rng(5), 1_000_000
    truth = rng.random(size) < 0.5 + np.arange(size) % 10 / 50
    texts = pd.DataFrame(
        {"item_id": np.arange(size) // 10, "critic": [f"s{n}" for n in range(10)] * (size // 10)}
    )
    judged = texts.assign(
        score=np.where(truth == (rng.random(size) < 0.85), "pass", "fail"), rater="j", rater_kind="judge"
    )
    labels = texts.assign(score=np.where(truth, "pass", "fail"), rater="ann", rater_kind="human")
    with tempfile.TemporaryDirectory() as folder:
        scores, votes = Path(folder, "scores.csv"), Path(folder, "votes.csv")
        pd.concat([judged, labels.sample(2000, random_state=rng)]).to_csv(scores, index=False)
        World(100, size // 10).verdicts(votes=size).to_csv(votes, index=False)
        of_scores, of_votes = medians(rounds, [*ARENA, "report", scores], [*ARENA, "report", votes])
    print(f"scores: {of_scores}\nvotes: {of_votes}")
    print(f"{of_scores.processor_seconds / of_votes.processor_seconds:.2f} times the processor time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=["error", "coverage", "drift", "reader", "speed"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peers")
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    for part in given.parts:
        {
            "error": lambda: error(given.data, given.peers, given.studies),
            "coverage": lambda: coverage(given.studies),
            "drift": lambda: drift(given.studies),
            "reader": lambda: reader(60),
            "speed": lambda: speed(given.rounds),
        }[part]()
