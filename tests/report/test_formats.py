import csv
import io
import json
import shutil
import subprocess

import pandas as pd
import pytest

import arena
from arena._analysis.table_list import TABLE_SPECS
from arena._core.text import percent
from tests.analysis.rows import series
from tests.needs import lacking

AWKWARD = ["a_b & $5$ 100% #1", "[x]|<script>*y*</script>", "=1+1 \\textbf{z} ~^--\x1b[31m"]
FORMATS = ("text", "json", "csv", "markdown", "latex", "html")


def votes(path, critics=("new", "old"), wins=30, losses=10, rater="j", kind="judge"):
    """Each critic beats each later one on `wins` items, and loses on `losses`."""
    rows = [
        (f"i{n}", *((x, y), (y, x))[n % 2], "ab"[(n >= wins) ^ n % 2], rater, kind)
        for n in range(wins + losses)
        for place, x in enumerate(critics)
        for y in critics[place + 1 :]
    ]
    columns = ["item_id", "critic_a", "critic_b", "winner", "rater", "rater_kind"]
    pd.DataFrame(rows, columns=columns).to_csv(path, index=False)
    return path


@pytest.fixture
def plain(tmp_path):
    return votes(tmp_path / "votes.csv")


@pytest.fixture
def awkward(tmp_path):
    judge = votes(tmp_path / "judge.csv", AWKWARD, rater="_j$1$")
    return judge, votes(tmp_path / "people.csv", AWKWARD, 25, 15, rater="p", kind="human")


def test_json_is_one_object_with_settings_warnings_and_tables(cli, plain):
    done = cli("report", plain, "--format", "json", "--swap", "strict")
    report = json.loads(done.out, parse_constant=pytest.fail)
    assert report["settings"]["swap"] == "strict"
    assert {"warnings", "leaderboard", "head_to_head", "raters", "agreement", "scores", "bias"} <= set(report)
    assert "comparisons" not in report
    (row,) = [row for row in report["head_to_head"] if row["critic"] == "new"]
    assert (row["wins"], row["ties"], row["losses"], row["win_rate"]) == (30, 0, 10, 0.75)
    assert report["raters"][0]["swap_consistency"] is None
    assert report["warnings"] == [] and "one order only" in report["notes"][0]["note"]


def test_one_table_comes_alone(cli, plain):
    report = json.loads(cli("report", plain, "--format", "json", "--table", "comparisons").out)
    assert list(report) == ["settings", "warnings", "comparisons"]
    assert len(report["comparisons"]) == 40


def test_the_terminal_shows_percentages_and_keeps_warnings_off_standard_output(cli, plain):
    done = cli("report", plain)
    assert done.code == 0
    assert done.out.startswith("By j, new is clearly the best of 2 critics")
    assert "74.9%" in done.out
    assert done.err == ""
    thin = cli("report", votes(plain, wins=3, losses=1))
    assert "warning:" in thin.err and "warning:" not in thin.out


def test_the_findings_claim_no_winner_on_thin_evidence(cli, tmp_path):
    opening = " ".join(cli("report", votes(tmp_path / "v.csv", wins=4, losses=0)).out.split())
    assert "but old could also be first" in opening
    assert "no critic is ahead" in cli("report", votes(tmp_path / "v.csv", wins=5, losses=5)).out


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_study_reports_in_every_format(cli, tmp_path, format):
    cli("init", tmp_path)
    done = cli("report", "--study", tmp_path, "--format", format)
    assert done.code == 0
    assert {"json": '"leaderboard": []', "csv": "rater,critic,rating"}.get(
        format, "no comparisons yet"
    ) in done.out


@pytest.mark.slow
def test_every_table_can_be_shown_alone_and_read_in_python(cli, awkward):
    report = arena.analyze(*awkward)
    for name in TABLE_SPECS:
        assert getattr(report, name) is report.table(name)
        done = cli("report", *awkward, "--table", name, "--format", "markdown")
        assert done.code == 0 and done.out.startswith("## "), name


def test_names_cannot_drive_a_terminal(cli, awkward):
    done = cli("report", *awkward)
    assert "\x1b" not in done.out + done.err
    assert AWKWARD[1] in done.out


def test_names_are_text_in_csv(cli, awkward):
    critics = {
        row["critic"] for row in csv.DictReader(io.StringIO(cli("report", *awkward, "--format", "csv").out))
    }
    assert critics == {AWKWARD[0], AWKWARD[1], f"'{AWKWARD[2]}"}


def test_names_are_text_in_markdown(cli, awkward):
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("js-default").parse(cli("report", *awkward, "--format", "markdown").out)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert set(AWKWARD[:2]) <= {children[0].content for children in inline if len(children) == 1}


@pytest.mark.slow
def test_latex_compiles_with_booktabs_alone_and_prints_the_names(cli, awkward, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        lacking("pdflatex and pdftotext")
    assert cli("report", *awkward, "--focus", AWKWARD[0], "-o", tmp_path / "tables.tex").code == 0
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)
    printed = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path, text=True)
    assert "& $5$ 100% #1" in printed
    assert AWKWARD[1] in printed


def test_latex_escapes_names(cli, awkward):
    latex = cli("report", *awkward, "--format", "latex", "--table", "leaderboard").out
    assert r"a\_b \& \$5\$ 100\% \#1" in latex
    assert r"\textbackslash{}textbf\{z\}" in latex
    assert r"\toprule" in latex


@pytest.mark.slow
def test_figures_are_saved_as_svg_and_pdf(cli, awkward, tmp_path):
    assert cli("report", *awkward, "--figures", tmp_path / "figures").code == 0
    for name in ("ratings", "win-rates", "judges-and-people"):
        assert (tmp_path / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "a_b &amp; $5$ 100% #1" in (tmp_path / "figures" / f"{name}.svg").read_text()


def test_focus_gives_people_first_and_then_the_judge(cli, awkward):
    shown = cli("report", *awkward, "--focus", AWKWARD[0], "--table", "focus").out
    rows = [line.split() for line in shown.splitlines() if "n=40" in line]
    assert [(row[0], row[-3][:5]) for row in rows] == [("humans", "62.5%")] * 2 + [("_j$1$", "75.0%")] * 2


@pytest.mark.slow
def test_by_splits_the_tables_in_every_format(cli, plain, tmp_path):
    items = pd.DataFrame({"item_id": [f"i{n}" for n in range(40)], "question": "q", "answer": "a"})
    items.assign(category=["sums"] * 20 + ["logic"] * 20).to_csv(tmp_path / "items.csv", index=False)
    for format in FORMATS:
        assert (
            "logic"
            in cli("report", plain, tmp_path / "items.csv", "--by", "category", "--format", format).out
        )
    table = arena.analyze(plain, tmp_path / "items.csv", by="category").head_to_head
    assert dict(table[table.critic == "new"][["category", "win_rate"]].values) == {"sums": 1, "logic": 0.5}


@pytest.mark.parametrize(("claim", "code"), [("new>old", 0), ("old>new", 1), ("new>nobody", 1), ("new", 2)])
def test_require_sets_the_exit_code(cli, plain, claim, code):
    assert cli("report", plain, "--require", claim).code == code


def test_the_output_never_replaces_the_data(cli, plain):
    before = plain.read_bytes()
    assert cli("report", plain, "-o", plain).code == 2
    assert plain.read_bytes() == before


@pytest.mark.parametrize(
    ("value", "shown"), [(0, "0.0%"), (0.0001, "<0.1%"), (0.9999, ">99.9%"), (1, "100.0%")]
)
def test_a_rate_reads_as_certain_only_if_it_is(value, shown):
    assert percent(value) == shown


def test_python_options_are_checked(plain):
    with pytest.raises(arena.ArenaError, match='Did you mean "method"'):
        arena.analyze(plain, methd="elo")
    with pytest.raises(arena.ArenaError, match="swap cannot be"):
        arena.analyze(plain, swap="both")
    with pytest.raises(arena.ArenaError, match="seed cannot be"):
        arena.analyze(plain, seed="1")
    assert arena.analyze(plain, method="elo").leaderboard.attrs["settings"]["method"] == "elo"


@pytest.mark.slow
def test_a_study_and_its_export_both_tie_identical_critiques(tmp_path):
    study = arena.Study.create(tmp_path / "study")
    (study.path / "drift.py").write_text(
        "import itertools\nn = itertools.count()\ndef score(sample): return next(n)\n"
    )
    (study.path / "arena.toml").write_text('[scorers.drift]\nfunction = "drift.py:score"\n')
    study.import_files(
        pd.DataFrame({"item_id": ["1"], "question": "2 + 2?", "answer": "5"}),
        pd.DataFrame({"item_id": "1", "critic": ["x", "y"], "critique": "It is 4."}),
    )
    study.run()
    study.export(tmp_path / "export")
    for report in (study.report(), arena.analyze(tmp_path / "export")):
        assert report.scores["mean"].nunique() == 2
        assert list(report.comparisons.outcome) == [0.5]


@pytest.mark.slow
def test_a_note_explains_only_what_is_shown():
    def page(*tables):
        return arena.analyze(*map(pd.DataFrame, tables)).render("html")

    one_order = series("x", "y", 6, 2, rater="j", rater_kind="judge")
    other_order = series("y", "x", 2, 6, rater="j", rater_kind="judge")
    rated = page(one_order)
    assert "Swap consistency:" in page(one_order + other_order) and "Swap consistency" not in rated
    revised = page([{"item_id": "1", "critic": "x", "revision_correct": True}])
    assert "Ratings have a mean" in rated and "Ratings have a mean" not in revised
