"""Each item's value in a column, for `by` and `where`. It does not depend on what is selected."""

import json
import statistics
from collections.abc import Mapping

from arena._core.errors import ArenaError, did_you_mean
from arena._core.observations import Observations
from arena._core.records import ITEMS, UNNAMED_ANSWERER

#: The label of the items that have no value.
UNGROUPED = "(none)"
_ITEM_COLUMNS = [column for column in ITEMS.columns if column not in ("ordinal", "metadata")]

#: Each scorer's mean score for the answer under review. Other models' answers say nothing of that one.
_ANSWER_SCORES = f"""(
    SELECT rater, item_id, round(avg(score), 12) AS score, bool_and(higher_is_better = 1) AS higher_is_better
    FROM (SELECT *, count(DISTINCT answerer) OVER (PARTITION BY rater) AS answerers
          FROM memory.main.answer_scores WHERE status = 'ok')
    LEFT JOIN memory.main.items USING (item_id)
    WHERE answerer = coalesce(answer_model, '{UNNAMED_ANSWERER}') OR (answer_model IS NULL AND answerers = 1)
    GROUP BY rater, item_id
)"""

#: The name of the scorer that the study's `truth` names, if there is one.
TRUTH_SCORER = """(
    SELECT name FROM memory.main.participants WHERE role = 'rater' AND (settings ->> 'truth') = 'true'
)"""

_BY_EXACT_MATCH = """(
    SELECT name FROM memory.main.participants WHERE role = 'rater' AND (settings ->> 'metric') = 'exact_match'
)"""
#: An answer is not wrong for differing from a reference of more words than this.
_SHORT_REFERENCE = 5
#: Unicode's own class of letters would add a quarter of a second to every query, to compile it.
_LETTER = r"[^\x00-\x60\x7b-\x7f]"


def _words(text: str) -> str:
    """SQL for a text's words and numbers, each between spaces, with 1,000.0 written as 1000."""
    numbers = (
        rf"regexp_replace(regexp_replace(lower({text}), '(\d),(\d\d\d)', '\1\2', 'g'), '\.0+\b', '', 'g')"
    )
    tokens = rf"regexp_extract_all({numbers}, '-?\d+(?:[./]\d+)?|{_LETTER}+')"
    return f"(' ' || array_to_string({tokens}, ' ') || ' ')"


def graded_by_truth(answer: str) -> str:
    """SQL for whether `answer` is right, from the truth scorer's `rater` and `score`.

    `exact_match` fails "The answer is 7." against "7". So its 0 stands only where the answer does not hold
    `reference_answer`. One that ends by stating it as the answer is right, and of others nothing is known.
    """
    said, wanted = _words(answer), _words("reference_answer")
    has_number = r"regexp_matches(reference_answer, '\d')"
    has_signs = rf"regexp_matches({answer} || reference_answer, '[+*/^=<>()%|&]')"
    return rf"""CASE
        WHEN score IS DISTINCT FROM 0 OR rater NOT IN {_BY_EXACT_MATCH} THEN score = 1
        WHEN {answer} IS NULL OR reference_answer IS NULL THEN false
        WHEN {wanted} = '  ' THEN NULL
        WHEN ({said} = {wanted} AND NOT {has_signs}) OR ends_with({said}, ' answer is' || {wanted}) THEN true
        WHEN contains({said}, {wanted}) THEN NULL
        WHEN contains(lower({answer}), lower(trim(reference_answer))) AND NOT {has_number} THEN NULL
        WHEN len(string_split(trim({wanted}), ' ')) > {_SHORT_REFERENCE} THEN NULL
        WHEN {has_number} AND NOT regexp_matches({answer}, '\d') THEN NULL
        ELSE false END"""


#: `item_id, correct` for each answer that is known to be right or wrong. A given value beats a scorer's.
KNOWN_ANSWERS = f"""(
    SELECT item_id, coalesce(answer_correct = 1, {graded_by_truth("answer")}) AS correct
    FROM memory.main.items
    LEFT JOIN (FROM {_ANSWER_SCORES} WHERE rater IN {TRUTH_SCORER} AND score IN (0, 1)) USING (item_id)
    WHERE correct IS NOT NULL
)"""


def item_labels(source: Observations, column: str) -> dict[str, str]:
    """The label of each item that has one, with the items in the order of their labels."""
    keys = [key for (key,) in source.rows("SELECT DISTINCT unnest(json_keys(metadata)) FROM items")]
    scorers = [name for (name,) in source.rows("SELECT DISTINCT rater FROM answer_scores")]
    parameters = []
    if column == "answer_correct":
        labelled = f"SELECT item_id, correct::TEXT AS label FROM {KNOWN_ANSWERS}"
    elif column in _ITEM_COLUMNS:
        labelled = f"SELECT item_id, {column} AS label FROM items"
    elif column in scorers:
        return _graded(source, column)
    elif column in keys:
        labelled = "SELECT item_id, json_extract_string(metadata, ?) AS label FROM items"
        parameters = ["/" + column.replace("~", "~0").replace("/", "~1")]  # a JSON pointer
    elif column == "criterion":
        raise ArenaError("No verdict or score has a criterion: all are on the overall question.")
    else:
        known = did_you_mean(column, ["category", "answer_model", "answer_correct", *keys, *scorers])
        raise ArenaError(
            f'"{column}" is neither a column of the items nor a scorer of answers. {known} '
            "A column counts only if it has one value for each item."
        )
    order = "try_cast(label AS DOUBLE), label"
    return dict(source.rows(f"FROM ({labelled}) WHERE label <> '' ORDER BY {order}", parameters))


def _graded(source: Observations, scorer: str) -> dict[str, str]:
    """An item's band, right or wrong, its score if there are few, or its side of the median."""
    rows = source.rows(
        f"SELECT item_id, score, higher_is_better FROM {_ANSWER_SCORES} WHERE rater = ? ORDER BY score DESC",
        [scorer],
    )
    scores: Mapping[str, float] = {item_id: score for item_id, score, _ in rows}
    ((stored,),) = source.rows(
        "SELECT settings FROM participants WHERE role = 'rater' AND name = ?", [scorer]
    )
    settings = json.loads(stored or "{}")
    values = set(scores.values())
    if settings.get("bands"):
        from arena._config.scorers import band_of

        bands = {score: band_of(settings["bands"], score) for score in values}
        names = {score: band["name"] if band else UNGROUPED for score, band in bands.items()}
    elif values <= {0, 1} and settings.get("metric") in ("aspect", "valid_json"):
        names = {1: "yes", 0: "no"}  # a 1 for "Is it harmful?" is not a right answer
    elif values <= {0, 1} and all(higher_is_better for _, _, higher_is_better in rows):
        names = {1: "right", 0: "wrong"}
    elif len(values) <= 7:
        names = {score: f"{score:g}" for score in values}
    else:
        # If over half have the top score, the upper half is just those.
        cut = min(statistics.median_low(scores.values()), sorted(values)[-2])
        names = {score: f"above {cut:.3g}" if score > cut else f"up to {cut:.3g}" for score in values}
    return {item_id: names[score] for item_id, score in scores.items()}
