"""The names that people give to columns and labels. All are compared by `key`."""

import re
import unicodedata
from functools import lru_cache
from typing import Final


@lru_cache(maxsize=4096)  # each header is asked about many times
def key(text: str) -> str:
    """The same for "Item ID", "item_id" and "itemId"."""
    # A minus before a digit stays: -1 and 1 are different labels.
    return re.sub(r"(?!^-\d)(?!(?<=\d)\.\d)[\W_]", "", unicodedata.normalize("NFKC", text).casefold().strip())


def _sides(side: str, number: str, word: str) -> tuple[str, ...]:
    nouns = ("critic", "model", "system", "generator")
    return (
        *(f"{noun}_{mark}" for noun in nouns for mark in (side, number)),
        *(f"{noun}_{mark}_{end}" for noun in nouns[:2] for mark in (side, number) for end in ("id", "name")),
        word,
        f"{word}_model",
        f"model_{word}",
        side,
    )


def _texts(side: str, number: str) -> tuple[str, ...]:
    nouns = ("critique", "feedback", "response", "output")
    return tuple(f"{noun}_{mark}" for noun in nouns for mark in (side, number))


#: A rater column with one of these names holds people.
PEOPLE: Final = (
    *("annotator", "annotator_id", "worker", "worker_id", "participant", "participant_id", "prolific_pid"),
    *("voter", "voter_id", "user", "user_id", "person", "labeler", "labeller"),
    *("annotator_name", "human_annotator", "human_rater", "human_judge", "human_id"),
)

#: Each field, and the other names of its column, best first.
FIELDS: Final[dict[str, tuple[str, ...]]] = {
    "item_id": (
        *("question_id", "prompt_id", "example_id", "sample_id", "task_id", "instance_id", "problem_id"),
        *("uid", "qid", "item", "id", "hit_id"),
    ),
    "question": ("prompt", "instruction", "query", "problem"),
    "answer": ("response", "output", "completion", "model_answer", "model_output", "model_response"),
    "category": ("dataset", "topic", "domain", "subject"),
    "context": ("contexts", "passage", "retrieved_contexts"),
    "reference_answer": ("reference", "gold_answer", "ground_truth", "correct_answer", "expected_answer"),
    "reference_critique": ("gold_critique", "reference_feedback", "gold_feedback"),
    "answer_model": (),
    "answer_correct": (),
    "cluster_id": (),
    "steps": (),
    "error_step": ("first_error_step",),
    "critic": ("critic_name", "critic_model", "model", "model_name", "generator"),
    "critique": ("feedback", "critique_text", "review"),
    "critic_a": _sides("a", "1", "left"),
    "critic_b": _sides("b", "2", "right"),
    "critique_a": _texts("a", "1"),
    "critique_b": _texts("b", "2"),
    "winner": ("verdict", "preference", "preferred", "vote", "choice", "better", "label", "result"),
    "p_a": ("prob_a", "probability_a"),
    "reason": ("reasoning", "rationale", "explanation", "justification", "comment"),
    "score": ("rating", "grade"),
    "higher_is_better": (),
    "criterion": (),
    "finds_error": (),
    "found_step": (),
    "error_id": (),
    "point": (),
    "revision": (),
    "revision_correct": (),
    "rater": ("rater_id", "rater_name", "judge", "judge_model", "judge_name", "evaluator", "scorer", *PEOPLE),
    "rater_kind": ("rater_type",),
    "draw_probability": (),
    "draw_pool": (),
}

#: Fields that belong to an item, whichever table a row is of.
ITEM_FIELDS: Final = (
    *("question", "answer", "category", "context"),
    *("reference_answer", "reference_critique", "answer_model", "answer_correct"),
    *("cluster_id", "steps", "error_step"),
)

#: Further fields that --map takes. Their names are common words, so they are no sign of a header.
OTHER_FIELDS: Final = (
    *("error", "severity", "reader", "reviser", "repeat", "winner_name", "lower_is_better", "direction"),
    *("status", "valid", "failed", "left_out", "count", "swapped", "swapped_winner"),
)

#: The column that marks a file as our own export. It holds the version of the export's format.
EXPORT_MARK: Final = "arena_export"

_KNOWN: Final = frozenset(
    key(name)
    for names in (FIELDS, *FIELDS.values(), (EXPORT_MARK, "games", "input"))
    for name in names
    if len(name) > 1
)


def known_columns(names: list[str], also: frozenset[str] = frozenset()) -> int:
    """How many of these names mean something to us: the sign of a header."""
    keys = {key(name) for name in names if len(name) < 200}
    return len(keys & (_KNOWN | also))


def _labels(**spellings: tuple[str, ...]) -> dict[str, str]:
    return {key(spelling): label for label, others in spellings.items() for spelling in (label, *others)}


WINNERS: Final = _labels(
    a=(*_sides("a", "1", "left"), *_texts("a", "1"), "first", "A is better", "A wins"),
    b=(*_sides("b", "2", "right"), *_texts("b", "2"), "second", "B is better", "B wins"),
    tie=("draw", "equal", "same", "tied", "both_good", "tie (inconsistent)"),
    both_bad=("tie (bothbad)", "both are bad", "neither"),
    invalid=("error", "failed"),
)

KINDS: Final = _labels(
    judge=("judges", "model", "llm", "ai"),
    human=("humans", "person", "people", "annotator", "crowd", "expert"),
    scorer=("scorers", "metric", "function"),
)

FLAGS: Final = _labels(**{"1": ("1.0", "true", "yes"), "0": ("0.0", "false", "no")})

#: A score in words.
GRADES: Final = FLAGS | _labels(**{"1": ("pass", "passed", "y"), "0": ("fail", "failed", "n")})

#: What a row's status says of it. Among these are Mechanical Turk's, Prolific's and Qualtrics' words.
STATUSES: Final = _labels(
    ok=(
        *(
            "approved",
            "accepted",
            "submitted",
            "awaiting review",
            "complete",
            "completed",
            "done",
            "finished",
        ),
        *("success", "successful", "succeeded", "valid", "active", "final", "reviewed", "200", "IP Address"),
    ),
    left_out=(
        *("rejected", "discarded", "returned", "excluded", "spam", "skipped", "cancelled", "canceled"),
        *("deleted", "withdrawn", "duplicate", "screened out", "Survey Preview", "Survey Test"),
    ),
    invalid=(
        *("error", "errored", "fail", "failed", "failure", "exception", "crashed", "timeout", "timed out"),
        *("parse_error", "api_error", "empty", "cut_off", "unreadable", "refused", "too_long"),
    ),
)

#: What programs write for a missing number or verdict. Never applied to ids, names or texts.
MISSING: Final = frozenset({"nan", "na", "n/a", "null", "none", "<na>"})

_FAMILIES = (
    "claude|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|grok|phi|vicuna|alpaca|falcon|shepherd|selfee|"
    "prometheus|palm|bard|sonnet|opus|haiku|olmo|glm|kimi|smollm|granite|command"
)
#: The name of a well-known model. Some are first names too.
MODEL: Final = re.compile(rf"gpt|auto-?j|(?<![a-z])(?:{_FAMILIES}|o[134])(?![a-z])", re.IGNORECASE)
#: A model's id as its maker writes it, such as gpt-4o or meta/llama-3-8b, unlike a person's gemma92.
MODEL_ID: Final = re.compile(
    rf"(\S+/)?((chat)?gpt-?[345]([-._a-z]\S*)?|chatgpt|o[134]-[a-z]\S*|"
    rf"(meta-)?({_FAMILIES})([\d.]*-\S*\d\S*|\d[\d.]*[-:]\S+))",
    re.IGNORECASE,
)
