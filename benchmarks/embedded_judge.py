"""Embedded judges' agreement with people on MetaCritique. Tune on the even items; report on the odd."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.metacritique import study_of, tables

SMOL = "local/HuggingFaceTB/SmolLM2-{}-Instruct"
CANDIDATES = {
    "flan-t5-base": ("local/google/flan-t5-base", "embedded"),
    "flan-t5-large": ("local/google/flan-t5-large", "embedded"),
    "smollm2-360m": (SMOL.format("360M"), "embedded"),
    "smollm2-360m-no-reference": (SMOL.format("360M"), "no_reference"),
    "smollm2-360m-long-prompt": (SMOL.format("360M"), "logprob"),
    "smollm2-1.7b": (SMOL.format("1.7B"), "embedded"),
    "granite-3.3-2b": ("local/ibm-granite/granite-3.3-2b-instruct", "embedded"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds metacritique/")
    parser.add_argument("half", choices=("even", "odd"))
    parser.add_argument("--shortest", type=int, default=50, metavar="N", help="use the N shortest items")
    parser.add_argument("--judge", action="append", choices=CANDIDATES, help="default: all")
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out"), help="where the studies are kept")
    args = parser.parse_args()

    frames = tables(args.data)
    items, critiques, _ = frames
    items = items[items.item_id.str.removeprefix("mc-").astype(int) % 2 == (args.half == "odd")]
    written = critiques.critique.str.len().groupby(critiques.item_id).sum()
    length = items.item_id.map(written) + (items.question + items.answer + items.reference_critique).str.len()
    chosen = items.item_id[length.nsmallest(args.shortest).index]

    folder = args.out / f"judge-{args.half}-{args.shortest}"
    config = ""
    for name in args.judge or CANDIDATES:  # one at a time, so that only one is in memory
        model, prompt = CANDIDATES[name]
        config += f'[judges."{name}"]\nmodel = "{model}"\nmode = "logprob"\nprompt = "{prompt}"\n'
        study = study_of(folder, config, frames, chosen)
        embedded = (folder / "prompts" / "embedded.md").read_text(encoding="utf-8")
        no_reference = '{% set reference_critique = "" %}\n' + embedded
        (folder / "prompts" / "no_reference.md").write_text(no_reference, encoding="utf-8")
        study.run()
    study = study_of(folder, config + '[scorers.rouge_1]\nmetric = "rouge_1"\n', frames, chosen)
    study.run()

    report = study.report()
    agreement, letters = (
        each.agreement.query("other == 'humans'").set_index("rater")
        for each in (report, study.report(swap="strict"))
    )
    columns = ["items", "comparisons", "agreement", "agreement_low", "agreement_high", "kappa"]
    position = report.raters.set_index("rater")[["invalid", "first_position_rate", "swap_consistency"]]
    table = pd.concat(
        [agreement[columns], letters.agreement.rename("letters_only"), position], axis=1, join="inner"
    )
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
