"""Columns that change what a row means are applied, or refused with the flag that settles it."""

import pytest

import arena
from tests.importers.made import got, refusal, told, write

VOTES = "item_id,critic_a,critic_b,winner"
SCORES = "item_id,critic,score"


@pytest.fixture
def sheet(tmp_path):
    return lambda *lines: write(tmp_path / "t.csv", "\n".join(lines) + "\n")


def scores(path, **flags):
    return [score for _, score in got("scores", "item_id, score", path, map=flags)]


def verdicts(path, **flags):
    return got("verdicts", "critic_a, winner", path, map=flags)


@pytest.mark.parametrize("column", ["count", "Weight", "n_votes"])
def test_a_row_with_a_count_stands_for_that_many_votes(sheet, column):
    path = sheet(f"left,right,winner,{column}", "x,y,left,1", "x,y,left,1", "x,y,right,8", "x,y,tie,0")
    row = arena.analyze(path).head_to_head.set_index("critic").loc["x"]
    assert (row.wins, row.ties, row.losses) == (2, 0, 8)
    assert len(verdicts(path, count="")) == 4


def test_a_tally_of_each_items_votes_reads_as_the_votes_themselves(sheet):
    path = sheet(f"{VOTES},count", "1,x,y,a,2", "1,x,y,b,1", "2,x,y,b,1")
    assert got("verdicts", "item_id, winner", path) == [("1", "a"), ("1", "a"), ("1", "b"), ("2", "b")]


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("weight", (0.5, 2), "whole number"),
        ("weight", (1, 9), "every item counts alike"),
        ("count", (1, 9), "every item counts alike"),
        ("count", (1, 10**12), "adds up to over"),
        ("count", (1, ""), "whole number"),
        ("n", (4, 9), "--map count=n"),
    ],
)
def test_a_weight_that_would_be_lost_is_refused(sheet, column, values, message):
    path = sheet(f"{VOTES},{column}", *(f"{n},x,y,a,{value}" for n, value in enumerate(values)))
    assert message in refusal(path) and "--map count=." in refusal(path)
    assert len(verdicts(path, count="")) == 2


def test_counted_votes_may_each_be_an_item(sheet):
    path = sheet(f"{VOTES},count", "1,x,y,a,1", "2,x,y,b,3")
    assert got("verdicts", "count(DISTINCT item_id)", path, map={"item_id": ""}) == [(4,)]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("valid", "true", "false"),
        ("is_valid", "", "0"),
        ("excluded", "", "x"),
        ("dropped", "false", "true"),
        ("is_valid_vote", "true", "false"),
        ("approval", "approved", "rejected"),
        ("attention_check", "passed", "failed"),
        ("status", "done", "discarded"),
        ("AssignmentStatus", "Approved", "Rejected"),
        ("review_status", "APPROVED", "RETURNED"),
    ],
)
def test_rejected_work_is_left_out_whatever_it_holds(sheet, column, good, bad):
    path = sheet(f"{VOTES},{column}", f"1,x,y,a,{good}", f"2,x,y,b,{bad}", f"3,x,y,{{}},{bad}")
    assert verdicts(path) == [("x", "a")]
    assert f'2 rows marked in "{column}" (first on line 3), left out' in told(path)


def test_mechanical_turks_results_read_as_they_are(sheet):
    header = "HITId,WorkerId,AssignmentStatus,Input.model_a,Input.model_b,Answer.choice"
    path = sheet(header, "H0,W1,Approved,heron,wren,A", "H0,W2,Rejected,heron,wren,B")
    assert got("verdicts", "item_id, rater, critic_a, winner", path) == [("H0", "W1", "heron", "a")]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("status", "PASS", "ERROR"),
        ("status", "ok", "failed"),
        ("errored", "false", "true"),
        ("error", "", "timeout"),
        ("is_timeout", "false", "true"),
        ("grading_failed", "0", "1"),
        ("status_code", "200", "503"),
    ],
)
def test_an_error_is_a_failure_and_never_a_score_of_zero(sheet, column, good, bad):
    assert scores(sheet(f"{SCORES},{column}", f"1,x,0.9,{good}", f"2,x,0,{bad}")) == [0.9, None]
    path = sheet(f"{VOTES},{column}", f"1,x,y,a,{good}", f"2,x,y,tie,{bad}")
    assert got("verdicts", "item_id, status", path) == [("1", "ok"), ("2", "invalid")]


def test_an_error_in_place_of_a_critique_is_a_failure(sheet):
    path = sheet("item_id,critic,critique,status", "1,x,Thin,ok", "2,x,Rate limit reached,error")
    assert got("critiques", "item_id, critique", path) == [("1", "Thin"), ("2", None)]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("status", "PASS FAIL FAIL"),
        ("success", "true false false"),
        ("error", "0.1 0.25 2.5"),
        ("judge_error", "0.1 0.25 2.5"),
        ("outcome", "success failure failure"),
        ("error_type", "none units logic"),
    ],
)
def test_a_column_that_only_repeats_the_grade_changes_nothing(sheet, column, cells):
    rows = (
        f"{n},x,{score},{cell}"
        for n, (score, cell) in enumerate(zip((0.9, 0.2, 0), cells.split(), strict=True))
    )
    assert scores(sheet(f"{SCORES},{column}", *rows)) == [0.9, 0.2, 0]


def test_what_may_be_a_grade_or_a_failure_is_refused_until_a_flag_settles_it(sheet):
    path = sheet(f"{SCORES},error", "1,x,1,", "2,x,0,wrong sum")
    assert 'line 3: "error" is "wrong sum" beside a score' in refusal(path)
    assert (scores(path, failed=""), scores(path, failed="error")) == ([1, 0], [1, None])
    path = sheet(f"{SCORES},success", "1,x,0.9,true", "2,x,0,false")
    assert '--map "status=success" --map invalid=false' in refusal(path)
    assert scores(path, status="success", invalid="false") == [0.9, None]


def test_a_programs_error_in_a_column_of_outcomes_is_refused_until_a_flag_settles_it(sheet):
    path = sheet(f"{SCORES},outcome", "1,x,0.9,ok", "2,x,0,error")
    assert '--map "status=outcome"' in refusal(path)
    assert (scores(path, status="outcome"), scores(path, failed="")) == ([0.9, None], [0.9, 0])


def test_an_answers_error_does_not_void_the_verdicts_on_it(sheet):
    path = sheet(f"{VOTES},has_error", "1,x,y,a,true", "2,x,y,b,true", "3,x,y,a,false")
    assert '"has_error" is "true" beside a verdict' in refusal(path)
    assert verdicts(path, failed="") == [("x", "a"), ("x", "a"), ("x", "b")]


def test_an_unknown_status_is_refused_until_a_flag_settles_it(sheet):
    path = sheet(f"{SCORES},status", "1,x,3,approved", "2,x,1,flagged")
    assert 'line 3: status is "flagged"' in refusal(path)
    assert scores(path, ok="flagged") == scores(path, status="") == [3, 1]
    assert (scores(path, left_out="flagged"), scores(path, invalid="flagged")) == ([3], [3, None])


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ([9, -1, 4], [9, None, 4]),
        ([0.3, -1, 1], [0.3, None, 1]),
        ([1, -999, 0], [1, None, 0]),
        ([1, 99, 5], [1, None, 5]),
        ([1, -1, 1], [1, -1, 1]),
        ([5, -1, -3], [5, -1, -3]),
        ([40, 99, 5], [40, 99, 5]),
        ([80, 999, 100], [80, None, 100]),
        ([100, -1, 99], [100, None, 99]),
        ([4, -1, -99], [4, None, None]),
        ([100, -100, 0], [100, -100, 0]),
    ],
)
def test_a_code_for_no_score_is_a_failure(sheet, given, read):
    assert scores(sheet(SCORES, *(f"{n},x,{score}" for n, score in enumerate(given)))) == read


def test_minus_one_beside_zero_and_one_is_refused_until_a_flag_settles_it(sheet):
    path = sheet(SCORES, "1,x,1", "2,x,-1", "3,x,0")
    assert "line 3: score is -1" in refusal(path)
    assert (scores(path, ok=-1), scores(path, invalid=-1)) == ([1, -1, 0], [1, None, 0])


@pytest.mark.parametrize(
    ("column", "value"),
    [("lower_is_better", "true"), ("direction", "minimize"), ("smaller_is_better", "1"), ("goal", "min")],
)
def test_a_direction_is_applied(sheet, column, value):
    path = sheet(f"{SCORES},{column}", f"1,x,0.1,{value}", f"1,y,0.7,{value}")
    assert arena.analyze(path).head_to_head.set_index("critic").wins["x"] == 1


@pytest.mark.parametrize(
    ("column", "no", "yes"),
    [
        ("swapped", 0, 1),
        ("order", "AB", "BA"),
        ("shown_first", "x", "y"),
        ("order_flipped", 0, 1),
        ("position", "AB", "BA"),
    ],
)
def test_a_swap_is_refused_until_it_is_clear_what_the_winner_refers_to(sheet, column, no, yes):
    path = sheet(f"{VOTES},{column}", f"1,x,y,a,{no}", f"2,x,y,a,{yes}")
    assert f'--map "swapped_winner={column}"' in refusal(path)
    assert verdicts(path, swapped=column) == [("x", "a"), ("y", "b")]
    assert verdicts(path, swapped_winner=column) == [("x", "a"), ("y", "a")]
    assert verdicts(path, swapped="") == [("x", "a"), ("x", "a")]
    by_name = sheet(f"{VOTES},{column}", f"1,x,y,x,{no}", f"2,x,y,x,{yes}")
    assert verdicts(by_name) == [("x", "a"), ("y", "b")]


def test_beside_items_such_columns_are_only_metadata(sheet):
    assert got("items", "count(*)", sheet("question,status,weight", "Why?,rejected,2", "How?,new,0")) == [
        (2,)
    ]


def test_shuffled_marks_pairs_of_one_order_even_if_they_were_imported_before(sheet, tmp_path):
    path = sheet(VOTES, "1,x,y,a", "2,x,y,a", "2,y,x,b")
    study = arena.Study.create(tmp_path / "study")
    study.import_files(path)
    again = study.import_files(path, shuffled=True)
    assert (again.added, again.mended) == ({}, {"verdicts": 1})
    study.import_files(path)
    assert list(study.verdicts.ordering) == ["shuffled", "shown", "shown"]
