"""CPU time and peak memory of whole commands that import, export and report, and a kill part-way.

python -m benchmarks.import_speed [--verdicts N] [--against CHECKOUT]

With another checkout, each command is run there too, and the ratio of the times is given.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from random import Random

CHECKOUT = Path(__file__).parents[1]


def write_votes(path, count):
    rng = Random(0)
    with path.open("w") as stream:
        stream.write("item_id,critic_a,critic_b,winner\n")
        for _ in range(count):
            first, second = rng.sample(range(100), 2)
            winner = rng.choice(["a", "b", "tie"])
            stream.write(f"item-{rng.randrange(count // 10 + 1)},critic-{first},critic-{second},{winner}\n")


def start(study, *words, checkout=CHECKOUT):
    study.mkdir(exist_ok=True)
    (study / "arena.toml").touch()
    command = [sys.executable, "-m", "arena", *words, "--study", study]
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=checkout, env=environment
    )


def measure(checkout, study, *words):
    _, status, usage = os.wait4(start(study, *words, checkout=checkout).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def contents(study):
    with closing(sqlite3.connect(study / "study.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(database.iterdump())


def count(study):
    with closing(sqlite3.connect(study / "study.db")) as database:
        return database.execute("SELECT count(*) FROM verdicts").fetchone()[0]


def kill_part_way(study, votes):
    before, log = contents(study), study / "study.db-wal"
    process = start(study, "import", votes)
    while not log.exists() or log.stat().st_size < votes.stat().st_size // 2:
        assert process.poll() is None, "the import ended before it could be killed"
        time.sleep(0.01)
    process.kill()
    process.wait()
    written = log.stat().st_size
    assert contents(study) == before
    print(f"killed with {written / 2**20:.0f} MB written: the study is as it was", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1_000_000)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="another version to compare with")
    args = parser.parse_args()
    checkouts = {"own": CHECKOUT, **({"other": args.against.resolve()} if args.against else {})}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        votes = folder / "votes.csv"
        write_votes(folder / "first.csv", 10)
        write_votes(votes, args.verdicts)
        for name, checkout in checkouts.items():
            measure(checkout, folder / name, "import", folder / "first.csv")
        kill_part_way(folder / "own", votes)
        for label, study, *words in (
            ("import a CSV file", "{}", "import", str(votes)),
            ("import it again", "{}", "import", str(votes)),
            ("export as JSON Lines", "{}", "export", f"{folder}/{{}}-export"),
            ("import that export", "{}-copy", "import", f"{folder}/{{}}-export"),
            ("report on the study", "{}", "report"),
        ):
            found = [
                measure(checkout, folder / study.format(name), *(word.format(name) for word in words))
                for name, checkout in checkouts.items()
            ]
            figures = " against ".join(f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in found)
            ratio = f": {found[0][0] / found[1][0]:.2f} times the time" if args.against else ""
            print(f"{label}: {figures}{ratio}", flush=True)
        assert count(folder / "own") == count(folder / "own-copy") == args.verdicts + 10


if __name__ == "__main__":
    main()
