"""A longer run of the fuzz tests: damaged files through the readers and the import.

python -m benchmarks.import_fuzz [--files N] [--first-seed N]
"""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.importers.fuzzing import try_file


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2_000)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    outcomes = Counter()
    for seed in range(args.first_seed, args.first_seed + args.files):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                outcomes["files read" if try_file(seed, Path(scratch) / "case") else "files refused"] += 1
            except Exception as error:
                outcomes["faults"] += 1
                print(f"seed {seed}:", ascii(traceback.format_exception(error, limit=-2)), flush=True)
    print(dict(outcomes))
    return int(outcomes["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
