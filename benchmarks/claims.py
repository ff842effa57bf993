"""How often the report says "x is clearly the best", and `--require 'x>y'` passes, where the truth is known.

In a trap the claim is false, and at most 7% of studies should get it. Of sound studies, 90% should.

    python -m benchmarks.claims [--studies 200] [NAME ...]
"""

import argparse

from tests.analysis.claims.studies import SOUND, TRAPS, claims_of, tables_of

MOST_FALSE, LEAST_TRUE = 0.07, 0.9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these kinds of study")
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000, help="of the first study")
    args = parser.parse_args()
    print(f"{'':56}{'headline':>9}{'gate':>7}{'either':>8}")
    missed = 0
    for name, study in (TRAPS | SOUND).items():
        if args.names and name not in args.names:
            continue
        found = [claims_of(tables_of(study, args.seed + seed)) for seed in range(args.studies)]
        headline, gate = (sum(column) / args.studies for column in zip(*found, strict=True))
        either = sum(map(any, found)) / args.studies
        is_met = either <= MOST_FALSE if name in TRAPS else min(headline, gate) >= LEAST_TRUE
        missed += not is_met
        label = f"{'trap' if name in TRAPS else 'sound'}: {name.replace('_', ' ')}"
        print(f"{label:56}{headline:9.1%}{gate:7.1%}{either:8.1%}{'' if is_met else '  missed'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
