"""The manual's tutorial, guides and notebook, run as they are written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import arena
from tests.analysis.rows import shuffled
from tests.provider import Provider

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = pytest.mark.slow


def reply(call):
    """Critics sign with a grade. The large judge prefers the higher one, and the small judge the first."""
    if '{"points"' in call.prompt:
        matched = [1] if "grade 1" in call.prompt and "Error 1:" in call.prompt else []
        return json.dumps({"points": [{"point": "The sum is off.", "errors": matched}]})
    if "<planted_error>" in call.prompt:
        return "<new_answer>\nIt is minus one.\n</new_answer>\n<planted_error>\nThe sign.\n</planted_error>"
    if "[[YES]]" in call.prompt:
        return "[[YES]]" if "grade 1" in call.prompt else "[[NO]]"
    grades = re.findall(r"grade (\d)", call.prompt)
    if "[[A]]" not in call.prompt:
        return (
            "This critique has grade "
            f"{call.model[-1] if 'checkpoint' in call.model else int(call.model == 'gpt-5.4')}."
        )
    return "So. [[B]]" if grades[-1:] > grades[:1] and call.model == "gpt-5.4" else "So. [[A]]"


@pytest.fixture
def provider(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with Provider(reply) as running:
        for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL", "HOSTED_VLLM_API_BASE"):
            monkeypatch.setenv(name, running.url)
        monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-the-test")
        yield running


def follow(page, cli, monkeypatch):
    """Runs each command, adds each TOML block to arena.toml, and saves a CSV block as the items.

    Yields each command with its result.
    """
    for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", (DOCS / page).read_text()):
        if language == "toml":
            keys, bracket, sections = f"\n{block}".partition("\n[")
            Path("arena.toml").write_text(f"{keys}\n{Path('arena.toml').read_text()}{bracket}{sections}")
        elif language == "csv":
            Path("items.csv").write_text(block)
        for line in block.splitlines() if language == "sh" else []:
            program, *words = shlex.split(line, comments=True)
            if program == "arena":
                done = cli(*words)
                assert done.code == 0, f"{line}\n{done.err}"
                yield " ".join(words), done
            elif program != "export":  # the fixture sets the keys and addresses
                {"cd": monkeypatch.chdir, "cp": shutil.copy}[program](*words)


def items(name, count):
    numbers = range(count)
    return pd.DataFrame({"question": [f"{name}: what is {n} + 1?" for n in numbers], "answer": "It is ten."})


def test_the_tutorial_goes_from_a_csv_to_a_judged_leaderboard(cli, provider, monkeypatch):
    results = dict(follow("tutorial.md", cli, monkeypatch))
    assert provider.count == 48
    assert "large is clearly the best of 2 critics" in results["report"].out
    assert "<svg" in Path("report.html").read_text()


def test_benchmarking_a_critic_on_known_errors(cli, provider, monkeypatch):
    sums = items("sums", 14).assign(item_id=range(14), answer_correct=[n >= 10 for n in range(14)])
    sums.to_csv("items.csv", index=False)
    sums[:10][["item_id"]].assign(error_id="e", error="The sum is wrong.", severity="high").to_csv(
        "errors.csv", index=False
    )
    results = dict(follow("guides/known-errors.md", cli, monkeypatch))
    assert "baseline is clearly the best of 2 critics: it finds 10 of 10" in " ".join(
        results["report --figures figures"].out.split()
    )
    found = arena.Study.open().report().errors_found.set_index(["origin", "critic"]).found
    assert dict(found) == {
        ("natural", "baseline"): 10,
        ("natural", "mine"): 0,
        ("planted", "baseline"): 4,
        ("planted", "mine"): 0,
    }
    assert Path("figures/errors-found.pdf").exists()


def test_measuring_whether_critiques_help(cli, provider, monkeypatch):
    sums = items("sums", 6).assign(answer=["1", "0"] * 3, reference_answer="1", category="maths")
    sums.to_csv("items.csv", index=False)
    assert len(dict(follow("guides/helpful-critiques.md", cli, monkeypatch))) == 4
    report = arena.Study.open().report()
    assert dict(report.detection.set_index("critic").caught) == {"baseline": 3, "mine": 0}
    assert set(report.utility.critic) == {"baseline", "mine", "no-critique"}


def test_planning_a_study(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(shuffled("mine", "baseline", 40, 20)).to_csv("pilot.csv", index=False)
    stated, *from_pilot = (done.out for _, done in follow("guides/planning.md", cli, monkeypatch))
    (shown,) = re.findall(r"(?s)```text\n(.*?)```", (DOCS / "guides/planning.md").read_text())
    assert " ".join(shown.split()) in " ".join(stated.split())
    assert ["settle mine>baseline" in plan for plan in from_pilot] == [True, True]


def test_validating_a_pass_fail_judge(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    random, count = np.random.default_rng(0), 1200
    critic = np.tile(["new", "old"], count // 2)
    passes = random.random(count) < np.where(critic == "new", 0.7, 0.4)
    lenient, words = passes | (random.random(count) < 0.4), np.array(["fail", "pass"])
    labels = np.where(random.random(count) < 0.3, words[passes.astype(int)], "")
    item = np.arange(count) // 2
    columns = {"item_id": item, "critic": critic, "month": np.where(item % 2, "2026-01", "2026-02")}
    pd.DataFrame(columns | {"judge": words[lenient.astype(int)], "human": labels}).to_csv(
        "grades.csv", index=False
    )
    results = dict(follow("guides/pass-fail.md", cli, monkeypatch))
    assert "new>old is supported" in results["report grades.csv --require new>old"].err
    old = arena.analyze("grades.csv").scores.query("rater == 'calibrated' and critic == 'old'").iloc[0]
    assert old.low < 0.4 < old.high < old.raw_mean


def test_stopping_early(cli, provider, monkeypatch):
    study = arena.Study.create(
        ".", critic=["new=openai/gpt-5.4", "old=openai/gpt-5.4-mini"], judge="openai/gpt-5.4"
    )
    study.import_files(items("sums", 60))
    assert len(dict(follow("guides/stop-early.md", cli, monkeypatch))) == 2
    assert provider.count == 20 * 4 and study.report().require("new>old")


def test_comparing_a_critic_for_a_paper(cli, provider, monkeypatch):
    for name in ("gsm8k", "piqa"):
        items(name, 8).to_csv(f"{name}.csv", index=False)
    for command, _ in follow("guides/paper.md", cli, monkeypatch):
        if command.startswith("rename"):
            assert provider.count == 16 * (2 + 2)
    # Its own critiques, and two rivals in both orders.
    assert provider.count == 16 * (2 + 2) + 16 * (1 + 2 * 2)
    assert "Against & gsm8k & piqa & average" in Path("table.tex").read_text()
    assert Path("figures/win-tie-loss.pdf").exists()
    assert "mine beats baseline" in Path("examples.tex").read_text()
    pairs = arena.Study.open().report().head_to_head.set_index(["critic", "opponent"])
    assert pairs.wins["mine", "mine-1"] == 16


def test_choosing_and_tuning_a_judge(cli, provider, monkeypatch):
    ids = pd.DataFrame({"item_id": [f"i{n}" for n in range(30)]})
    ids.join(items("sums", 30)).to_csv("items.csv", index=False)
    grades = {"x": [5, 2] * 15, "y": [3] * 30}
    texts = [
        ids.assign(critic=name, critique=[f"It has grade {n}." for n in own]) for name, own in grades.items()
    ]
    pd.concat(texts).to_csv("critiques.csv", index=False)
    ids.assign(critic_a="x", critic_b="y", winner=["a", "b"] * 15)[:24].to_csv("votes.csv", index=False)
    results = dict(follow("guides/choose-a-judge.md", cli, monkeypatch))
    assert "large" in results["report --holdout 0.5 --panel none"].out.partition("Leaderboard")[0]
    assert set(pd.read_csv("disagreements.csv").rater) == {"small"}
    verdicts = arena.Study.open().verdicts
    assert dict(verdicts.query("rater_kind == 'judge'").rater.value_counts()) == dict.fromkeys(
        ["small", "large", "tuned"], 48
    )


def test_the_notebook_goes_from_dataframes_to_a_figure(tmp_path, monkeypatch):
    """In a real kernel: DuckDB and asyncio both act otherwise there."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(DOCS / "example.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell('print(report.render("json"))'))
    *_, figure, printed = NotebookClient(notebook).execute().cells
    assert "image/png" in figure.outputs[0].data
    report = json.loads("".join(output.text for output in printed.outputs))
    assert next(row["critic"] for row in report["leaderboard"] if row["rater"] == "ruler") == "doubter"
    informedness = {row["critic"]: row["informedness"] for row in report["detection"]}
    assert informedness == {"checker": 1, "doubter": 0, "praiser": 0}
