import json

import pytest

from arena._prompts.markers import Markers
from arena._prompts.replies import read_marker

HARD = {"a": ["[[A>B]]", "[[A>>B]]"], "b": ["[[B>A]]", "[[B>>A]]"], "tie": ["[[A=B]]"]}
RESULT = {"a": ["[RESULT] A"], "b": ["[RESULT] B"]}
OUTPUT = {"a": ["Output (a)"], "b": ["Output (b)"]}


@pytest.mark.parametrize(
    ("markers", "reply", "winner"),
    [
        (HARD, "My final verdict is: [[B>>A]]", "b"),
        (HARD, "They are alike. [[A=B]]", "tie"),
        (HARD, "The labels are [[A>B]], [[A=B]] and [[B>A]].", None),
        (HARD, "At a glance [[A>B]].\nFinal: [[A<B]]", None),
        (HARD, "[[A]]", None),
        (RESULT, "Feedback: the second finds it. [RESULT] B", "b"),
        (RESULT, "**[RESULT]** b", "b"),
        (RESULT, "[RESULT] Both are poor", None),
        (OUTPUT, "Output (a)", "a"),
        (OUTPUT, "Output (a) misses it.\nBetter: Output (b)", "b"),
        (OUTPUT, "I would not pick Output (a)", None),
        (RESULT, "The second finds it [RESULT] B", "b"),
        (RESULT, "[RESULT] A and B are equal", None),
        (RESULT, "I would not write [RESULT] A.", None),
        (RESULT, '{"winner": "A"}', "a"),
        ({"a": ["A"], "b": ["B"]}, '{"reason": "B is vague", "better": "A"}', "a"),
        ({"a": ['"winner": "A"'], "b": ['"winner": "B"']}, '{"winner": "B", "why": "It finds it."}', "b"),
        ({"a": ['{"winner": "A"}'], "b": ['{"winner": "B"}']}, 'So:\n{ "winner": "A" }', "a"),
        (OUTPUT, "Output (a) is wrong.", None),
        (OUTPUT, "Output (b) is worse than Output (a).", None),
        (OUTPUT, "Output (a) is better written. The second finds the error.", None),
        ({"a": ["1"], "b": ["2"]}, "Step 1 is wrong.\n2", "b"),
    ],
)
def test_a_judge_is_read_by_its_own_markers(markers, reply, winner):
    assert read_marker(reply, Markers(markers, own=True)) == winner


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("It misses step 3. [RESULT] 4", "4"),
        ("[RESULT]\n4", "4"),
        ("So I give [[6]]", "6"),
        ("[RESULT] 3-4", None),
        ("[RESULT] 4/10", None),
        ("[[6]]/10", None),
        ("4", None),
    ],
)
def test_a_score_is_read_by_its_own_marker(reply, score):
    assert read_marker(reply, Markers({"score": ["[RESULT] {}", "[[{}]]"]}, own=True)) == score


def test_the_published_replies_of_another_prompt_are_read_as_their_authors_read_them(shared_data):
    markers = Markers(
        {
            "a": ["A: Feedback 1 is significantly better"],
            "b": ["B: Feedback 2 is significantly better"],
            "tie": ["C: Neither is significantly better"],
        },
        own=True,
    )
    lines = (shared_data / "autoj" / "verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    verdicts = [json.loads(line) for line in lines]
    assert len(verdicts) == 232
    read = [read_marker(verdict["reason"], markers) for verdict in verdicts]
    assert read == [verdict["winner"] for verdict in verdicts]
