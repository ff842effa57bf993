"""What goes into a paper: the focus table, the methods and the examples."""

import csv
import io
import json
import shutil
import subprocess

import pandas as pd
import pytest

import arena
from tests.analysis.rows import report, row, shuffled, verdict
from tests.needs import lacking


def compiled(folder, *inputs):
    """The text of the PDF. Anything that sticks out of the page fails."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        lacking("pdflatex and pdftotext")
    body = "".join(rf"\input{{{name}}}" for name in inputs)
    preamble = r"\documentclass{article}\usepackage{booktabs}"
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=folder, check=True, capture_output=True)
    log = (folder / "paper.log").read_text(errors="replace")
    assert "too large" not in log
    assert [line for line in log.splitlines() if "Overfull" in line and "in paragraph" in line] == []
    return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, text=True)


@pytest.fixture(scope="module")
def two_sources():
    verdicts = [
        *shuffled("mine", "weak", 45, 5),
        *shuffled("mine", "even", 20, 20, 10),
        *shuffled("even", "weak", 30, 20),
    ]
    items = [{"item_id": str(n), "source": "gsm8k" if n < 40 else "piqa"} for n in range(50)]
    return report({"focus": "mine", "by": "source"}, verdicts=verdicts, items=items)


def test_the_table_has_rivals_by_data_sets_with_intervals_n_stars_and_an_average(two_sources):
    lines = two_sources.to_markdown("focus").splitlines()
    assert "| Against | gsm8k | piqa | average | mean of categories |" in lines
    (weak,) = [line.replace("\\", "") for line in lines if line.startswith("| weak")]
    cells = weak.split(" | ")
    assert cells[1].startswith("100.0%*** (") and cells[1].endswith("–100; n=40)")
    assert (
        cells[2].startswith("50.0% (") and cells[3].startswith("90.0%***") and cells[4].startswith("75.0% (")
    )


def test_its_cells_are_the_tests_of_head_to_head(two_sources):
    for cell in two_sources.focus.query("source in ('gsm8k', 'piqa')").itertuples():
        pair = row(two_sources.head_to_head, source=cell.source, critic="mine", opponent=cell.opponent)
        assert (cell.low, cell.high, cell.p_value) == pytest.approx((pair.low, pair.high, pair.p_value))


def test_criteria_have_no_average():
    verdicts = [*shuffled("x", "y", 8, 2), *shuffled("x", "y", 1, 9, criterion="locates")]
    table = report({"focus": "x", "by": "criterion"}, verdicts=verdicts).focus
    assert dict(table[["criterion", "win_rate"]].values) == pytest.approx({"overall": 0.8, "locates": 0.1})


def test_the_methods_say_what_was_done():
    both = [*shuffled("x", "y", 6), *shuffled("y", "x", 1, 5)]
    said = report({"swap": "strict", "method": "elo"}, verdicts=both).methods
    assert all(part in said for part in ("2 critics", "6 items", "both orders", "a win needed both", "Elo"))
    assert "both orders" not in report(verdicts=shuffled("x", "y", 6)).methods


@pytest.mark.slow
def test_a_wide_table_is_split_and_never_shrunk_past_reading(tmp_path):
    rivals = [f"some-organisation/a-rather-long-model-name-{number}b" for number in range(14)]
    verdicts = [each for rival in rivals for each in shuffled("mine", rival, 20, 4)]
    items = [{"item_id": str(number), "category": f"data_set_{number % 12}"} for number in range(24)]
    wide = report({"focus": "mine"}, verdicts=verdicts, items=items)
    assert r"\tiny" not in wide.save(tmp_path / "table.tex", table="focus").read_text()
    assert compiled(tmp_path, "table").count("n=2") == 14 * (12 + 2)
    assert max(map(len, wide.render(table="focus").splitlines())) <= 100


@pytest.fixture
def texts(tmp_path):
    verdicts = [
        verdict(1, "mine", "rival", "a", reason="First is exact ≥ 数 😀 „so“."),
        verdict(1, "rival", "mine", "b", reason="Second is exact."),
        verdict(2, "mine", "rival", "a"),
        verdict(2, "rival", "mine", "tie"),
        verdict(3, "mine", "rival", "b", reason="Vague."),
        verdict(3, "rival", "mine", "a"),
        verdict(4, "mine", "rival", "tie"),
    ]
    items = pd.DataFrame({"item_id": list("1234"), "question": "6 x 7?", "answer": "48"})
    critiques = pd.concat(
        [
            items[["item_id"]].assign(critic="mine", critique="=42 <b>\\input{x}</b>\n```\n$5 & 100%\x1b[2J"),
            items[["item_id"]].assign(critic="rival", critique="Fine."),
        ]
    )
    (tmp_path / "data").mkdir()
    for name, frame in {
        "verdicts": pd.DataFrame(verdicts).assign(rater="j"),
        "items": items,
        "critiques": critiques,
    }.items():
        frame.to_json(tmp_path / "data" / f"{name}.jsonl", orient="records", lines=True)
    return tmp_path / "data"


def test_examples_are_the_clearest_first_with_the_reasons_for_both_orders(texts):
    table = arena.analyze(texts).examples("mine")
    assert table[["result", "item_id", "outcome"]].values.tolist() == [
        ["win", "1", 1],
        ["win", "2", 0.75],
        ["loss", "3", 0],
    ]
    assert "(A was mine, B was rival):\nFirst" in table.reason[0] and "Second is exact" in table.reason[0]
    assert (table.question[0], table.opponent_critique[0]) == ("6 x 7?", "Fine.")
    assert list(arena.analyze(texts).examples("rival", count=1).item_id) == ["3", "1"]


@pytest.mark.slow
def test_examples_keep_text_as_text_in_every_format(cli, texts, tmp_path):
    def shown(format):
        return cli("examples", "mine", texts, "--format", format).out

    assert "\x1b" not in shown("text") and "$5 & 100%" in shown("text")
    assert "&lt;b&gt;" in shown("html") and "<b>\\input" not in shown("html")
    assert "````text\n=42" in shown("markdown")
    assert next(csv.DictReader(io.StringIO(shown("csv"))))["critique"].startswith("'=42")
    assert len(json.loads(shown("json"))["examples"]) == 3
    assert cli("examples", "mine", texts, "-o", tmp_path / "examples.tex").code == 0
    printed = compiled(tmp_path, "examples")
    assert "$5 & 100%" in printed and "[U+6570]" in printed


def test_examples_of_an_unknown_critic_or_rater_say_which_there_are(cli, texts):
    assert 'Did you mean "mine"' in cli("examples", "mien", texts).err
    assert "Use one of: j" in cli("examples", "mine", texts, "--judged-by", "nobody").err
