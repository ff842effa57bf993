"""Columns that tell items apart: from --set, and from any file."""

import json

import pytest

import arena
from arena._importers.read import read
from tests.importers.made import got, new_study, told, write

VOTES = (
    "item_id,critic_a,critic_b,winner,rater,language,device,email\n"
    "1,x,y,a,j,en,phone,a@b.c\n1,y,x,b,j,en,desk,a@b.c\n2,x,y,b,j,de,desk,a@b.c\n"
)


@pytest.fixture
def study(tmp_path):
    return arena.Study.open(new_study(tmp_path / "study"))


def wins(report, column):
    rows = report.head_to_head.query("critic == 'x'")
    return dict(zip(rows[column], rows.wins, strict=True))


def test_a_column_beside_votes_splits_and_selects_with_no_map(tmp_path, study):
    path = write(tmp_path / "t.csv", VOTES)
    summary = study.import_files(path).summaries[0]
    assert wins(arena.analyze(path, by="language"), "language") == {"de": 0, "en": 1}
    assert wins(study.report(where={"language": "en"}), "rater") == {"j": 1}
    assert '"device", with several values for one item' in summary
    assert got("items", "metadata", path) == [('{"language": "de"}',), ('{"language": "en"}',)]
    with pytest.raises(arena.ArenaError, match='"device" has several values for one item'):
        arena.analyze(path, by="device")


def test_a_sheet_of_ids_and_labels_completes_the_items(tmp_path):
    labels = write(tmp_path / "labels.csv", "item_id,source\n1,one\n2,two\n")
    report = arena.analyze(write(tmp_path / "t.csv", VOTES), labels, by="source")
    assert wins(report, "source") == {"one": 1, "two": 0}


def test_data_sets_with_the_same_ids_are_never_mixed(tmp_path, study, cli):
    path = write(tmp_path / "t.csv", VOTES)
    study.import_files(path, set={"source": "one", "category": "maths"})
    refused = cli("import", path, "--set", "source=two", "--study", study.path)
    assert refused.code == 1 and "--set item_id=NAME-{item_id}" in refused.err
    flags = ["--set", "source=two", "--set", "item_id=two-{item_id}", "--study", study.path]
    assert "Imported 2 items and 3 verdicts" in cli("import", path, *flags).out
    assert "nothing new" in cli("import", path, *flags).out
    assert wins(study.report(by="source"), "source") == {"one": 1, "two": 1}
    assert wins(study.report(where={"category": "maths"}), "rater") == {"j": 1}


@pytest.mark.parametrize("flag", ["source", "=x", "source=", "item_id=x", "rater=x", "answer_correct=maybe"])
def test_what_cannot_be_set_is_refused(tmp_path, study, cli, flag):
    refused = cli("import", write(tmp_path / "t.csv", VOTES), "--set", flag, "--study", study.path)
    assert refused.code == 2 and "--set" in refused.err


@pytest.mark.slow
def test_two_public_data_sets_share_a_study(shared_data, study):
    for name in ("metacritique", "autoj"):
        study.import_files(shared_data / name, set={"source": name})
    rows = study.report(by="source").head_to_head.query("critic == 'auto-j' and rater == 'gpt-4'")
    assert rows[["source", "wins", "ties", "losses"]].values.tolist() == [["autoj", 171, 5, 56]]


def test_a_study_of_answers_takes_each_models_answer_as_a_contestants(tmp_path, cli):
    study = arena.Study.open(new_study(tmp_path / "study", 'compare = "answers"\n'))
    path = write(tmp_path / "t.csv", "question,model,answer\nWhy?,heron,So\nWhy?,wren,Thus\n")
    out = cli("import", path, "--study", study.path).out
    assert "Imported 1 item and 2 answers." in out and "critiq" not in out
    assert study.critiques[["critic", "critique"]].values.tolist() == [["heron", "So"], ["wren", "Thus"]]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_as_many_columns_as_the_limit_allows_are_read(tmp_path, suffix):
    rows = [
        {"item_id": str(n), "question": "Why?", **{f"x{c}": str(c) for c in range(1998)}} for n in range(3)
    ]
    path = write(
        tmp_path / f"t.{suffix}", rows if suffix == "jsonl" else [list(rows[0]), *map(dict.values, rows)]
    )
    assert [len(json.loads(cell)) for (cell,) in got("items", "metadata", path)] == [1998] * 3
    assert "3 items" in told(write(tmp_path / "e.csv", [list(rows[0]), [], *map(dict.values, rows), [" "]]))


def test_a_report_keeps_labels_for_its_checks_even_if_nothing_is_split_by_them(tmp_path):
    observations = read([write(tmp_path / "t.csv", VOTES)], grouping=())
    assert observations.rows("SELECT metadata ->> 'language' FROM items") == [("en",), ("de",)]
