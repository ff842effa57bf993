"""Seeded damage to good files. Whatever is done, the answer is a result or an ArenaError."""

import gzip
import json
import random
import zipfile

import duckdb
import pandas as pd

from arena import ArenaError
from arena._core.records import TABLES as ALL_TABLES
from arena._core.text import storable
from arena._importers.read import read
from arena._store.merge.merge import merge
from arena._store.opening import open_database
from tests.importers.made import TABLES, as_csv, as_jsonl, as_records, write

BYTES = [
    b'"',
    b",",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"{",
    b"[",
    b"]",
    b"\\",
    b"'",
    b";",
    b"\t",
    b"\\ud800",
    b"-",
    b"e9",
]
VALUES = [
    None,
    "",
    " ",
    "'",
    "{}",
    "%s",
    "a",
    "nan",
    "1,5",
    "\ud800",
    "\0",
    "humans",
    "x@imported",
    True,
    -1,
    0.5,
    2,
]
VALUES += [
    10**30,
    1e308,
    float("inf"),
    [],
    [None],
    ["a", 1],
    {},
    {"score": 7},
    [{"score": "A>B"}, 3],
    "[",
    "١٢",
]
NAMES = [
    "",
    "id",
    "prompt",
    "model",
    "winner",
    "score",
    "critique",
    "rater_kind",
    "games",
    "turn",
    "metadata",
]
NAMES += [
    "arena_export",
    "p_a",
    "left",
    "critique_x",
    "judge",
    "input",
    "a'b",
    "\ud800",
    "line",
    "higher_is_better",
]

PAIR = {"question_id": 1, "turn": 2, "judge": ["j", "p"]}
ROW = {"item_id": "1", "repeat": 0, "status": "ok", "arena_export": 1, "cost": 0.5, "sent": {"a": 1}}
RATED = {**ROW, "rater": "j", "rater_kind": "judge", "rater_version": "v"}
TRACE = [
    {"role": "user", "content": [{"type": "text", "text": "Q"}]},
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]},
]
SAMPLES = [
    *map(as_records, TABLES.values()),
    [{**PAIR, "model_a": "x", "model_b": "y", "winner": "model_a", "judge": "expert_1"}],
    [{**PAIR, "model_1": "x", "model_2": "y", "g1_winner": "tie", "g2_winner": "model_1"}],
    [{"uid": 1, "model": "x", "baseline": "y", "judge": "j", "games": [{"score": "A>B"}, None]}],
    [{"instruction": "Q", "generator_1": "x", "generator_2": "y", "output_1": "o", "preference": 1.2}],
    [{"id": 1, "model_a": "x", "model_b": "y", "winner_model_a": 1, "winner_model_b": 0, "winner_tie": 0}],
    [{"left": "x", "right": "y", "winner": "left", "prompt": 8, "worker": 3}],
    [{"question": "Q", "answer": "A", "gpt-4": "Too thin", "reference_answer": ["a", "b"], "level": 2}],
    [{"item_id": 1, "critic": "x", "score": 0, "status": "error", "error": "timeout", "count": 2}],
    [{"item_id": 1, "critic_a": "x", "critic_b": "y", "winner": "x", "swapped": True, "valid": True}],
    [{"item_id": 1, "system": "x", "judge": "pass", "human": "fail", "answer": "So"}],
    [{"item_id": 1, "error_id": "e1", "error": "Wrong", "severity": "High"}],
    [{"item_id": 1, "critic": "x", "point": "Wrong", "error_id": None, "reader": "j"}],
    [{"item_id": 1, "critic": "x", "finds_error": True, "found_step": 1, "annotator": "ann"}],
    [{"problem": "Q", "steps": ["So", "Thus"], "label": 1, "critique": {"text": "Too thin"}}],
    [{"query_index": 0, "sample_index": 0, "step_labels": {"1": -1}, "messages": TRACE}],
    [{"id": 1, "messages": TRACE}],
    [{**ROW, "critic": "x", "reader": "j", "entry": 0, "point_number": 1, "point": "Wrong"}],
    [{**RATED, "critic_a": "x", "critic_b": "y", "winner": "a", "ordering": "paired"}],
    [{**RATED, "critic": "x", "score": 1, "higher_is_better": 1, "details": {"p": 1}}],
    [{**ROW, "critic": "x", "critique": "Thin"}],
    [{"item_id": "1", "question": "Q", "metadata": {"a": 1}, "arena_export": 1}],
    [{"role": "rater", "name": "j", "version": "v", "kind": "judge", "settings": {}, "arena_export": 1}],
]


def _spoil_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 0, 1, 1, 9, 9999])] = rng.choice([b"", rng.randbytes(1), *BYTES])
    return bytes(data)


def _spoil_records(rng, records):
    records = [dict(record) for record in records * 2]
    for _ in range(rng.randint(1, 3)):
        name, value, new_name = rng.choice(list(records[0]) or NAMES), rng.choice(VALUES), rng.choice(NAMES)
        change = rng.choice(["set", "set", "rename", "add", "drop"])
        for record in rng.choice([records, records[:1]]):
            old = record.pop(name, None) if change in ("rename", "drop") else value
            if change != "drop":
                record[name if change == "set" else new_name] = old
    return records


def damaged(rng, folder):
    records = rng.choice(SAMPLES)
    rows = [list(records[0]), *([str(value) for value in record.values()] for record in records)]
    path = folder / "damaged"
    match rng.randrange(11):
        case 0 | 1:
            return write(
                path,
                _spoil_bytes(
                    rng, as_csv(rows, rng.choice(",;\t")).encode(rng.choice(["utf-8", "utf-8", "utf-16"]))
                ),
            )
        case 2:
            return write(path, _spoil_bytes(rng, rng.choice([as_jsonl, json.dumps])(records * 2).encode()))
        case 3:
            book = write(folder / "good.xlsx", rows)
            with zipfile.ZipFile(book) as good, zipfile.ZipFile(path, "w") as bad:
                victim = rng.choice(["sheet1", "sheet1", "sharedStrings", "workbook", "styles"])
                for name in good.namelist():
                    bad.writestr(
                        name, _spoil_bytes(rng, good.read(name)) if victim in name else good.read(name)
                    )
            return path
        case 4:
            duckdb.connect().from_df(pd.DataFrame(rows[1:], columns=rows[0])).to_parquet(str(path))
            return write(
                path, _spoil_bytes(rng, rng.choice([path.read_bytes(), gzip.compress(as_csv(rows).encode())]))
            )
        case 5:
            spoiled = _spoil_records(rng, records)
            # pandas itself refuses half a surrogate pair in a column's name.
            return pd.DataFrame([{storable(n): v for n, v in row.items()} for row in spoiled], dtype=object)
        case _:
            return write(path, "".join(json.dumps(record) + "\n" for record in _spoil_records(rng, records)))


def try_file(seed, folder):
    """Whether the file was accepted. If so, it must also be sound, and import once only."""
    folder.mkdir()
    source = damaged(random.Random(seed), folder)
    try:
        observations = read([source], tell=lambda account: None)
    except ArenaError:
        return False
    for table in ALL_TABLES:
        for column, role in table.participants.items():
            named = f"SELECT name FROM participants WHERE role = '{role}'"
            assert not observations.rows(
                f"FROM {table.name} WHERE {column} IS NULL OR {column} NOT IN ({named})"
            )
    database = open_database(folder)
    merge(database, observations)
    again = merge(database, observations)
    database.close()
    assert (again.added, again.mended) == ({}, {})
    return True
