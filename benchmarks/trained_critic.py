"""A trained critic against its base model and the published critics, on the MetaCritique items."""

import argparse
import json
from pathlib import Path

from benchmarks.metacritique import study_of, tables

STUDY = """
pairing = "baseline"
baseline = "trained"

[critics.trained]
model = {trained}
prompt = "shepherd"
params = {{ max_tokens = 96, repetition_penalty = 1.15 }}

[critics.base]
model = {base}
prompt = "shepherd"
params = {{ max_tokens = 96, repetition_penalty = 1.15 }}

[scorers.rouge_l]
metric = "rouge_l"

[scorers.bertscore]
metric = "bertscore"
"""
JUDGE = """
[judges.flan-t5-large]
model = "local/google/flan-t5-large"
mode = "logprob"
prompt = "embedded"
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds metacritique/")
    parser.add_argument("critic", type=Path, help="the folder that `arena train` made")
    parser.add_argument(
        "--judged", type=int, default=100, metavar="N", help="the judge sees the first N items"
    )
    parser.add_argument("--out", type=Path, default=Path("benchmarks/out"), help="where the study is kept")
    args = parser.parse_args()

    record = json.loads((args.critic / "training.json").read_text(encoding="utf-8"))
    models = {"trained": args.critic.resolve(), "base": record["settings"]["base"]}
    config = STUDY.format_map({name: json.dumps(f"local/{model}") for name, model in models.items()})
    frames, folder = tables(args.data), args.out / "trained-critic"
    study_of(folder, config, frames, frames[0].item_id).run()

    study = study_of(folder, config + JUDGE, frames, frames[0].item_id)
    judged = study.report().comparisons.query("rater == 'flan-t5-large'").item_id.nunique()
    if judged < args.judged:
        study.run(limit=args.judged - judged)

    report = study.report()
    print(f"Held-out loss: {record['held_out_loss']}")
    for table in (
        report.head_to_head.query("critic == 'trained'"),
        report.leaderboard,
        report.agreement.query("other == 'humans'").iloc[:, :7],
        report.table("coverage"),
    ):
        print(table.round(3).to_string(index=False), end="\n\n")


if __name__ == "__main__":
    main()
