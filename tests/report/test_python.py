"""Whatever `arena report` can do, Python can."""

import dataclasses
import inspect

import numpy as np
import pandas as pd
import pytest

import arena
from arena._analysis.options import Options
from arena._importers.options import ReadOptions
from tests.analysis.rows import report, series, shuffled

VERDICTS = pd.DataFrame(shuffled("<b>new</b>", "old", 30, 10, rater="j"))


@pytest.mark.parametrize(
    ("function", "kinds"),
    [
        (arena.analyze, [ReadOptions, Options]),
        (arena.Study.report, [Options]),
        (arena.Study.import_files, [ReadOptions]),
    ],
)
def test_every_option_is_a_real_keyword_with_its_default(function, kinds):
    parameters = inspect.signature(function).parameters
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    for kind in kinds:
        defaults = {field.name: parameters[field.name].default for field in dataclasses.fields(kind)}
        assert kind(**defaults) == kind()
        documented = (arena.Study.report if kind is Options else arena.Study.import_files).__doc__
        assert [name for name in defaults if f" {name}: " not in documented] == []


@pytest.mark.parametrize("suffix", [".txt", ".md", ".tex", ".csv", ".json"])
def test_saving_gives_the_file_that_the_command_writes(cli, tmp_path, suffix):
    VERDICTS.to_csv(tmp_path / "votes.csv", index=False)
    cli("report", tmp_path / "votes.csv", "--seed", "1", "-o", tmp_path / f"command{suffix}")
    saved = arena.analyze(tmp_path / "votes.csv", seed=np.int64(1)).save(tmp_path / "new" / f"python{suffix}")
    assert saved.read_text() == (tmp_path / f"command{suffix}").read_text()


def test_a_report_shows_itself_in_a_notebook_without_restyling_it():
    shown = arena.analyze(VERDICTS)._repr_html_()
    assert "&lt;b&gt;new&lt;/b&gt;" in shown and "<table>" in shown
    assert "<style" not in shown and "<b>" not in shown


def test_a_requirement_is_true_or_false():
    found = arena.analyze(VERDICTS)
    assert found.require("<b>new</b>>old") and not found.require("old><b>new</b>")


@pytest.mark.parametrize(
    "call",
    [
        lambda found: found.require(("new", "old")),
        lambda found: found.save(3),
        lambda found: found.save("report.pdf"),
        lambda found: found.render("word"),
        lambda found: found.to_latex("leaderbord"),
        lambda found: found.to_latex(["leaderboard"]),
        lambda found: found.examples("old", count="3"),
        lambda found: found.examples("old", rival="x"),
    ],
)
def test_a_wrong_argument_is_an_arena_error(call):
    with pytest.raises(arena.ArenaError):
        call(arena.analyze(VERDICTS))


def test_a_study_gives_its_tables_as_dataframes_that_read_back(tmp_path):
    study = arena.Study.create(tmp_path)
    assert all(frame.empty for frame in (study.items, study.critiques, study.verdicts, study.scores))
    items = pd.DataFrame({"item_id": ["0"], "question": "=2+2", "answer": "5", "source": "sums"})
    critiques = pd.DataFrame(
        {"item_id": "0", "critic": ["<b>new</b>", "old"], "critique": ["-1 off", "Fine"]}
    )
    study.import_files(items, critiques, VERDICTS[:1])
    for given, stored in ((items, study.items), (critiques, study.critiques), (VERDICTS[:1], study.verdicts)):
        assert stored[list(given.columns)].values.tolist() == given.values.tolist()
    again = arena.analyze(study.items, study.critiques, study.verdicts, by="source")
    pd.testing.assert_frame_equal(again.head_to_head, study.report(by="source").head_to_head)


def test_a_study_follows_a_change_of_database(tmp_path, postgres_url):
    study = arena.Study.create(tmp_path)
    study.import_files(VERDICTS)
    config = tmp_path / "arena.toml"
    config.write_text(f'database = "{postgres_url}"\n{config.read_text()}')
    assert study.report().leaderboard.empty
    study.import_files(VERDICTS[:5])
    assert len(arena.Study.open(tmp_path).verdicts) == 5


def test_the_default_text_is_one_screen_and_full_has_the_rest():
    verdicts = [
        each
        for rater in ("j1", "j2", "j3")
        for number in range(30)
        for each in series(f"c{number}", f"c{number + 1}", 8, 4, rater=rater)
    ]
    found = report({"focus": "c29"}, verdicts=verdicts)
    short, full = found.render(), found.render(full=True)
    assert len(short.splitlines()) < 60 and short.count("Leaderboard:") == 1
    assert "c29" in short.partition("Leaderboard:")[2].partition("\n\n")[0]
    assert all(words in " ".join(short.split()) for words in ("j1", "j2", "j3", "--full", "--table"))
    assert full.count("Leaderboard:") == 4
