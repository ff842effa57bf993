"""Scores in words, and sheets with a column for each rater."""

import pytest

from tests.importers.made import got, refusal, told, write

SCORED = "scores JOIN participants ON name = rater"


def test_public_passes_and_fails_read_as_they_are(shared_data):
    counts = "scores WHERE rater IN ('experts', 'gpt-4-0125-preview') AND critic = 'gpt-4-0613' GROUP BY 1"
    found = got(counts, "rater, sum(score), count(*)", shared_data / "pass_fail")
    assert found == [("experts", 158, 420), ("gpt-4-0125-preview", 324, 420)]


@pytest.mark.parametrize("column", ["score", "Verdict", "passed"])
def test_a_score_may_be_a_word_in_any_case(tmp_path, column):
    words = ["PASS", " Yes", "true", "1", "Fail", "no", "FALSE", "0", ""]
    path = write(
        tmp_path / "t.csv", [["id", "model", column], *([n, "x", word] for n, word in enumerate(words))]
    )
    assert [score for _, score in got("scores", "item_id, score", path)] == [1, 1, 1, 1, 0, 0, 0, 0, None]


@pytest.mark.parametrize(("value", "message"), [("3", "Use one scale"), ("maybe", "pass or fail")])
def test_another_value_among_passes_is_refused(tmp_path, value, message):
    text = refusal(write(tmp_path / "t.csv", f"item_id,critic,score\n1,x,pass\n2,x,{value}\n"))
    assert f'line 3: score is "{value}"' in text and message in text


@pytest.mark.parametrize(
    ("judge", "person"),
    [
        ("judge", "human"),
        ("LLM judge", "Human label"),
        ("gpt-4o", "expert"),
        ("score", "human_score"),
        ("heron", "gold"),
    ],
)
def test_a_half_empty_column_of_people_beside_a_judges_reads_as_it_is(tmp_path, judge, person):
    rows = "1,new,pass,fail,may\n1,old,fail,,may\n2,new,,pass,june\n2,old,pass,,june\n"
    path = write(tmp_path / "t.csv", f"id,system,{judge},{person},month\n{rows}")
    assert got(SCORED, "kind, rater, item_id, critic, score", path) == [
        ("human", person, "1", "new", 0),
        ("human", person, "2", "new", 1),
        ("judge", judge, "1", "new", 1),
        ("judge", judge, "1", "old", 0),
        ("judge", judge, "2", "new", None),
        ("judge", judge, "2", "old", 1),
    ]
    assert got("items", "metadata ->> 'month'", path) == [("june",), ("may",)]


def test_such_a_sheet_needs_no_id_and_no_system_and_keeps_its_texts(tmp_path):
    path = write(tmp_path / "t.csv", "question,answer,judge,human\nWhy?,So,4,5\nWhy?,No,2,\n")
    texts = "scores JOIN critiques USING (item_id, critic)"
    assert got(texts, "critique, rater, score", path) == [
        ("No", "judge", 2),
        ("So", "human", 5),
        ("So", "judge", 4),
    ]
    bare = write(path, "judge,human\npass,pass\npass,\n")
    assert got("scores", "count(*), count(DISTINCT item_id)", bare) == [(3, 2)]
    assert "each row is an item" in told(bare)


def test_a_persons_label_counts_once_beside_several_judges_rows(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,critic,judge,score,human\n1,x,j,pass,fail\n1,x,k,fail,fail\n")
    assert got("scores", "rater, score", path) == [("human", 0), ("j", 1), ("k", 0)]


def test_map_names_the_columns_of_several_raters(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,critic,heron,wren\n1,x,3,4\n")
    assert got("scores", "rater, score", path, map={"score": "heron,wren"}) == [("heron", 3), ("wren", 4)]


@pytest.mark.parametrize(
    "text",
    [
        "question,answer,ground_truth,score\n2+2?,5,4,0\n",
        "question,prediction,gold\nIs it so?,yes,no\n",
        "id,generator,problem,label\n1,m,Why?,1\n",
    ],
)
def test_a_right_answer_beside_its_question_is_nobodys_score(tmp_path, text):
    assert got("scores", "*", write(tmp_path / "t.csv", text)) == []


def test_passes_need_no_system_and_no_label_yet(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,score,rater\n1,pass,j\n")
    assert got("scores", "critic, rater, score", path) == [("answer", "j", 1)]
    assert got("scores", "rater, score", write(path, "item_id,critic,judge,human\n1,x,fail,\n")) == [
        ("judge", 0)
    ]
