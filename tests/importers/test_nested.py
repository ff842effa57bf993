"""Transcripts, objects inside cells, and rows that are not in a list."""

import json

import pytest

from tests.importers.made import got, refusal, told, write
from tests.importers.test_published_files import annotation, says

ASKED = {"role": "user", "content": "Clean up"}
DONE = {"role": "assistant", "content": "Done."}
TRACES = {
    "openai": [
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [
                {"id": "1", "type": "function", "function": {"name": "rm", "arguments": '{"path": "db"}'}}
            ],
        },
        {"role": "tool", "tool_call_id": "1", "content": "9 GB gone"},
    ],
    "anthropic": [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "1", "name": "rm", "input": {"path": "db"}}],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "1",
                    "content": [{"type": "text", "text": "9 GB gone"}],
                }
            ],
        },
    ],
    "responses": [
        {"type": "function_call", "call_id": "1", "name": "rm", "arguments": '{"path": "db"}'},
        {"type": "function_call_output", "call_id": "1", "output": "9 GB gone"},
    ],
    "functions": [
        {
            "role": "assistant",
            "content": None,
            "function_call": {"name": "rm", "arguments": '{"path": "db"}'},
        },
        {"role": "function", "name": "rm", "content": "9 GB gone"},
    ],
}
WORK = 'Assistant: Tool call: rm({"path": "db"})\n\nTool result from rm: 9 GB gone\n\nAssistant: Done.'


@pytest.mark.parametrize("form", TRACES)
def test_an_agents_calls_and_results_are_part_of_its_answer(tmp_path, form):
    trace = [*TRACES[form], DONE]
    for row in (
        {"messages": [ASKED, *trace]},
        {"question": "Clean up", "answer": trace},
        {"question": "Clean up", "messages": [ASKED, *trace]},
    ):
        assert got("items", "question, answer", write(tmp_path / "t.jsonl", [row])) == [("Clean up", WORK)]


def test_calls_stay_in_an_earlier_turn_in_a_last_message_and_on_either_side_of_a_pair(tmp_path):
    call, result = TRACES["openai"]
    path = write(tmp_path / "t.jsonl", [{"messages": [ASKED, call, result, DONE, *says("Sure?", "Yes")]}])
    assert got("items", "question, answer", path) == [(f"User: Clean up\n\n{WORK}\n\nUser: Sure?", "Yes")]
    assert got("items", "answer", write(path, [{"messages": [ASKED, call]}])) == [
        ('Tool call: rm({"path": "db"})',)
    ]
    pair = {
        "chosen": [ASKED, DONE],
        "rejected": [ASKED, call, result, DONE],
        "chosen_model": "x",
        "rejected_model": "y",
    }
    assert got("critiques", "critique", write(path, [pair])) == [(WORK,), ("Done.",)]


@pytest.mark.parametrize(
    ("block", "name"),
    [
        ({"type": "image_url", "image_url": {"url": "data:"}}, "an image"),
        ({"type": "tool_result", "content": [{"type": "image", "source": {}}]}, "an image"),
        ({"type": "input_audio"}, "audio"),
        ({"type": "document"}, "a document"),
        ({"type": "tool_result", "content": [{"type": "document", "source": {}}]}, "a document"),
        ({"image": {"format": "png"}}, "an image"),
        ({"inline_data": {"mime_type": "image/png", "data": "AAAA"}}, "a file"),
    ],
)
def test_what_is_not_text_is_refused_by_name(tmp_path, block, name):
    rows = [{"messages": says("Hi", "Hello")}, {"messages": says([block], "A rising line")}]
    assert f"line 2: a message holds {name}" in refusal(write(tmp_path / "t.jsonl", rows))


def test_a_messages_text_and_calls_are_kept_under_other_usual_keys(tmp_path):
    talk = [{"role": "user", "text": "Hi"}, {"role": "assistant", "toolCalls": [{"name": "f", "args": "1"}]}]
    path = write(tmp_path / "t.jsonl", [{"messages": talk}])
    assert got("items", "question, answer", path) == [("Hi", "Tool call: f(1)")]


def test_the_turns_of_one_conversation_are_one_cluster(tmp_path):
    talks = [says("Hi", "Hello"), says("Hi", "Hello", "2+2?", "5"), says("Hi", "Yes?")]
    path = write(tmp_path / "t.jsonl", [{"id": n, "messages": talk} for n, talk in enumerate(talks)])
    first, second, other = (cluster for _, cluster in got("items", "item_id, cluster_id", path))
    assert first and first == second and other is None


def test_a_wrapped_text_is_read_as_its_text(tmp_path):
    path = write(
        tmp_path / "t.jsonl", [{"item_id": 1, "critic": "x", "critique": {"critique": "Too thin", "n": 1}}]
    )
    assert got("critiques", "critique", path) == [("Too thin",)]
    assert got("items", "answer", write(path, [{"messages": says("Hi", {"answer": "Hello"})}])) == [
        ("Hello",)
    ]
    assert got("items", "answer", write(path, [{"question": "Where?", "answer": {"x": 1}}])) == [
        ('{"x": 1}',)
    ]


def test_an_object_with_several_texts_is_refused_until_a_path_names_one(tmp_path):
    critique = {"flaw": "Too thin", "fix": "Say more"}
    path = write(tmp_path / "t.jsonl", [{"item_id": 1, "critic": "x", "critique": critique}])
    assert '--map "critique=critique.flaw"' in refusal(path)
    assert got("critiques", "critique", path, map={"critique": "critique.flaw"}) == [("Too thin",)]
    assert got("critiques", "critique", path, map={"critique": "critique"}) == [(json.dumps(critique),)]


def test_map_takes_a_dotted_path(tmp_path):
    rows = [{"item_id": 1, "runs": [{"model": "x"}], "scores": {"overall": 4.5, "tone": 1}}]
    path = write(tmp_path / "t.jsonl", [*rows, {}])
    assert "dotted path, such as scores.overall" in told(path)
    found = got("scores", "critic, score", path, map={"score": "scores.overall", "critic": "runs[0].model"})
    assert found == [("x", 4.5)]
    assert 'no file has a column "scores.all"' in refusal(path, map={"score": "scores.all"})


@pytest.mark.parametrize("own", [{}, {"item_id": "q0"}])
def test_rows_may_be_keyed_by_their_ids(tmp_path, own):
    path = write(tmp_path / "t.json", json.dumps({"q0": {"critic": "x", "score": 5, **own}}))
    assert got("scores", "item_id, critic, score", path) == [("q0", "x", 5)]


def test_calls_in_a_column_of_their_own_start_the_answer(tmp_path):
    rows = [
        {"question": "Clean up", "answer": "Done.", "tool_calls": calls}
        for calls in ([], TRACES["openai"][0]["tool_calls"])
    ]
    found = got("items", "answer", write(tmp_path / "t.jsonl", rows))
    assert found == [("Done.",), ('Tool call: rm({"path": "db"})\nDone.',)]


def test_two_columns_of_names_under_any_headers_are_pointed_to_those_flags_too(tmp_path):
    path = write(tmp_path / "t.csv", "item_id,one,other,score\n1,x,y,1\n2,y,x,2\n")
    assert '--map "critic_a=one" --map "critic_b=other" --map "winner=score"' in refusal(path)


def test_two_models_and_a_score_are_pointed_to_the_flags_of_a_verdict(tmp_path):
    path = write(tmp_path / "t.jsonl", [{"question_id": 0, "model1_id": "x", "model2_id": "y", "score": 2}])
    assert all(words in refusal(path) for words in ("critic_a", "critic_b", '--map "winner=score"'))
    assert got("verdicts", "critic_a, winner", path, map={"winner": "score", "a": 1, "b": 2}) == [("x", "b")]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_qualtrics_further_header_rows_are_no_items(tmp_path, name):
    ids = [['{"ImportId":"_recordId"}', '{"ImportId":"QID1"}']] if name == "t.csv" else []
    path = write(
        tmp_path / name, [["ResponseId", "question"], ["Response ID", "Type one"], *ids, ["R_0", "Why?"]]
    )
    assert got("items", "question", path) == [("Why?",)] and "Qualtrics" in told(path)


def test_an_annotation_in_two_label_studio_exports_counts_once_as_last_changed(tmp_path):
    def task(*votes):
        return {"id": 7, "data": {"model_a": "x", "model_b": "y"}, "annotations": votes}

    first = annotation(3, pw="left") | {"id": 1, "updated_at": "2026-01-01"}
    changed = annotation(3, pw="right") | {"id": 1, "updated_at": "2026-02-01"}
    path = write(
        tmp_path / "t.json", json.dumps([task(changed, annotation(4, pw="left") | {"id": 2}), task(first)])
    )
    assert got("verdicts", "rater, winner", path) == [("3", "b"), ("4", "a")]
