"""Exports hold everything, import back unchanged, and harm nothing."""

import csv
import json
import random

import duckdb
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena._core import records
from arena._core.spreadsheet import escape_formula, escape_xml, unescape_formula, unescape_xml
from arena._exporters import writers
from arena._folder import StudyFolder
from arena._store.database import marks
from arena._store.participants import register
from arena._store.rows import save
from arena._store.snapshot import snapshot
from tests.importers.made import got, new_study, refusal, write
from tests.provider import Provider

TARGETS = {"jsonl": "out", "csv": "out", "parquet": "out", "xlsx": "out.xlsx", "duckdb": "out.duckdb"}
AWKWARD = [
    "=1+1",
    "'=x",
    "'",
    "-",
    "@a",
    " ",
    "\t",
    "\r\n",
    "\r",
    "\n",
    '"',
    ",",
    ";",
    "\\",
    "NA",
    "null",
    "007",
]
AWKWARD += ["#N/A", "_x0041_", "\x1b[0m", "\u2028", "e\u0301", "👩‍💻", "\ufeff", "{}", "[1]", "1e5", "\uffff"]
PIECES = st.lists(
    st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0"), max_size=4
)


def fill(folder, texts, seed):
    """A study with something in every column of every table, and these texts as its names and contents."""
    rng = random.Random(seed)

    def value(name, kind):
        if name in ("sent", "details"):
            return json.dumps({"stop": [rng.choice(texts)]}, ensure_ascii=False)
        return {records.TEXT: rng.choice(texts), records.INTEGER: rng.randint(0, 1)}.get(kind, rng.random())

    database = StudyFolder(new_study(folder)).database
    with database.write() as writing:
        cast = {
            "critic": [register(writing, "critic", texts[0], version) for version in ("", "007", "12e4")],
            "answerer": [register(writing, "answerer", texts[1], "v", settings={"model": "m"})],
            "rater": [register(writing, "rater", name, kind="human") for name in texts[1:3]],
        }
        cast["reader"] = [register(writing, "reader", texts[2], version) for version in ("", "r")]
        cast["reviser"] = [register(writing, "reviser", texts[0], "v", settings={"model": "m"})]
        cast["planter"] = [register(writing, "planter", texts[1], "v", settings={"model": "m"})]
        cast["critic"] += [register(writing, "critic", name) for name in texts[1:3]]
        for version in ("old", "new"):
            chosen = {"model": version, "mode": "pairwise"}
            cast["rater"].append(register(writing, "rater", texts[0], version, kind="judge", settings=chosen))
        writing.execute("UPDATE participants SET excluded = 1 WHERE id = ?", [cast["rater"][0]])
        for ordinal, text in enumerate(texts):
            writing.execute(
                "INSERT INTO items (item_id, ordinal, question, answer, category, answer_correct, metadata) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    text,
                    ordinal,
                    *rng.choices(texts, k=3),
                    (None, 0, 1)[ordinal % 3],
                    json.dumps({"model": [text, 1]}, ensure_ascii=False),
                ],
            )
        for table in records.TABLES[2:]:
            for _ in range(60 if table is records.VERDICTS else 12):
                row = {name: value(name, kind) for name, kind in table.columns.items()}
                row |= {name: rng.choice(cast[role]) for name, role in table.participants.items()}
                row |= dict(zip(("critic_a", "critic_b"), rng.sample(cast["critic"], 2), strict=True))
                row |= {
                    "winner": rng.choice(["a", "b", "tie", "both_bad"]),
                    "twin_side": "a",
                    "probe": "padding",
                }
                row |= {"ordering": "shown", "status": "ok", "higher_is_better": 0, "draw_pool": 7}
                row["criterion"] = rng.choice(["", "", texts[0]])
                if rng.random() < 0.2:
                    row |= dict.fromkeys(("finds_error", "found_step", "revision", "revision_correct"))
                    row |= {"status": "cut_off", **dict.fromkeys(("critique", "winner", "p_a", "score"))}
                row = {name: row[name] for name in table.columns}
                if table is records.POINTS:
                    points = [(text, texts[: rng.randint(0, 2)]) for text in texts[: rng.randint(0, 3)]]
                    row |= {"entry": 0, "point": None, "point_number": None, "error_id": None}
                    row["points"] = points if row["status"] == "ok" else []
                if table in (records.CHECKS, records.ERRORS):
                    writing.execute(
                        f"INSERT INTO {table.name} VALUES {marks(row)} ON CONFLICT DO NOTHING",
                        [*row.values()],
                    )
                else:
                    save(writing, table, row)
    database.close()
    return arena.Study.open(folder)


def everything(study):
    observations = snapshot(StudyFolder(study.path).database, raw=True)
    found = {table.name: observations.rows(f"FROM {table.name} ORDER BY ALL") for table in records.TABLES}
    found["participants"] = [
        (*row[:4], json.loads(row[4] or "null"), row[5]) for row in found["participants"]
    ]
    return found


@pytest.mark.parametrize("format", TARGETS)
@pytest.mark.slow
def test_export_then_import_gives_the_same_study_and_report(tmp_path, format):
    texts = [f"{text}x{text}" for text in AWKWARD] + [text for text in AWKWARD if text.strip()]
    study, copy = fill(tmp_path / "study", texts, seed=0), arena.Study.open(new_study(tmp_path / "copy"))
    study.export(tmp_path / TARGETS[format], format=format)
    copy.import_files(tmp_path / TARGETS[format])
    assert everything(copy) == everything(study)
    if format == "jsonl":  # every format gave the same rows, so one shows that a report reads them alike
        expected, report = study.report(), arena.analyze(tmp_path / "out")
        assert len(expected.head_to_head) > 0
        for table in ("leaderboard", "head_to_head", "raters"):
            pd.testing.assert_frame_equal(report.table(table), expected.table(table))


@given(PIECES.map("".join))
def test_escaping_for_spreadsheets_can_be_undone(text):
    assert unescape_formula(escape_formula(text)) == text == unescape_xml(escape_xml(text))
    assert not escape_formula(text).lstrip().startswith(("=", "+", "-", "@"))


@pytest.fixture
def full(tmp_path):
    return fill(tmp_path / "study", ["j", "ann", "bo", "four"], seed=1)


@pytest.mark.slow
def test_files_import_singly_in_any_order_and_back_into_their_own_study(tmp_path, full):
    files, before = full.export(tmp_path / "out"), everything(full)
    random.Random(3).shuffle(files)
    copy = arena.Study.open(new_study(tmp_path / "copy"))
    for path in files:
        copy.import_files(path)
    again = full.import_files(*files)
    assert (again.added, again.mended, again.warnings) == ({}, {}, [])
    assert everything(copy) == everything(full) == before


def test_verdicts_alone_still_leave_out_an_excluded_person(tmp_path, full):
    full.export(tmp_path / "out")
    assert got("participants WHERE excluded = 1", "name", tmp_path / "out" / "verdicts.jsonl") == [("ann",)]


@pytest.mark.slow
def test_two_exports_never_pool_different_versions_of_a_judge(tmp_path, full):
    full.export(tmp_path / "out")
    ours = tmp_path / "out" / "verdicts.jsonl"
    theirs = write(tmp_path / "theirs.jsonl", ours.read_text().replace('"new"', '"other"'))
    bare = write(tmp_path / "j.csv", "item_id,critic_a,critic_b,winner\n1,ann,bo,a\n")
    judges = "verdicts WHERE rater LIKE 'j%'", "DISTINCT rater"
    assert got(*judges, ours, theirs) == [("j@new",), ("j@old",), ("j@other",)]
    assert got(*judges, bare, ours) == [("j",), ("j@imported",), ("j@old",)]


@pytest.mark.slow
def test_a_run_on_the_copy_makes_no_call(tmp_path, cli):
    with Provider(lambda call: "Fine. [[A]]") as provider:
        config = "".join(provider.section(name) for name in ("critics.x", "critics.y", "judges.j"))
        study, copy = new_study(tmp_path / "study", config), new_study(tmp_path / "copy", config)
        cli("import", write(tmp_path / "items.csv", "question,answer\nWhy?,So\n"), "--study", study)
        assert cli("run", "--study", study).code == 0
        assert cli("export", tmp_path / "out", "--study", study).code == 0
        for name in ("verdicts", "scores", "critiques", "items"):
            assert cli("import", tmp_path / "out" / f"{name}.jsonl", "--study", copy).code == 0
        assert cli("run", "--study", copy).code == 0
        assert len(provider.calls) == 4


@pytest.fixture
def small(tmp_path):
    study = arena.Study.open(new_study(tmp_path / "study"))
    study.import_files(
        write(
            tmp_path / "texts.csv",
            "item_id,question,answer,critic,critique\n1,Why?,So,NA,=2+2\n1,,,None,No\n1,,,007,Yes\n",
        ),
        write(
            tmp_path / "votes.csv",
            ""
            ""
            ""
            "item_id,critic_a,critic_b,winner,rater,rater_kind\n1,NA,None,a,ann,human\n1,007,NA,both_bad,ann,human\n"
            "1,NA,None,b,j,judge\n1,NA,007,invalid,j,judge\n",
        ),
    )
    return study


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.slow
def test_names_survive_and_a_spreadsheet_shows_text_not_a_formula(tmp_path, small):
    small.export(tmp_path / "csv", format="csv")
    with (tmp_path / "csv" / "critiques.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert {row["critic"]: row["critique"] for row in csv.DictReader(stream)}["NA"] == "'=2+2"
    page = openpyxl.load_workbook(small.export(tmp_path / "out.xlsx")[0])["critiques"]
    assert [(cell.value, cell.data_type) for cell in (page["B2"], page["C3"])] == [
        ("007", "s"),
        ("=2+2", "s"),
    ]
    for path in (tmp_path / "csv", tmp_path / "out.xlsx"):
        assert got("critiques", "critic, critique", path) == [("007", "Yes"), ("NA", "=2+2"), ("None", "No")]


def test_the_folder_has_the_four_input_tables_and_an_empty_one_adds_nothing(tmp_path, small):
    small.export(tmp_path / "out")
    assert [row["winner"] for row in lines(tmp_path / "out" / "verdicts.jsonl")] == [
        "both_bad",
        "invalid",
        "a",
        "b",
    ]
    assert (tmp_path / "out" / "scores.jsonl").read_text() == ""
    assert small.import_files(tmp_path / "out" / "scores.jsonl").added == {}


def test_a_text_too_long_for_a_cell_goes_on_in_further_columns(tmp_path, small):
    text = "ab 👩\r\n" * 15_000
    small.import_files(pd.DataFrame({"item_id": ["1"], "critic": ["long"], "critique": [text]}))
    [path] = small.export(tmp_path / "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook(path)["critiques"].values for cell in row]
    assert max(len(str(cell).encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    assert got("critiques WHERE critic = 'long'", "critique", path) == [(text,)]


def test_the_duckdb_views_stand_alone_and_are_described(tmp_path, small):
    [path] = small.export(tmp_path / "out.duckdb")
    with duckdb.connect(path.rename(tmp_path / "moved.duckdb"), read_only=True) as db:
        pooled = db.sql(
            "SELECT critic, opponent, outcome FROM comparisons WHERE rater = 'humans' ORDER BY ALL"
        )
        assert pooled.fetchall() == [("007", "NA", 0.5), ("NA", "None", 1)]
        assert db.sql("SELECT count(*) FROM battles").fetchall() == [(3,)]
        shown = db.sql("SELECT question, critique_a, critique_b FROM verdicts_with_texts WHERE winner = 'b'")
        assert shown.fetchall() == [("Why?", "=2+2", "No")]
        assert db.sql("SELECT total, failed FROM spending WHERE participant = 'j'").fetchall() == [(2, 1)]
        assert db.sql("SELECT count(comment) FROM duckdb_views() WHERE NOT internal").fetchall() == [(4,)]


@pytest.mark.parametrize("name", ["b.jsonl", "b.json", "b.csv", "b.parquet"])
@pytest.mark.slow
def test_battles_read_back_as_the_good_verdicts(tmp_path, small, name):
    small.export(tmp_path / name, format="battles", rater="j")
    [path] = small.export(tmp_path / name, format="battles", rater="humans")
    assert got("verdicts", "critic_a, critic_b, winner, rater", path) == [
        ("007", "NA", "both_bad", "ann"),
        ("NA", "None", "a", "ann"),
    ]


def test_battles_use_lmarenas_words(tmp_path, small, cli):
    done = cli("export", tmp_path / "b.jsonl", "--format", "battles", "--study", small.path)
    assert [row["winner"] for row in lines(tmp_path / "b.jsonl")] == ["tie (bothbad)", "model_a", "model_b"]
    assert "several raters" in done.err


def test_preferences_follow_the_people_unless_a_rater_is_named_and_leave_out_ties(tmp_path, small):
    [pair] = lines(small.export(tmp_path / "p.jsonl", format="preferences")[0])
    said = [[{"role": "assistant", "content": text}] for text in ("=2+2", "No")]
    assert [pair["chosen"], pair["rejected"], pair["rater"], pair["outcome"]] == [*said, "humans", 1]
    [asked] = pair["prompt"]
    assert asked["role"] == "user" and "Why?" in asked["content"]
    [pair] = lines(small.export(tmp_path / "p.jsonl", format="preferences", rater="j")[0])
    assert [pair["rejected"], pair["chosen"]] == said


@pytest.mark.parametrize("name", ["p.jsonl", "p.csv", "p.parquet"])
def test_preferences_read_back_as_their_texts(tmp_path, small, name):
    [path] = small.export(tmp_path / name, format="preferences")
    assert got("critiques", "critic, critique", path) == [("NA", "=2+2"), ("None", "No")]


@pytest.mark.slow
@pytest.mark.parametrize("files", ["out", "out/verdicts.jsonl"])
def test_a_criterions_wording_travels_with_its_answers(tmp_path, files):
    def study(name, wording):
        return arena.Study.open(new_study(tmp_path / name, f'[criteria]\ntone = "{wording}"\n'))

    source = study("source", "Which is kinder?")
    source.import_files(
        write(tmp_path / "v.csv", "item_id,critic_a,critic_b,winner,criterion\n1,x,y,a,tone\n")
    )
    source.export(tmp_path / "out")
    same, other = study("same", "Which is kinder?"), study("other", "Which is ruder?")
    other.import_files(
        write(tmp_path / "v.csv", "item_id,critic_a,critic_b,winner,criterion\n2,x,y,a,tone\n")
    )
    for copy in (same, other):
        copy.import_files(tmp_path / files)
        assert copy.import_files(tmp_path / files).added == {}
    assert list(same.verdicts.criterion) == ["tone"]
    (same.path / "arena.toml").write_text('[criteria]\ntone = "Which is ruder?"\n')
    [earlier] = same.verdicts.criterion
    assert earlier.startswith("tone@") and list(other.verdicts.criterion) == [earlier, "tone"]


@pytest.mark.parametrize(
    ("mine", "target", "flags"),
    [
        ("out/items.jsonl", "out", []),
        ("mine.xlsx", "mine.xlsx", []),
        ("mine.duckdb", "mine.duckdb", []),
        ("mine.jsonl", "mine.jsonl", ["--format", "battles"]),
        ("study/study.db", "study/study.db", ["--format", "duckdb"]),
        ("study/arena.toml", "study/arena.toml", ["--format", "xlsx"]),
        ("study/arena.toml", "study", []),
    ],
)
@pytest.mark.slow
def test_an_export_replaces_nothing_of_the_users(tmp_path, small, cli, mine, target, flags):
    path = tmp_path / mine
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".duckdb":
        with duckdb.connect(path) as db:
            db.execute("CREATE TABLE notes AS SELECT 1 AS note")
    elif not path.exists():
        write(path, [["question"], ["Mine"]])
    before = path.read_bytes()
    assert cli("export", tmp_path / target, *flags, "--study", small.path).code == 1
    assert path.read_bytes() == before


@pytest.mark.parametrize("format", TARGETS)
@pytest.mark.slow
def test_a_second_export_replaces_the_first_whole(tmp_path, small, format):
    other = fill(tmp_path / "other", ["j", "ann", "bo", "four"], seed=1)
    other.export(tmp_path / TARGETS[format], format=format)
    small.export(tmp_path / TARGETS[format], format=format)
    assert (
        got(
            "(SELECT item_id FROM verdicts UNION ALL SELECT item_id FROM probes)",
            "*",
            tmp_path / TARGETS[format],
        )
        == [("1",)] * 4
    )


def test_an_earlier_export_in_another_format_is_pointed_out(tmp_path, small, cli):
    out = tmp_path / "out"
    assert "earlier export" not in cli("export", out, "--study", small.path).err
    again = cli("export", out, "--format", "csv", "--study", small.path)
    assert again.code == 0 and "earlier export" in again.err and "items.jsonl" in again.err
    assert (out / "items.jsonl").exists()


def test_a_failed_export_leaves_the_earlier_one(tmp_path, small, monkeypatch):
    before = {path: path.read_bytes() for path in small.export(tmp_path / "out")}
    small.import_files(write(tmp_path / "more.csv", "question\nHow?\n"))
    real = writers._json_lines

    def full_disk(db, query):
        if "FROM verdicts" in query:
            raise OSError(28, "No space left on device")
        return real(db, query)

    monkeypatch.setattr(writers, "_json_lines", full_disk)
    with pytest.raises(arena.ArenaError, match="No space left"):
        small.export(tmp_path / "out")
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_an_edited_or_newer_export_is_checked(tmp_path, small):
    small.export(tmp_path / "out")
    text = (tmp_path / "out" / "verdicts.jsonl").read_text()
    assert "line 2: status is" in refusal(
        write(tmp_path / "t.jsonl", text.replace('"winner": "invalid"', '"winner": "a"'))
    )
    assert "Upgrade" in refusal(
        write(tmp_path / "t.jsonl", text.replace('"arena_export": 3', '"arena_export": 4'))
    )
