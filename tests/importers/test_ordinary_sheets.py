"""Sheets as researchers keep them, where a plausible reading would be the wrong one."""

import openpyxl
import pytest

import arena
from tests.importers.made import got, new_study, refusal, told, write

VOTES = "item_id,critic_a,critic_b,winner\n"
CRITIQUES = "critic, critique"


def winners(path, **options):
    return [winner for _, winner in got("verdicts", "item_id, winner", path, **options)]


def test_labels_that_differ_only_in_a_sign_stay_apart(tmp_path):
    path = write(tmp_path / "t.csv", VOTES + "1,x,y,A>B\n2,x,y,a < b\n3,x,y,A=B\n")
    assert winners(path, map={"a": "A>B", "b": "A<B", "tie": "A=B"}) == ["a", "b", "tie"]
    assert 'line 3: winner is "a < b"' in refusal(path, map={"a": "A>B"})
    assert "would mean both a and tie" in refusal(path, map={"a": "A+", "tie": "A"})


def test_a_winners_name_may_be_in_any_case_unless_both_critics_fit(tmp_path):
    path = write(tmp_path / "t.csv", VOTES + "1,GPT-4,Bo,gpt-4\n2,GPT-4,Bo,BO\n3,bo,Bo,Bo\n4,x,y,Same\n")
    assert winners(path, keep_case=True) == ["a", "b", "b", "tie"]
    assert 'winner is "BO"' in refusal(write(path, VOTES + "1,bo,Bo,BO\n"))


@pytest.mark.parametrize(("one", "two"), [("a", "b"), ("A", "B"), ("model_1", "model_2"), ("left", "right")])
def test_sides_that_may_be_critics_names_are_refused_until_a_flag_settles_it(tmp_path, one, two):
    path = write(tmp_path / "t.csv", VOTES + f"1,{one},{two},{one}\n2,{two},{one},{one}\n")
    assert "line 3" in refusal(path) and '--map "winner_name=winner"' in refusal(path)
    assert winners(path, map={"a": one}) == ["a", "a"]
    assert winners(path, map={"winner_name": "winner"}) == ["a", "b"]


def test_a_side_that_names_neither_critic_shows_that_the_column_holds_sides(tmp_path):
    assert winners(write(tmp_path / "t.csv", VOTES + "1,B,A,A\n2,B,C,A\n")) == ["a", "a"]


def test_rows_that_only_an_unread_column_tells_apart_are_never_averaged_unasked(tmp_path):
    rows = "1,x,rouge,0.3\n1,y,rouge,0.9\n1,x,length,300\n1,y,length,20\n"
    path = write(tmp_path / "t.csv", "item_id,critic,metric,score\n" + rows)
    assert '--map "rater=metric"' in refusal(path)
    assert got("scores", "count(DISTINCT rater)", path, map={"rater": "metric"}) == [(2,)]
    assert got("scores", "count(*), count(DISTINCT rater)", path, map={"repeat": "metric"}) == [(4, 1)]
    assert got("scores", "count(*)", write(path, "item_id,critic,seed,score\n" + rows)) == [(4,)]
    votes = "".join(f"{item},x,y,a,{name}\n" for item in "12" for name in ("ann", "bo"))
    assert '--map "rater=coder"' in refusal(write(path, VOTES.replace("\n", ",coder\n") + votes))


def test_an_id_that_may_number_the_votes_gets_a_warning(tmp_path):
    path = write(tmp_path / "t.csv", "id,case,critic_a,critic_b,winner\n1,q,x,y,a\n2,q,x,y,a\n")
    assert "intervals are too narrow" in told(path)
    assert "too narrow" not in told(path, map={"item_id": "case"})


def test_a_file_for_each_critic_may_have_columns_about_its_critiques(tmp_path, cli):
    header = "item_id,question,answer,critic,critique,level,latency\n"
    heron = write(tmp_path / "heron.csv", header + "1,Why?,So,heron,Thin,3,1.2\n")
    kestrel = write(tmp_path / "kestrel.csv", header + "1,Why?,So,kestrel,Fine,3,3.4\n")
    assert got("critiques", CRITIQUES, heron, kestrel) == [("heron", "Thin"), ("kestrel", "Fine")]
    assert got("items", "metadata", heron, kestrel) == [('{"level": "3", "latency": "1.2"}',)]
    items = write(tmp_path / "items.csv", "item_id,question,latency\n1,Why?,9\n")
    assert got("items", "metadata ->> 'latency'", heron, items) == [("9",)]

    study = new_study(tmp_path / "study")
    cli("import", heron, "--study", study)
    done = cli("import", kestrel, "--study", study)
    assert "Imported 1 critique." in done.out
    assert '"latency" differs between files' in done.err


@pytest.mark.parametrize("header", ["item_id,question,answer,critique", "item_id,prompt,level,response"])
def test_files_named_for_their_critics_are_read_with_the_flag_that_the_error_offers(tmp_path, header):
    for name, text in (("heron", "Thin"), ("kestrel", "Fine")):
        write(tmp_path / f"{name}.csv", f"{header}\n1,Why?,So,{text}\n")
    assert "--map critique=COLUMN" in refusal(tmp_path)
    found = got("critiques", CRITIQUES, tmp_path, map={"critique": header.split(",")[-1]})
    assert found == [("heron", "Thin"), ("kestrel", "Fine")]


def test_a_category_that_describes_the_critique_is_ignored_with_the_flag_that_the_error_offers(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,critic,critique,category\n1,x,Thin,logic\n1,y,Fine,none\n")
    assert "--map category=." in refusal(path)
    assert got("critiques", "count(*)", path, map={"category": ""}) == [(2,)]


def test_scores_beside_each_models_response_compare_the_models(tmp_path):
    path = write(tmp_path / "t.csv", "question_id,model,response,score\n1,x,So,3\n1,y,No,4\n")
    expected = [("x", "So", 3), ("y", "No", 4)]
    joined = "scores JOIN critiques USING (item_id, critic)"
    assert got(joined, "critic, critique, score", path) == expected

    write(path, "prompt,model,response,rating\nWhy?,x,So,3\nWhy?,y,No,4\n")
    assert 'add --map "critique=response" --map "score=rating".' in told(path)
    flags = {"critique": "response", "score": "rating"}
    assert got(joined, "critic, critique, score", path, map=flags) == expected

    write(path, "prompt,response,model,feedback,rating\nWhy?,Eh,x,So,3\nWhy?,Eh,y,No,4\n")
    assert 'add --map "score=rating".' in told(path)


def test_columns_named_for_critics_are_critiques_and_columns_about_critiques_are_not(tmp_path):
    header = "question,answer,critic_heron,Critic 2,critique quality,feedback_received\n"
    path = write(tmp_path / "t.csv", header + "Why?,So,Too thin,Fine by me,high,yes\n")
    assert got("critiques", CRITIQUES, path) == [("2", "Fine by me"), ("heron", "Too thin")]


def test_a_header_of_two_merged_rows_gives_no_item_called_question(tmp_path):
    rows = [
        ["Question", "Answer", "Feedback", None],
        [None, None, "GPT-4", "Claude"],
        ["Why?", "So", "Too thin", "Fine by me"],
    ]
    path = write(tmp_path / "t.xlsx", rows)
    book = openpyxl.load_workbook(path)
    for area in ("A1:A2", "B1:B2", "C1:D1"):
        book.active.merge_cells(area)
    book.save(path)
    assert got("items", "question", path) == [("Why?",)]
    assert got("critiques", CRITIQUES, path) == [("Claude", "Fine by me"), ("GPT-4", "Too thin")]


def test_a_sheet_of_settings_gives_no_items_and_a_summary_is_refused_with_the_flag(tmp_path):
    data = [["question", "answer"], ["Why?", "So"]]
    setup = [["Prompt", "You are a critic"], ["Model", "gpt-4"], ["Temperature", 0]]
    path = write(tmp_path / "t.xlsx", {"Setup": setup, "Data": data})
    assert got("items", "question", path) == [("Why?",)]
    assert "looks like notes" in told(path)
    assert "--sheet NAME" in refusal(write(path, {"Data": data, "Means": [["Model", "Score"], ["x", 3]]}))


def test_the_rule_of_a_markdown_table_is_not_a_row(tmp_path):
    path = write(tmp_path / "t.md", "| question | answer |\n|:--|---|\n| Why? | So |\n")
    assert got("items", "trim(question)", path) == [("Why?",)]


def test_stray_quotation_marks_do_not_join_rows_of_tab_separated_text(tmp_path):
    path = write(tmp_path / "t.tsv", 'item_id\tcritic\tcritique\n1\tx\t"Five is wrong\n2\tx\tIt is 5"\n')
    assert got("critiques", "item_id, critique", path) == [("1", '"Five is wrong'), ("2", 'It is 5"')]


def test_ids_that_meet_none_of_a_studys_items_get_a_warning(tmp_path, cli):
    study = new_study(tmp_path / "study")
    cli("import", write(tmp_path / "items.csv", "item_id,question\n007,Why?\n"), "--study", study)
    done = cli("import", write(tmp_path / "c.csv", "item_id,critic,critique\n7,x,Thin\n"), "--study", study)
    assert 'such as "7". Its own ids look like "007"' in done.err
    assert not cli("import", write(tmp_path / "v.csv", VOTES + "007,x,y,a\n"), "--study", study).err


def test_an_export_keeps_its_kinds_whatever_the_flag(tmp_path, cli):
    study = new_study(tmp_path / "study")
    cli("import", write(tmp_path / "v.csv", VOTES + "1,x,y,a\n"), "--study", study)
    cli("export", tmp_path / "out", "--study", study)
    assert got("participants WHERE role = 'rater'", "kind", tmp_path / "out", kind="human") == [("judge",)]
    assert "--kind is not used" in told(tmp_path / "out", kind="human")


def test_a_failed_lookup_in_place_of_a_critique_is_a_failure(tmp_path):
    path = write(tmp_path / "t.xlsx", [["item_id", "critic", "critique"], [1, "x", "No"], [1, "y", "#N/A"]])
    assert got("critiques", "critic, status", path) == [("x", "ok"), ("y", "empty")]


def test_one_label_that_is_a_critics_name_does_not_turn_sides_into_names(tmp_path):
    path = write(tmp_path / "t.csv", VOTES + "1,B,A,A\n2,C,A,B\n3,A,C,C\n")
    assert 'line 4: winner is "C"' in refusal(path)
    assert winners(path, map={"tie": "C"}) == ["a", "b", "tie"]


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("rater,Kind", "ann,human", "human"),
        ("rater,kind", "ann,easy", "judge"),
        ("Human Rater", "ann", "human"),
    ],
)
def test_other_columns_may_name_people(tmp_path, header, cells, kind):
    path = write(tmp_path / "t.csv", f"item_id,critic,score,{header}\n1,x,3,{cells}\n")
    assert got("participants WHERE role = 'rater'", "name, kind", path) == [("ann", kind)]


def test_a_judge_that_is_named_like_a_person_is_pointed_out(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,critic,score,rater\n1,x,3,human_2\n")
    assert '"human_2" is read as a judge' in told(path)


def test_a_long_sheet_whose_question_is_not_recognised_gets_a_warning(tmp_path):
    path = write(tmp_path / "t.csv", "id,task,answer,critic,critique\n1,Why?,So,x,Thin\n")
    assert "--map question=COLUMN" in told(path)


@pytest.mark.parametrize("merged", [False, True])
def test_an_answer_that_the_sheet_shows_as_a_percentage_is_refused(tmp_path, merged):
    book = openpyxl.Workbook()
    for row in ([45000, 45000], ["question", "answer", "share"], ["Half of 8?", 4, 0.5], ["1 in 4?", 0.25]):
        book.active.append(row)
    book.active["B1"].number_format = "d-mmm"
    book.active["C3"].number_format = "0%"
    if merged:
        book.active.merge_cells("D1:E1")
    book.save(path := tmp_path / "t.xlsx")
    assert "format" not in told(path)  # neither a title nor metadata is shown to anyone
    book.active["B4"].number_format = "0%"
    book.save(path)
    assert 'row 4: "answer" holds the number "0.25"' in refusal(path)


def test_a_corrected_file_beside_the_old_one_gets_a_warning(tmp_path):
    write(tmp_path / "old.csv", VOTES + "1,x,y,a\n2,x,y,a\n")
    write(tmp_path / "older.csv", VOTES + "1,x,y,a\n")
    assert "different result" not in told(tmp_path, rater="ann")
    write(tmp_path / "revised.csv", VOTES + "1,x,y,a\n2,x,y,b\n")
    assert "revised.csv: for 1 verdict, an earlier file has a different result" in told(tmp_path, rater="ann")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item_id,question,answer\n1,Why\nso?,Thus\n", "line 2: this line and the next make one row"),
        ("question,answer,,\nWhy?,So, and thus\n", 'line 2: " and thus" stands in a column with no name'),
    ],
)
def test_a_text_that_lacks_its_quotation_marks_is_never_stored_in_part(tmp_path, text, message):
    assert message in refusal(write(tmp_path / "t.csv", text))


def test_a_second_text_by_one_critic_is_never_dropped_unasked(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,critic,critique,score\n1,x,Thin,3\n1,x,Fine,4\n")
    assert 'line 3: "x" has several texts for item "1"' in refusal(path)
    assert got("scores", "count(*)", path, map={"critique": ""}) == [(2,)]
    assert list(arena.analyze(path).scores["mean"]) == [3.5]
