"""However a table was saved, it reads as the table itself."""

import csv
import gzip
import json
import unicodedata

import duckdb
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import ArenaError, Study
from arena._importers.containers import delimited, json_records
from arena._importers.read import read
from tests.importers.made import TABLES, as_csv, as_jsonl, as_records, got, refusal, told, write


def typed_loosely(rows):
    labels = {"a": " A ", "both_bad": "Both Bad", "human": "HUMAN "}
    header = [f" {name.replace('_', ' ').title()} " for name in rows[0]]
    return [header, *([labels.get(cell, cell) for cell in row] for row in rows[1:])]


def with_commas(rows):
    return [
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows
    ]


LAYOUTS = {
    "clean": lambda rows: rows,
    "title rows": lambda rows: [["Round 2, final"], ["Model", "several"], [], *rows],
    "empty rows": lambda rows: [rows[0], [], rows[1], [" "] * len(rows[0]), *rows[2:], [None] * len(rows[0])],
    "empty columns": lambda rows: [[None, *row[:1], None, *row[1:], None] for row in rows],
    "loose spelling": typed_loosely,
    "broken headers": lambda rows: [[name.replace("_", "\n") for name in rows[0]], *rows[1:]],
    "reversed columns": lambda rows: [row[::-1] for row in rows],
    "header twice": lambda rows: [*rows[:2], rows[0], *rows[2:]],
    "decimal commas": with_commas,
}

TEXTS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "code fence": lambda text: f"```\n{text}```\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}

WAYS = {
    **{f"csv, {name}": ("t.csv", lambda rows, way=way: way(rows)) for name, way in LAYOUTS.items()},
    **{f"xlsx, {name}": ("t.xlsx", lambda rows, way=way: way(rows)) for name, way in LAYOUTS.items()},
    **{f"csv, {name}": ("t.csv", lambda rows, way=way: way(as_csv(rows))) for name, way in TEXTS.items()},
    **{
        f"jsonl, {name}": ("t.jsonl", lambda rows, way=way: way(as_jsonl(as_records(rows))))
        for name, way in TEXTS.items()
    },
    "semicolons": ("t.csv", lambda rows: "sep=;\n" + as_csv(with_commas(rows), ";")),
    "tabs": ("t.tsv", lambda rows: as_csv(rows, "\t")),
    "bars": ("t.txt", lambda rows: as_csv(rows, "|")),
    "all quoted": ("t.csv", lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL)),
    "spaced": ("t.csv", lambda rows: as_csv(rows, "\1", quoting=csv.QUOTE_ALL).replace("\1", ", ")),
    "jsonl, loose spelling": ("t.jsonl", lambda rows: as_records(typed_loosely(rows))),
    "jsonl, decimal commas": ("t.jsonl", lambda rows: as_records(with_commas(rows))),
    "jsonl, empty rows": ("t.jsonl", lambda rows: "\n \n" + as_jsonl([{}, *as_records(rows)]) + "\n"),
    "json list": ("t.json", lambda rows: json.dumps(as_records(rows), indent=2)),
    "json under a key": ("t.json", lambda rows: json.dumps({"version": 1, "data": as_records(rows)})),
    "json by column": ("t.json", lambda rows: pd.DataFrame(as_records(rows)).to_json()),
    "json split": ("t.json", lambda rows: pd.DataFrame(as_records(rows)).to_json(orient="split")),
    "pandas index": ("t.csv", lambda rows: pd.DataFrame(as_records(rows)).to_csv()),
    "notes sheet": ("t.xlsx", lambda rows: {"Notes": [["Read me"], ["Nothing here"]], "Data": rows}),
    "odd name": ("t [1]*'s.CSV", as_csv),
}


def assert_reads_as(table, source, warnings=0):
    header, *rows = TABLES[table]
    kept = [index for index, name in enumerate(header) if name != "rater_kind"]
    observations = read([source])
    found = observations.rows(f"SELECT {', '.join(header[index] for index in kept)} FROM {table}")
    assert sorted(found) == sorted(tuple(row[index] for index in kept) for row in rows)
    if "rater" in header:
        assert observations.rows("SELECT kind FROM participants WHERE role = 'rater'") == [("human",)]
    assert len(observations.warnings) == warnings


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("table", ["items", "verdicts"])  # one has awkward texts, and one names and numbers
@pytest.mark.slow
def test_a_saved_table_reads_as_itself(tmp_path, table, way):
    name, save = WAYS[way]
    assert_reads_as(table, write(tmp_path / name, save(TABLES[table])), warnings=int("1252" in way))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.slow
def test_dataframes_and_parquet_read_as_themselves(tmp_path, table):
    frame = pd.DataFrame(as_records(TABLES[table]))
    assert_reads_as(table, frame)
    assert_reads_as(table, frame.astype({"item_id": "category"}).set_index("item_id"))
    duckdb.from_df(frame).to_parquet(str(tmp_path / "t.parquet"))
    assert_reads_as(table, (tmp_path / "t.parquet").rename(tmp_path / "t[1].parquet"))


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
def test_a_cell_of_100_000_characters_is_whole(tmp_path, name):
    rows = [["item_id", "critic", "critique"], ["1", "x", "ab\n" * 33_333 + "c"]]
    path = write(tmp_path / name, rows if name == "t.csv" else as_records(rows))
    assert got("critiques", "critique", path) == [(rows[1][2],)]


def test_numeric_ids_are_the_same_text_in_every_container(tmp_path):
    rows = [["item_id", "critic", "score"], [7.0, 1, 3], [12, 2.5, 4]]
    sources = write(tmp_path / "t.xlsx", rows), write(tmp_path / "t.jsonl", as_records(rows))
    for source in (*sources, pd.DataFrame(as_records(rows))):
        assert got("scores", "item_id, critic", source) == [("12", "2.5"), ("7", "1")]


def test_names_are_one_whatever_their_outer_spaces_and_accents(tmp_path):
    names = ["Zoë", " Zoë\xa0", unicodedata.normalize("NFD", "Zoë"), "Zoë\0"]
    path = write(tmp_path / "t.csv", [["item_id", "critic", "score"], *([name, name, 1] for name in names)])
    assert got("scores", "DISTINCT item_id, critic", path) == [("Zoë", "Zoë")]


def test_critics_that_differ_in_case_or_spacing_are_one_unless_a_flag_keeps_them_apart(tmp_path):
    names = ["gpt4", "GPT 4", "GPT 4", "qwen-1-5b", "qwen-15b"]
    path = write(
        tmp_path / "t.csv", [["item_id", "critic", "score"], *([n, name, 1] for n, name in enumerate(names))]
    )
    assert got("scores", "DISTINCT critic", path) == [("GPT 4",), ("qwen-1-5b",), ("qwen-15b",)]
    assert "--keep-case" in told(path)
    assert got("scores", "count(DISTINCT critic)", path, keep_case=True) == [(4,)]
    assert "--keep-case" in refusal(write(path, "item_id,critic_a,critic_b,winner\n1,heron,Heron,a\n"))


def test_criteria_that_differ_only_in_case_are_one(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,critic,score,criterion\n1,x,1,tone\n2,x,2,Tone\n3,x,2,tone\n")
    assert got("scores", "DISTINCT criterion", path) == [("tone",)]
    study = Study.create(tmp_path / "study")
    study.import_files(path)
    study.import_files(write(path, "item_id,critic,score,criterion\n4,x,1,TONE\n"))
    assert list(study.scores.criterion) == ["tone"] * 4


@pytest.mark.parametrize("twin", ["Ann.", "ANN", "Ａｎｎ"])
def test_raters_that_look_alike_are_one(tmp_path, twin):
    path = write(tmp_path / "t.csv", f"item_id,critic,score,rater\n1,x,1,{twin}\n2,x,2,Ann\n")
    assert got("scores", "DISTINCT rater", path) == [("Ann",)]


def test_ids_that_a_spreadsheet_changed_get_a_warning(tmp_path):
    items = write(tmp_path / "i.csv", "item_id,question\n007,Why?\n")
    assert '"007" and "7" look alike' in told(
        items, write(tmp_path / "s.csv", "item_id,critic,score\n7,x,1\n")
    )


@pytest.mark.parametrize("text", ["Zoë", "£5", "don’t", "Größe", "São João"])
def test_a_short_windows_1252_file_is_read_and_a_word_of_it_is_shown(tmp_path, text):
    path = write(tmp_path / "t.csv", f"question\n{text}\n", "cp1252")
    assert got("items", "question", path) == [(text,)]
    assert f'Windows-1252, which gives "{text.split()[0]}"' in told(path)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Это неверно"),
        ("cp1250", "Odpowiedź jest błędna"),
        ("cp1250", "Dvořák"),
        ("cp1254", "Yanlış cevap"),
        ("cp1254", "Ayşe"),
        ("cp1253", "Η απάντηση είναι λάθος"),
        ("cp1256", "خطأ"),
        ("big5", "這個答案是錯誤的"),
        ("gb18030", "答案错误"),
        ("mac_roman", "un café très chaud"),
    ],
)
def test_another_encoding_is_read_rightly_or_refused_and_can_be_named(tmp_path, encoding, text):
    english = "".join(f"{n},What is the sum of two and three?\n" for n in range(1, 20))
    path = write(tmp_path / "t.csv", f"item_id,question\n{english}0,{text}\n", encoding)
    try:
        assert got("items WHERE item_id = '0'", "question", path) == [(text,)]
    except ArenaError as error:
        assert "line 21" in str(error) and "--encoding" in str(error)
    assert got("items WHERE item_id = '0'", "question", path, encoding=encoding) == [(text,)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("gb18030", "这个答案是错误的"), ("cp932", "答えは間違っています"), ("cp949", "답이 틀렸습니다")],
)
def test_a_file_that_an_east_asian_windows_saved_is_read(tmp_path, encoding, text):
    path = write(tmp_path / "t.csv", f"question,answer\n{text},5\n", encoding)
    assert got("items", "question", path) == [(text,)]


def test_a_named_encoding_holds_for_every_file_without_a_byte_order_mark(tmp_path):
    mac = write(tmp_path / "mac.csv", "question\nun café\n", "mac_roman")
    marked = write(tmp_path / "marked.csv", "question\nun thé\n", "utf-8-sig")
    assert got("items", "question", mac, marked, encoding="mac_roman") == [("un café",), ("un thé",)]
    assert "line 2: this is not utf-8 text" in refusal(mac, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_file_is_read(tmp_path, encoding):
    path = write(tmp_path / "t.csv", f"item_id,question\n1,{'Why? ' * 300_000}\n2,café\n", encoding)
    assert got("items", "question", path)[1] == ("café",)


@pytest.mark.parametrize("text", ["\x1b[31mcafé\x1b[0m", "<meta charset=windows-1252> café", "Acme™ ©"])
def test_utf8_is_read_as_utf8_whatever_it_says(tmp_path, text):
    assert got("items", "question", write(tmp_path / "t.csv", f"question\n{text}\n")) == [(text,)]


def test_utf8_with_one_bad_byte_is_refused_with_its_line(tmp_path):
    path = write(tmp_path / "t.csv", "question\nA café?\n".encode() + b"caf\xe9\n")
    assert "line 3: most of the file is UTF-8" in refusal(path)


def test_a_comma_that_may_separate_thousands_is_settled_by_a_flag(tmp_path):
    path = write(tmp_path / "t.csv", 'item_id,critic,score\n1,x,999\n1,y,"1,234"\n')
    assert 'line 3: score is "1,234"' in refusal(path)
    assert got("scores", "max(score)", path, decimal="point") == [(1234,)]
    assert got("scores", "min(score)", path, decimal="comma") == [(1.234,)]


@pytest.mark.parametrize(
    "scores", ['"1,234.5"|0.125|"2,000"', '"1.234,5"|"0,125"|2 000', '"1234,5"|0.125|2000']
)
def test_a_column_shows_its_own_decimal_mark(tmp_path, scores):
    text = "item_id,critic,score\n" + "".join(f"1,x,{score}\n" for score in scores.split("|"))
    assert got("scores", "score", write(tmp_path / "t.csv", text)) == [(0.125,), (1234.5,), (2000,)]


def test_tab_separated_text_may_start_with_a_quotation_mark(tmp_path):
    path = write(tmp_path / "t.tsv", 'item_id\tcritic\tcritique\n1\tx\t"Five" is wrong\n')
    assert got("critiques", "critique", path) == [('"Five" is wrong',)]


def test_commas_in_a_file_of_one_column_are_text(tmp_path):
    assert got("items", "question", write(tmp_path / "t.csv", "question\nRed, or blue?\n")) == [
        ("Red, or blue?",)
    ]


def test_a_workbook_gives_merged_cells_padded_ids_and_text_saved_as_a_formula(tmp_path):
    rows = [
        ["item_id", "question", "critic", "critique"],
        [7, "Why?", "x", "=2+2 is 4"],
        [None, None, "y", "No"],
    ]
    book = openpyxl.load_workbook(write(tmp_path / "t.xlsx", rows))
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    found = got("critiques", "item_id, critic, critique", tmp_path / "t.xlsx")
    assert found == [("007", "x", "=2+2 is 4"), ("007", "y", "No")]


def test_every_sheet_is_read_unless_one_is_named(tmp_path):
    votes = [["item_id", "critic_a", "critic_b", "winner"], [1, "x", "y", "a"]]
    path = write(tmp_path / "t.xlsx", {"Ann": votes, "Bo": votes})
    assert got("verdicts", "rater", path) == [("Ann",), ("Bo",)]
    assert got("verdicts", "rater", path, sheet="bo") == [("Bo",)]
    assert 'Did you mean "Ann"?' in refusal(path, sheet="Anne")


def test_a_clean_csv_never_reaches_the_careful_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_rows", None)
    for text in (as_csv(TABLES["verdicts"]), as_csv(TABLES["verdicts"], quoting=csv.QUOTE_ALL)):
        assert_reads_as("verdicts", write(tmp_path / "t.csv", text))
        assert_reads_as("verdicts", write(tmp_path / "t.csv", text.replace("\n", "\r\n"), "utf-8-sig"))


PIECES = st.sampled_from(
    ["x", "y", "é", '"', '""', '"x"', '"x,y"', " ", ",", "\n", "\r\n", "\r", "\\", "#", "'"]
)


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.lists(st.lists(PIECES, max_size=3).map("".join), min_size=1, max_size=3), st.sampled_from(["\n", ""])
)
def test_the_quick_and_the_careful_reader_agree(tmp_path_factory, cells, end):
    lines = [f"{number},x,{cell}" for number, cell in enumerate(cells)]
    path = write(
        tmp_path_factory.mktemp("both") / "t.csv", "\n".join(["item_id,critic,critique", *lines]) + end
    )

    def outcome():
        try:
            observations = read([path])
        except ArenaError as error:
            return str(error)
        return observations.rows("FROM critiques ORDER BY ALL"), observations.warnings

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_load_quickly", lambda *_: False)
        assert quick == outcome()


@pytest.mark.parametrize(
    "value",
    [
        '"007"',
        '"é\\u0000"',
        '"\\ud83d"',
        '""',
        "7.0",
        "-0.0",
        "1e-7",
        "1E3",
        "0.1",
        "NaN",
        "true",
        "null",
        "[1]",
        "1" * 30,
        '1, "x": 2',
        '1, "level": 2',
    ],
)
def test_the_quick_and_the_careful_reader_of_json_lines_agree(tmp_path, monkeypatch, value):
    path = write(
        tmp_path / "t.jsonl",
        "".join(f'{{"question": "Q{n}", "level": {v}}}\n' for n, v in enumerate((2.5, value))),
    )

    def outcome():
        try:
            return got("items", "question, metadata", path)
        except ArenaError as error:
            return str(error)

    careful = outcome()
    monkeypatch.setattr(json_records, "_QUICK_FROM", 0)
    if value in ('"007"', "7.0", "true", "null"):
        monkeypatch.setattr(json_records, "_rows", None)
    assert outcome() == careful


def test_a_row_of_data_that_holds_column_names_is_not_the_header(tmp_path):
    path = write(tmp_path / "t.csv", "question,a note,more\nWhy?,x,y\nprompt,answer,category\n")
    assert got("items", "question", path) == [("Why?",), ("prompt",)]
