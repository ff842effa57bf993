"""Bad input is refused with its place and its remedy, and a gap is a failure, never a value."""

import gzip
import zipfile

import pytest

from arena._core import limits
from tests.importers.made import got, new_study, refusal, told, write

VOTES = "item_id,critic_a,critic_b,winner\n1,x,y,a\n"
CHANCES = "item_id,critic_a,critic_b,winner,p_a\n1,x,y,a,0.9\n"
SCORES = "item_id,critic,score\n1,x,3\n"
CRITIQUES = "item_id,critic,critique\n1,x,Fine\n"
ROW = '{"item_id": 1, "critic": "x", "score": 3}\n'


@pytest.mark.parametrize("winner", ["banana", "1", "0"])
@pytest.mark.slow
def test_an_unknown_winner_names_file_line_and_accepted_values_and_imports_nothing(tmp_path, cli, winner):
    study = new_study(tmp_path / "study")
    items = write(tmp_path / "items.csv", "item_id,question\n1,Why?\n")
    done = cli("import", items, write(tmp_path / "votes.csv", f"{VOTES}2,x,y,{winner}\n"), "--study", study)
    assert done.code == 1
    for words in (f'votes.csv, line 3: winner is "{winner}"', "a, b, tie, both_bad", "Nothing was imported."):
        assert words in done.err
    assert "Imported 1 item." in cli("import", items, "--study", study).out


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("t.csv", VOTES + "2,x,x,a\n", 'line 3: critic_a and critic_b are both "x"'),
        ("t.csv", VOTES + "\n\n ,x,y,a\n", "line 5: item_id is empty"),
        ("t.csv", VOTES + '"2\n2",x,y,a\n3,x,,a\n', "line 5: critic_b is empty"),
        ("t.csv", VOTES + "2,x,y,a,b\n", "line 3: the row has 5 cells"),
        ("t.csv", CHANCES + "2,x,y,a,90\n", 'line 3: p_a is "90". Use a probability'),
        ("t.csv", CHANCES + "2,x,y,b,0.9\n", 'line 3: winner is "b" but p_a is "0.9"'),
        ("t.csv", SCORES + "1,y,inf\n", 'line 3: score is "inf"'),
        ("t.csv", SCORES + "1,y,1e999\n", 'line 3: score is "1e999"'),
        ("t.csv", SCORES + "1,y,#DIV/0!\n", 'line 3: score is "#DIV/0!"'),
        ("t.csv", SCORES + "1,y,1_000\n", 'line 3: score is "1_000"'),
        ("t.csv", SCORES + "Total,,3\n", "line 3: critic is empty"),
        (
            "t.csv",
            "id,judge,human\n1,1,0\n2,1,\nTotal,2,0\n",
            'line 4: item_id is "Total", as in a row that sums',
        ),
        ("t.csv", CRITIQUES + '2,x,"Never closed\n3,x,Fine\n', "line 3: a quotation mark is not closed"),
        ("t.csv", CRITIQUES + "1,x,Poor\n", 'line 3: the critique of item "1" by "x" differs'),
        ("t.csv", "item_id,question\n1,Why?\n1,How?\n", 'line 3: item "1" has a different question'),
        ("t.csv", "item_id,question,answer\n1,Why?,So\n2,,So\n", "line 3: question is empty"),
        ("t.csv", "item_id,critic_a,critic_b,winner,Winner\n1,x,y,a,b\n", "could each be winner"),
        ("t.csv", "prompt,response,output\nWhy?,So,No\n", '--map "answer=response"'),
        ("t.csv", "item_id,critic_a,critic_b,who won\n1,x,y,a\n", "--map winner=COLUMN"),
        ("t.csv", "case,critic_a,critic_b,winner\n1,x,y,a\n", "--map item_id=COLUMN"),
        ("t.csv", "item_id,critic,score,rater\n1,x,3,\n", "line 2: rater is empty"),
        ("t.csv", "item_id,critic,score,rater_kind\n1,x,3,robot\n", "Use judge, human or scorer"),
        (
            "t.csv",
            "item_id,critic,score,rater_kind\n1,x,3,human\n1,y,3,judge\n",
            'line 3: "t" is a judge here',
        ),
        ("t.csv", "1,x,y,a\n2,x,y,b\n", "Add a header row"),
        ("t.csv", "1,x,y,a\n", "Add a header row"),
        ("t.csv", VOTES + "2,x,y,a?\n", 'line 3: winner is "a?"'),
        ("t.csv", "<!DOCTYPE html><html>", "is a web page"),
        ("t.jsonl", ROW + ROW + ROW[:-9], "line 3: this is not valid JSON"),
        ("t.jsonl", ROW + ROW + "[1, 2]\n", "line 3: this is not an object"),
        ("t.jsonl", ROW + ROW.replace('"x"', '"x", "score": 4'), "line 2: an object has the same key twice"),
        ("t.json", f"[\n{ROW},\n{ROW}", "line 1: this list never ends"),
        ("t.json", f"[\n{ROW},\n{ROW.replace('3', '[]')}]", 'line 4: score is "[]"'),
        (
            "t.xlsx",
            [["Title"], ["item_id", "critic", "score"], [1, "x", "good"]],
            'sheet "Sheet1", row 3: score',
        ),
        ("t.xlsx", b"PK\x03\x04 and no more", "is damaged"),
        ("t.xls", b"\xd0\xcf\x11\xe0....", "Save it as plain xlsx"),
        ("t.parquet", b"PAR1 and no more", "could not be read as Parquet"),
        ("t.csv.gz", gzip.compress(VOTES.encode())[:-9], "damaged gzip"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
@pytest.mark.slow
def test_a_fault_is_named_with_its_place(tmp_path, name, contents, message):
    text = refusal(write(tmp_path / name, contents))
    assert text.startswith(str(tmp_path / name))
    assert message in text


@pytest.mark.parametrize(
    ("table", "contents", "warning"),
    [
        ("verdicts", VOTES + "2,x,y,\n", "1 row with no winner (first on line 3)"),
        ("verdicts", VOTES + "2,x,y\n", "fewer cells than the header (first on line 3)"),
        ("scores", SCORES + "1,y,NaN\n", "1 row with no score (first on line 3)"),
        ("critiques", CRITIQUES + "2,x,  \n", "1 empty critique (first on line 3)"),
    ],
)
@pytest.mark.slow
def test_a_gap_is_a_counted_failure(tmp_path, table, contents, warning):
    path = write(tmp_path / "t.csv", contents)
    value = {"verdicts": "winner", "scores": "score", "critiques": "critique"}[table]
    assert got(table, f"status = 'ok', {value} IS NULL", path) == [(False, True), (True, False)]
    assert warning in told(path)


def test_an_invalid_verdict_keeps_no_probability_and_a_tie_may_have_any(tmp_path):
    path = write(tmp_path / "t.csv", CHANCES + "2,x,y,invalid,0.9\n3,x,y,tie,0.7\n4,x,y,,0.2\n")
    assert got("verdicts", "item_id, winner, p_a", path)[1:] == [
        ("2", None, None),
        ("3", "tie", 0.7),
        ("4", "b", 0.2),
    ]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("t.csv", lambda: CRITIQUES + "2,x," + "a" * (limits.CELL_CHARACTERS + 1), "line 3: a cell has over"),
        ("t.csv", lambda: "a" * (limits.CELL_CHARACTERS + 5), "line 1: a cell has over"),
        ("t.jsonl", lambda: [{"question": "a" * (limits.CELL_CHARACTERS + 1)}], "line 1: a cell has over"),
        ("t.jsonl", lambda: '{"question": "q", "m": ' + "[" * 40 + "]" * 40 + "}", "nested over 32 deep"),
        ("t.json", lambda: "[" * 100_000, "nested over 32 deep"),
        ("t.csv", lambda: SCORES + "a" * 1001 + ",x,1\n", "over 1,000 characters"),
        ("t.csv", lambda: SCORES + "".join(f"1,c{n},1\n" for n in range(limits.CRITICS)), "2,001 critics"),
        ("t.csv", lambda: "question" + ",m" * limits.COLUMNS, "over 2,000 columns"),
    ],
)
def test_a_file_over_a_limit_is_refused(tmp_path, name, contents, message):
    assert message in refusal(write(tmp_path / name, contents()))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(tmp_path):
    path = write(tmp_path / "t.csv.gz", gzip.compress(b"question\n" + b"a" * 2 * limits.PACKED_BYTES, 1))
    assert "unpacks to over 200 times its size" in refusal(path)


def test_a_row_is_refused_before_all_of_it_is_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 2**20)
    for name, start in (("t.csv", "question\n"), ("t.json", '[\n{"question": "')):
        assert "line 2: a cell has over" in refusal(write(tmp_path / name, start + "a," * 2**21))


def test_a_workbook_merged_to_its_last_cell_is_refused(tmp_path):
    plain = write(tmp_path / "plain.xlsx", [["question"], ["Why?"]])
    merge = b'</sheetData><mergeCells><mergeCell ref="D2:XFD1048576"/></mergeCells>'
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", merge))
    assert "merged cells in one sheet, the most in D2:XFD1048576" in refusal(tmp_path / "t.xlsx")


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    path = write(tmp_path / "t.csv.gz", gzip.compress((VOTES + "1,x,y,a\n" * 2_000).encode()))
    assert path.stat().st_size < limits.FILE_BYTES
    assert "Split it" in refusal(path)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--map", "questoin=Task"], 'Did you mean "question"?'),
        (["--map", "winner=winer"], 'no file has a column "winer"'),
        (["--map", "winner"], "FIELD=COLUMN"),
        (["--encoding", "klingon"], "not an encoding"),
    ],
)
def test_a_wrong_flag_is_bad_usage(tmp_path, cli, flags, message):
    done = cli("import", write(tmp_path / "t.csv", VOTES), *flags, "--study", new_study(tmp_path / "study"))
    assert done.code == 2
    assert message in done.err
