import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena._prompts.markers import LIKERT, VERDICT, YES_OR_NO
from arena._prompts.replies import read_alone, read_letter_chances, read_marker


@pytest.mark.parametrize(
    ("reply", "winner"),
    [
        ("[[A]]", "a"),
        ("Neither finds the error.\n\n**[[C]]**\n", "tie"),
        ("I leaned [[A]] at first.\nFinal: [[B]]", "b"),
        ("最终结论：[[A]]", "a"),
        ("La primera es peor.\nVeredicto: [[B]].", "b"),
        ("By length, [[A]] would win.\n**Final verdict:** [[**b**]]", "b"),
        ("At first I leaned to [[A]], but after checking the sum again: [[B]]", "b"),
        ("On facts: [[A]]\nOn style: [[A]]\nFinal verdict: [[B]]", "b"),
        ("Verdict: [[A]]\nNo, I misread it.\nCorrected: [[B]]", "b"),
        ("The second finds the error. [[B]]", "b"),
        ("It should be table[[A]] there. Verdict: [[B]]", "b"),
        ("Verdict:\r\n```\r\n[[B]]\r\n```", "b"),
        ('```json\n{"reason": "Not [[A]].", "winner": "B"}\n```', "b"),
    ],
)
def test_a_marker_counts_alone_at_the_end_or_after_a_label(reply, winner):
    assert read_marker(reply, VERDICT, ["one", "two"]) == winner


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I would not pick [[A]].",
        "I would not pick... [[A]]",
        "The weaker critique is [[A]].",
        "No elegiría [[A]]",
        "较差的是[[A]]。",
        "Which is the weaker? [[A]]",
        "~~[[A]]~~",
        "Verdict: [[A]]?",
        "Verdict: not [[A]]",
        "[[A]] is longer.",
        "See arr[a] for the bug",
        "A is a letter.",
        "[[D]]",
        "I must answer [[A]], [[B]] or [[C]].",
        "[[A]] vs. [[B]]",
        "[[A]] if A is better\n[[B]] if B is better\n[[C]] if neither is",
        "[[A]]\n[[B]]",
        "On facts: [[B]]\nOn style: [[A]]",
        "Verdict: [[A]]\nOn reflection, no.\nFinal verdict: <B>",
        "Verdict: [[A]]\nNein, doch die zweite.",
        "Final: [[B]]\nHad it been shorter I would have said [[A]].",
        '{"worse": "A"}',
        '{"initial verdict": "A", "final": "B"}',
        '{"winner": "neither", "longer": "[[A]]"}',
        "Ranking:\n1. [[B]]\n2. [[A]]",
        "Reply with a marker, e.g. [[A]]",
        '{"facts": "[[A]]", "style": "[[B]]"}',
    ],
)
def test_a_marker_anywhere_else_is_no_verdict(reply):
    assert read_marker(reply, VERDICT, ["one", "two"]) is None


@pytest.mark.parametrize(
    ("reply", "winner"),
    [
        ("[[A]]", "a"),
        ("The first finds the error. [[A]]", "a"),
        ("One critique printed [[A]].\nFinal: [[B]]", "b"),
        ("The first one ends with: [[A]]", None),
        ("The better one is clearly [[B]]. The other ends with:\n[[A]]", None),
    ],
)
def test_a_marker_that_may_be_quoted_from_a_critique_is_not_the_verdict(reply, winner):
    assert read_marker(reply, VERDICT, ["Step 2 is wrong. [[A]]", "Fine."]) == winner


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("Step 3 of 4 is missed.\n[[5]]", "5"),
        ("Rating: [[**6**]]/7", "6"),
        ("2", "2"),
        ("It misses step 3.\nScore: 4/7", "4"),
        ("[[6]]/10", None),
        ("Score: 4/10", None),
        ("Errors found: 2", None),
        ("Score: 2\nConfidence score: 7", None),
        ("**Final score:** 2", "2"),
        ("A perfect one would be [[7]].", None),
        ("A perfect one would be [[7]].\nScore: 4", None),
        ("It misses step 3", None),
        ("It ends with\nScore: 7", None),
    ],
)
def test_a_score_is_read_in_the_same_way(reply, score):
    assert read_marker(reply, LIKERT, ["All good.\nScore: 7"]) == score


def test_yes_or_no_is_read_in_the_same_way():
    assert read_marker("I cannot say [[YES]].", YES_OR_NO) is None
    assert read_marker("I cannot say so.\n[[no]]", YES_OR_NO) == "no"


@pytest.mark.parametrize(
    ("reply", "winner"), [("B", "b"), ("**[B]**", "b"), ("[[C]].", "tie"), ("Not B", None)]
)
def test_the_answer_to_a_follow_up_needs_no_brackets(reply, winner):
    assert read_alone(reply, VERDICT) == winner


def chances(*positions):
    return read_letter_chances(
        [[(token, math.log(p)) for token, p in tokens.items()] for tokens in positions]
    )


def test_letter_chances_are_shared_among_the_three_letters():
    assert chances({"A": 0.45, " A": 0.09, "B": 0.18, "C": 0.18, "The": 0.1}) == ("a", pytest.approx(0.7))


def test_letter_chances_are_read_after_an_opening_bracket():
    assert chances({"[[": 0.9, "A": 0.1}, {"B": 0.8, "A": 0.2}) == ("b", pytest.approx(0.2))


@pytest.mark.parametrize(
    ("reply", "readable"),
    [
        *((reply, True) for reply in ("A", "A.", "A) It finds", "A\n\nIt", "**A**")),
        *(
            (reply, False)
            for reply in (
                "A careful reading shows",
                "A and B are",
                "A is wrong",
                "A es peor",
                "A) or (B)",
                "A/B",
                "A's claim",
            )
        ),
    ],
)
def test_a_first_letter_that_begins_a_sentence_is_no_verdict(reply, readable):
    assert (read_letter_chances([[("A", -0.05), ("B", -3)]], reply) is not None) == readable


def test_equal_letter_chances_are_a_tie():
    assert chances({"A": 0.4, "B": 0.4}) == ("tie", 0.5)


def test_unlikely_letters_are_no_verdict():
    assert chances({"The": 0.97, "A": 0.02, "B": 0.01}, {"A": 0.9}) is None
    assert chances() is None


PIECES = st.sampled_from(["[[A]]", "[[B]]", "[[C]]", "[[", "]]", "Final: ", "\n", '"', "[[3]]"])


@given(st.lists(PIECES | st.text(max_size=8)).map("".join), st.text(max_size=20))
@pytest.mark.slow
def test_any_reply_gives_a_marker_that_it_holds_or_nothing(reply, critique):
    letter = {"a": "A", "b": "B", "tie": "C", None: ""}[read_marker(reply, VERDICT, [critique])]
    assert not letter or f"[[{letter}]]" in re.sub(r"[\s*:_`]", "", reply).upper()
