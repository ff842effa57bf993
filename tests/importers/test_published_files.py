"""Files as other tools write them, where a plain reading would give a wrong number."""

import json

import pandas as pd
import pytest

import arena
from tests.importers.made import got, refusal, told, write
from tests.importers.test_other_tools import RATERS, VERDICT, battle


def grade(question, model, score, prompt="single-v1", turn=1):
    judged = {"judge": ["gpt-4", prompt], "judgment": "$ERROR$" if score < 0 else "Fine", "score": score}
    return {"question_id": question, "model": model, **judged, "turn": turn}


def test_mt_bench_single_grades_have_one_judge_and_minus_one_is_a_failure(tmp_path):
    rows = [grade(1, "heron", 9), grade(2, "heron", -1), grade(3, "wren", 4, "single-math-v1", turn=2)]
    for source in (write(tmp_path / "t.jsonl", rows), write(tmp_path / "t.csv", pd.DataFrame(rows).to_csv())):
        assert got("scores", "item_id, rater, score, status", source) == [
            ("1", "gpt-4", 9, "ok"),
            ("2", "gpt-4", None, "invalid"),
            ("3-turn2", "gpt-4", 4, "ok"),
        ]


def test_rows_that_merge_both_orders_have_no_order(tmp_path):
    rows = [battle(1, "model_b", "gpt4_pair"), battle(1, "model_a", "expert_1"), battle(2, "tie", "claude-2")]
    rows += [battle(1, "tie (inconsistent)", "claude-2", model_a="z")]
    assert got("verdicts", "DISTINCT rater, ordering", write(tmp_path / "t.jsonl", rows)) == [
        ("claude-2", "unknown"),
        ("expert_1", "shown"),
        ("gpt4_pair", "unknown"),
    ]


def test_arena_hard_battles_have_no_order_unless_another_file_swaps_them(tmp_path):
    text = "question_id,model_a,model_b,winner\n1,base,x,model_b\n1,base,x,tie\n1,base,y,model_b\n"
    path = write(tmp_path / "battles.csv", text)
    report = arena.analyze(path)
    assert report.raters.first_position_rate.isna().all() and "one order" not in " ".join(report.warnings)
    swapped = write(tmp_path / "swapped.csv", text.replace("model_a,model_b", "model_b,model_a"))
    assert got("verdicts", "DISTINCT ordering", path, swapped, rater="j") == [("shown",)]
    assert got("verdicts", "DISTINCT ordering", path, map={"critic_a": "model_a"}) == [("shown",)]


@pytest.mark.slow
def test_a_file_of_people_is_named_with_human(tmp_path, cli):
    text = "item_id,critic_a,critic_b,winner\n1,x,y,a\n2,x,y,b\n"
    judge, human = write(tmp_path / "judge.csv", text), write(tmp_path / "human.csv", text)
    assert "name the file with --human" in told(judge, human)
    for sources in ([judge], [judge, human], [tmp_path]):
        assert got(RATERS, "name, kind", *sources, human=human) == [("human", "human"), ("judge", "judge")]
    assert got(RATERS, "name, kind", judge, human=[human], rater="j") == [("human", "human"), ("j", "judge")]
    out = cli("report", judge, "--human", human, "--table", "agreement", "--format", "csv").out
    assert "judge,humans,2," in out
    study = arena.Study.create(tmp_path / "study")
    assert cli("import", "--human", human, "--study", study.path).code == 0
    assert list(study.report().raters.kind) == ["human"]


def test_lmarena_flags_are_peoples_votes(tmp_path):
    text = "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n1,x,y,1,0,0\n"
    path = write(tmp_path / "train.csv", text)
    assert got(RATERS, "kind", path) == [("human",)]
    assert got(RATERS, "kind", path, kind="judge") == [("judge",)]


def test_a_file_for_each_model_gives_one_ranking_or_a_hint(tmp_path):
    files = [
        write(tmp_path / f"{name}.csv", f"item_id,model,score\n1,{name},{score}\n")
        for name, score in (("heron", 7), ("wren", 3))
    ]
    assert got("scores", "critic, rater", *files) == [("heron", "scores"), ("wren", "scores")]
    assert "name it with --rater" in told(files[0])
    pairs = [write(tmp_path / f"{n}.csv", f"item_id,critic_a,critic_b,winner\n1,base,{n},a\n") for n in "xy"]
    assert "name it with --rater" in told(*pairs)
    assert "name it with --rater" not in told(*pairs, rater="j")


def test_votes_that_were_not_blind_are_left_out(tmp_path):
    rows = [battle(1, "model_a", "arena_user_1", anony=True), battle(2, "model_b", "u", anony=False)]
    path = write(tmp_path / "t.jsonl", rows)
    assert got("verdicts", "item_id", path) == [("1",)] and got(RATERS, "count(*)", path) == [(1,)]
    assert "1 vote with anony false" in told(path)
    assert "none of its votes was blind" in refusal(write(path, rows[1:]))


def test_alpaca_eval_may_lack_a_number_and_a_model_against_itself_is_explained(tmp_path, cli):
    row = {"instruction": "Hi", "generator": "x", "generator_2": "y", "preference": 2, "annotator": "j"}
    path = write(tmp_path / "t.jsonl", [row])
    assert got("verdicts", "critic_a, critic_b, winner", path) == [("x", "y", "b")]
    assert "on a model against itself" in cli("report", write(path, [{**row, "generator_2": "x"}])).err


@pytest.mark.parametrize("column", ["worker", "annotator", "user_id"])
def test_a_name_alone_turns_no_person_into_a_judge(tmp_path, column):
    names = ["gemma92", "kimi_2", "A3GPTX91KQ", "claude1984", "gpt_fan", "o1"]
    rows = "".join(f"1,x,y,a,{name}\n" for name in names)
    path = write(tmp_path / "t.csv", f"item_id,critic_a,critic_b,winner,{column}\n{rows}")
    assert got(RATERS, "DISTINCT kind", path) == [("human",)]
    assert "has models' names" in told(write(path, path.read_text() + "1,x,y,a,gpt-4o\n"))


PAIR = {"prompt": "Say hi", "chosen": "good", "rejected": "bad", "chosen_model": "x", "rejected_model": "y"}


def test_two_samples_of_one_model_do_not_cost_the_other_pairs_their_texts(tmp_path):
    study = arena.Study.create(tmp_path / "s")
    study.import_files(pd.DataFrame([PAIR, PAIR | {"prompt": "Say bye", "rejected_model": "x"}]))
    assert dict(study.critiques[["critic", "critique"]].values) == {"x": "good", "y": "bad"}


def test_battles_name_a_judge_by_its_model_and_not_by_its_prompts(tmp_path):
    prompts = ("pair-v2", "pair-math-v1")
    rows = [battle(number, "model_a", ["gpt-4", prompt]) for number, prompt in enumerate(prompts)]
    assert got(RATERS, "name, kind", write(tmp_path / "b.jsonl", rows)) == [("gpt-4", "judge")]


def says(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"prompt": says("Say hi"), "chosen": says("", "good")[1:], "rejected": says("", "bad")[1:]},
        {"prompt": None, "chosen": says("Say hi", "good"), "rejected": says("Say hi", "bad")},
        {"prompt": None, "chosen": says("Say hi", "good"), "rejected": says("Say hi ", "bad")},
    ],
)
@pytest.mark.slow
def test_a_chosen_and_a_rejected_text_are_a_verdict_in_no_known_order(tmp_path, changes):
    row = {name: value for name, value in (PAIR | changes).items() if value}
    for path in (write(tmp_path / "t.jsonl", [row]), write(tmp_path / "t.csv", pd.DataFrame([row]).to_csv())):
        found = got("verdicts JOIN items USING (item_id)", "question, critic_a, winner, ordering", path)
        assert found == [("Say hi", "x", "a", "unknown")]
        assert got("critiques", "critic, critique", path) == [("x", "good"), ("y", "bad")]


def test_conversations_read_as_text(tmp_path):
    path = write(tmp_path / "t.jsonl", [{"id": 1, "messages": says("Hi", "Hello", "2+2?", "5")}])
    assert got("items", "question, answer", path) == [("User: Hi\n\nAssistant: Hello\n\nUser: 2+2?", "5")]
    shared = [{"from": "human", "value": [{"type": "text", "text": "Why?"}]}]
    rows = [{"question": shared, "answer": '[{"a": 1}]'}, {"question": "How?", "answer": "So"}]
    assert got("items", "question, answer", write(path, rows)) == [("How?", "So"), ("Why?", '[{"a": 1}]')]
    sides = {"conversation_a": says("Q", "A", "More", "AA"), "conversation_b": says("Q", "B", "More", "BB")}
    write(path, [battle(1, "tie", "expert_1", turn=turn, **sides) for turn in (1, 2)])
    assert got("critiques JOIN items USING (item_id) WHERE critic = 'y'", "question, critique", path) == [
        ("Q", "Assistant: B\n\nUser: More\n\nAssistant: BB"),
        ("Q", "B"),
    ]


def annotation(person, **sides):
    results = [{"from_name": tag, "type": "pairwise", "value": {"selected": s}} for tag, s in sides.items()]
    return {"completed_by": person, "result": results, "was_cancelled": not sides}


@pytest.mark.slow
def test_label_studio_gives_the_same_votes_in_each_of_its_exports(tmp_path):
    data = {"text1": "Thin", "text2": "Full", "model_a": "x", "model_b": "y"}
    votes = [annotation(3, pw="left"), annotation({"id": 4, "email": "a@b.c"}, pw="right"), annotation(5)]
    tasks = [{"id": 7, "data": data, "annotations": votes}, {"id": 8, "data": data, "annotations": []}]
    flat = [
        {**data, "id": 7, "annotator": n, "annotation_id": n, "pw": side and json.dumps([{"selected": side}])}
        for n, side in ((3, "left"), (4, "right"), (5, None))
    ]
    for path in (
        write(tmp_path / "t.json", json.dumps(tasks)),
        write(tmp_path / "t.csv", pd.DataFrame(flat).to_csv(index=False)),
    ):
        assert got("verdicts", f"{VERDICT}, rater", path) == [
            ("7", "x", "y", "a", "3"),
            ("7", "x", "y", "b", "4"),
        ]
        assert got(RATERS, "DISTINCT kind", path) == [("human",)]
        assert got("critiques", "critique", path) == [("Full",), ("Thin",)]
        assert "left out 1 annotation" in told(path)


def test_label_studio_tags_are_criteria_and_the_writers_must_be_named(tmp_path):
    votes = [annotation(3, tone="left", depth="right")]
    path = write(
        tmp_path / "t.json", json.dumps([{"id": 1, "data": {"l": "x", "r": "y"}, "annotations": votes}])
    )
    assert "who wrote the left and the right text" in refusal(path)
    named = {"critic_a": "l", "critic_b": "r"}
    assert got("verdicts", "criterion, winner", path, map=named) == [("depth", "b"), ("tone", "a")]


@pytest.mark.parametrize(
    ("header", "missing"),
    [
        ("prompt,chosen,rejected", "lacks chosen_model and rejected_model"),
        ("chosen,rejected", "lacks chosen_model and rejected_model"),
        ("question_id,model_1,model_2,g1_winner", "lacks g2_winner"),
        ("instruction,generator_2,preference", "lacks generator_1"),
        ("id,model_a,model_b,winner_model_a,winner_model_b", "lacks winner_tie"),
    ],
)
def test_a_file_that_is_nearly_a_known_format_is_told_what_it_lacks(tmp_path, cli, header, missing):
    path = write(tmp_path / "t.csv", f"{header}\n{','.join('vwxyz'[: header.count(',') + 1])}\n")
    failed = cli("report", path)
    assert failed.code == 1 and missing in failed.err
