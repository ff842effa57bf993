"""Known errors, points and steps: in our own tables, and as benchmarks publish them."""

import json

import pandas as pd
import pytest

import arena
from arena._folder import StudyFolder
from tests.importers.made import got, new_study, refusal, write
from tests.provider import Provider
from tests.voting.studies import Room

ERRORS = "item_id,error_id,error,severity\n1,e1,Off by one,High\n1,e2,Leaks a file,\n"
POINTS = "item_id,critic,point,error_id\n"
READING = "critic, entry, point_number, point, error_id, status"
STEPS = "item_id, answer_correct, error_step"


@pytest.fixture
def study(tmp_path, database_url):
    return arena.Study.open(
        new_study(tmp_path / "study", f'database = "{database_url}"\n' if database_url else "")
    )


@pytest.fixture
def errors(tmp_path):
    return write(tmp_path / "errors.csv", ERRORS)


def test_public_points_and_steps_read_as_they_are(shared_data):
    counts = "reader, count(DISTINCT item_id || error_id), count(point) FILTER (error_id IS NULL)"
    found = got("points WHERE critic = 'augment' GROUP BY 1", counts, shared_data / "code_review")
    assert found == [("claude-opus-4-5-20251101", 86, 97), ("gpt-5.2", 81, 136)]
    wrong = "judgements JOIN items USING (item_id) WHERE critic = 'Kimi-K2.5' AND answer_correct = 0"
    located = "sum(finds_error), count(*) FILTER (found_step = error_step), count(*)"
    assert got(wrong, located, shared_data / "agent_steps") == [(62, 45, 104)]


def test_a_point_may_match_two_errors_and_no_points_is_no_failure(tmp_path, errors):
    rows = "1,x,Both,e1,ok\n1,x,Style,,ok\n1,x,Both,e2,ok\n1,x,,,ok\n1,y,,,ok\n1,z,,,error\n"
    path = write(tmp_path / "points.csv", POINTS.replace("\n", ",status\n") + rows)
    assert got("points", READING, path, errors) == [
        ("x", 0, 1, "Both", "e1", "ok"),
        ("x", 1, 1, "Both", "e2", "ok"),
        ("x", 2, 2, "Style", None, "ok"),
        ("y", 0, None, None, None, "ok"),
        ("z", 0, None, None, None, "invalid"),
    ]


@pytest.mark.slow
def test_points_import_once_in_any_order_and_replace_a_failed_reading(tmp_path, study, errors):
    def add(rows, header=POINTS):
        return study.import_files(write(tmp_path / "points.csv", header + rows))

    with pytest.raises(
        arena.ArenaError, match='line 2: error_id is "e1", which is not a known error of item "1"'
    ):
        add("1,x,Bound,e1\n")
    study.import_files(errors)
    failed = "1,x,,,timeout\n", POINTS.replace("\n", ",status\n")
    assert add(*failed).added == {"points": 1}
    assert add("1,x,Bound,e1\n1,x,Style,\n").mended == {"points": 2}
    assert add("1,x,Style,\n1,x,Bound,e1\n").unchanged == {"points": 2}
    assert add(*failed).unchanged == {"points": 1}
    with pytest.raises(arena.ArenaError, match='line 2: the list of points of item "1" by "x" differs'):
        add("1,x,Bound,e2\n1,x,Style,\n")
    assert study.import_files(write(errors, ERRORS.replace("file,", "file,Low"))).mended == {"errors": 1}
    with pytest.raises(arena.ArenaError, match='line 2: the error "e1" of item "1" differs'):
        study.import_files(write(errors, ERRORS.replace("one", "two")))


def test_two_files_may_repeat_a_critiques_points_and_may_not_disagree(tmp_path, errors):
    one = write(tmp_path / "one.csv", POINTS + "1,x,Bound,e1\n")
    assert got(
        "points", "count(*)", errors, one, write(tmp_path / "two.csv", one.read_text() + "1,y,,\n")
    ) == [(2,)]
    assert "two.csv, line 2: the points" in refusal(
        errors, one, write(tmp_path / "two.csv", POINTS + "1,x,,\n")
    )


ITEM = {"item_id": 1, "question": "Why?", "steps": ["So", "Thus"]}


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        (
            "t.csv",
            POINTS + "1,x,Bound,e1\n2,x,Bound,e1\n",
            'line 3: error_id is "e1", which is not a known error',
        ),
        ("t.csv", POINTS + "1,x,,e1\n", 'line 2: error_id is "e1", and point is empty'),
        ("t.csv", "item_id,critic,point\n1,x,Bound\n", "no column holds error_id"),
        ("t.csv", "item_id,error_id,error\n1,,Wrong\n", "line 2: error_id is empty"),
        ("t.csv", "item_id,error_id,error\n1,e1,Another\n", "line 2: the error of item"),
        ("t.csv", "item_id,error_step\n1,0\n", 'line 2: error_step is "0". Steps are counted from 1'),
        ("t.csv", "item_id,error_step\n1,3\n", 'line 2: error_step is "3", and item "1" ends at step "2"'),
        ("t.csv", "item_id,error_step,answer_correct\n1,1,yes\n", "line 2: error_step is"),
        ("t.csv", "item_id,critic,found_step\n1,x,0\n", 'line 2: found_step is "0"'),
        (
            "t.csv",
            "item_id,critic,found_step\n1,x,2\n1,y,3\n",
            'line 3: found_step is "3", and item "1" ends',
        ),
        ("t.csv", "item_id,critic,finds_error,found_step\n1,x,no,2\n", "says that there is no error"),
        ("t.jsonl", [ITEM, ITEM | {"item_id": 2, "steps": "So"}], 'line 2: steps is "So". Use a list'),
        ("t.jsonl", [{"problem": "Why?", "steps": ["So"], "label": 1}], 'line 1: label is "1". Use 0 to 0'),
    ],
)
def test_a_bad_reference_is_refused_with_its_file_and_line(tmp_path, errors, name, contents, message):
    text = refusal(errors, write(tmp_path / "items.jsonl", [ITEM]), write(tmp_path / name, contents))
    assert text.startswith(str(tmp_path / name)) and message in text


def test_a_step_is_checked_against_the_studys_items(tmp_path, study):
    study.import_files(write(tmp_path / "items.jsonl", [ITEM]))
    with pytest.raises(arena.ArenaError, match='line 2: found_step is "3"'):
        study.import_files(write(tmp_path / "t.csv", "item_id,critic,found_step\n1,x,3\n"))


def test_steps_are_the_answer_and_an_empty_error_step_is_a_right_one(tmp_path):
    rows = [ITEM | {"error_step": 2}, ITEM | {"item_id": 2, "error_step": None}]
    for path in (write(tmp_path / "t.jsonl", rows), write(tmp_path / "t.csv", pd.DataFrame(rows).to_csv())):
        assert got("items", STEPS, path) == [("1", 0, 2), ("2", 1, None)]
        assert got("items", "DISTINCT answer, steps", path) == [("So\n\nThus", '["So", "Thus"]')]
    assert got("items", "steps, metadata", write(path, "question,steps\nWhy?,3\n")) == [
        (None, '{"steps": "3"}')
    ]


def test_peoples_judgements_never_pool_with_a_readers(tmp_path):
    text = "item_id,critic,finds_error\n1,x,yes\n2,x,\n"
    read, labelled = (
        write(tmp_path / "read.csv", text),
        write(tmp_path / "ann.csv", text.replace("yes", "no")),
    )
    assert got("judgements", "item_id, finds_error", read, human=labelled) == [("1", 1), ("2", None)]
    assert got("human_judgements", "rater, item_id, finds_error", read, human=labelled) == [("ann", "1", 0)]
    write(read, "item_id,critic,finds_error,reader,rater_kind\n1,x,yes,j,judge\n1,x,no,bo,human\n")
    assert (got("judgements", "reader", read), got("human_judgements", "rater", read)) == (
        [("j",)],
        [("bo",)],
    )


@pytest.mark.parametrize("column", ["cluster_id", "conversation_id"])
def test_a_cluster_may_come_with_votes(tmp_path, column):
    path = write(tmp_path / "t.csv", f"item_id,critic_a,critic_b,winner,{column}\n1,x,y,a,c\n2,x,y,a,c\n")
    assert got("items", "item_id, cluster_id", path) == [("1", "c"), ("2", "c")]


def test_process_bench_counts_from_zero_and_has_minus_one_for_none(tmp_path):
    common = {"generator": "m", "problem": "Why?", "steps": ["So", "Thus"], "final_answer_correct": True}
    rows = [{"id": f"gsm8k-{n}", **common, "label": label} for n, label in enumerate((0, -1))]
    for path in (
        write(tmp_path / "t.json", json.dumps(rows)),
        write(tmp_path / "t.csv", pd.DataFrame(rows).to_csv()),
    ):
        assert got("items", f"{STEPS}, answer_model", path) == [
            ("gsm8k-0", 0, 1, "m"),
            ("gsm8k-1", 1, None, "m"),
        ]


def test_big_bench_mistake_has_its_published_mistakes(shared_data):
    path = shared_data / "peers" / "bigbench_mistake.jsonl"
    assert got("items", "count(*), count(error_step), sum(answer_correct)", path) == [(300, 238, 62)]
    assert got("items WHERE ordinal = 0", "error_step, reference_answer", path) == [(4, "-2116")]


def test_agent_traces_keep_every_call_and_agree_with_the_published_steps(shared_data):
    path = shared_data / "peers" / "agent_traces.jsonl"
    assert sum(steps.count("Tool call: search(") for (steps,) in got("items", "steps", path)) == 24
    assert set(got("items", STEPS, path)) <= set(
        got("items", STEPS, shared_data / "agent_steps" / "items.csv")
    )


def test_a_models_labels_of_agent_traces_are_its_judgements(tmp_path):
    labels = [{"2": 1, "4": 0, "7": -1, "10": -1}, {"2": 1}, {"2": None}]
    rows = [
        {"annotator": "m", "query_index": 0, "sample_index": n, "step_labels": each}
        for n, each in enumerate(labels)
    ]
    found = got("judgements", "item_id, finds_error, found_step", write(tmp_path / "t.jsonl", rows))
    assert found == [("q0-0", 1, 3), ("q0-1", 0, None), ("q0-2", None, None)]


def test_real_critics_answer_is_the_models_solution_and_never_the_gold_one(tmp_path):
    gold = {
        "idx": 0,
        "question": "2+2?",
        "gt_cot": "Add",
        "gt": "4",
        "answer": "Add #### 4",
        "pred": "5",
        "model": "m",
    }
    mixed = write(tmp_path / "mix.jsonl", [gold | {"reasoning": "It is 4", "previous_score": [True]}])
    wrong = write(tmp_path / "wrong.jsonl", [gold | {"prompt": "<|im_start|>", "wrong": "It is 5"}])
    found = got("items", "answer, answer_correct, reference_answer", mixed, wrong)
    assert found == [("It is 4", 1, "4"), ("It is 5", 0, "4")]


@pytest.mark.parametrize("keyed", [False, True])
def test_mr_ben_gives_each_solution_its_step_and_its_reason(tmp_path, keyed):
    def solution(model, correctness, step, reason):
        asked = {"Question_UUID": "u", "Subject": "logic", "Question": "Which?", "Options": "A: So"}
        said = {"Steps": ["Solution:", "Step 1: So", "Step 2: Thus"], "Correctness": correctness}
        said |= {"First_Error_Step": step, "Error_Reason": reason}
        return (
            asked
            | {"Sampled_Model": model}
            | {f"Model_Solution_{name}": value for name, value in said.items()}
        )

    rows = [solution("m", "incorrect", "2", ["It does not follow"]), solution("n", "correct", "N/A", "N/A")]
    path = write(tmp_path / "logic.json", json.dumps({"u": rows[:1], "v": rows[1:]} if keyed else rows))
    assert got("items", f"{STEPS}, cluster_id", path) == [("u-m", 0, 2, "u"), ("u-n", 1, None, "u")]
    assert got("items", "DISTINCT question, steps", path) == [
        ("Which?\n\nA: So", '["Solution:\\nSo", "Thus"]')
    ]
    assert got("errors", "item_id, error", path) == [("u-m", "It does not follow")]


def test_meta_critique_gives_its_critiques_their_scores_and_the_references_statements(tmp_path):
    scores = {"precision_score": 1.0, "recall_score": 0.5, "f1_score": 0.6}
    record = {"index": 0, "question": "Why?", "response": "So", "gpt4_answer": "Thus"}
    record["gpt4_critique"] = {"critique": "Wrong and thin", "aius": ["It is wrong", "It is thin"]}
    record |= {
        "human_critique": {"critique": "No", **scores},
        "llm1_critique": {"model": "m", "critique": "Thin", **scores},
    }
    path = write(tmp_path / "annotation_data.json", json.dumps([record]))
    assert got("items", "answer, reference_critique", path) == [("So", "Wrong and thin")]
    assert got("critiques", "critic, critique", path) == [("human-written", "No"), ("m", "Thin")]
    assert got("scores WHERE critic = 'm'", "criterion, score", path) == [
        ("", 0.6),
        ("precision", 1),
        ("recall", 0.5),
    ]
    assert got("errors", "error", path) == [("It is thin",), ("It is wrong",)]


@pytest.mark.slow
def test_every_call_of_the_agent_traces_reaches_critics_judges_and_voters(tmp_path, shared_data):
    with Provider(lambda call: f"Fine, says {call.model}.\n[[A]]") as provider:
        sections = "".join(provider.section(name) for name in ("critics.x", "critics.y", "judges.j"))
        study = arena.Study.open(new_study(tmp_path / "study", f"{sections}[voting]\nattention_checks = 0\n"))
        study.import_files(shared_data / "peers" / "agent_traces.jsonl")
        study.run()
    screens = Room(StudyFolder(tmp_path / "study")).enter("p").finish()
    for words in ("Tool call: search(", "Tool result from search: "):
        seen = {
            model: sum(c.prompt.count(words) for c in provider.calls if c.model == model) for model in "xyj"
        }
        assert seen == {"x": 24, "y": 24, "j": 48}
        assert str(screens).count(words) == 24
