"""Reading a reply by its form, in any language. An unclear reply gives None, and nothing is guessed."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from arena._core.records import Winner
from arena._prompts.markers import Markers, Mention

TopLogprobs = Sequence[Sequence[tuple[str, float]]]
Schema = TypeVar("Schema", bound=BaseModel)

#: Bold type, quotes, bullets and the like, which may stand around an answer.
DECORATION = " \t\r*_`#>\"'“”(){}•|$-"
_ENDING = re.compile(r"(?:/7)?(?:[\s*_`\"'”’.。!！)}|$-]|</\w+>)*+")
_SENTENCE_END = re.compile(r"(?:(?<!\.)(?<!\.[a-z])[.!][*_\"”)]* |[。！])\Z")
#: What our prompts call the answer. Under one of these labels, it is not one answer among several.
_OURS = r"(?:overall|verdict|winner|score|rating)[\s*_\"]*[:：]?\Z"
_OUR_LABELS = re.compile(rf"(?i)\b{_OURS}")
#: With no marker to go by, the label must be ours alone: a "confidence score" is another thing.
_ONLY_OUR_LABEL = re.compile(rf"(?i)[\W_]*+(?:(?:final|overall)[ _])?{_OURS}")
#: An own marker with one of these, or a whole phrase, is not also how a reply names a text.
_TAG = re.compile(r"[\[<【:：{]")
_PHRASE_WORDS = 4

_AROUND_A_WORD = " \t\r\n[]()*\"'.:▁Ġ"
#: A reply whose opening letter is a word of a sentence, or one of several letters, and so is no verdict.
_LETTER_IN_PROSE = re.compile(r"\W*+[ABC](?:\w|['’+#/-]\S|,? +[\w(]|[)\]],? (?:[a-z.]+ )?\(?[ABC]\b)")


def read_marker(reply: str, markers: Markers, shown: Iterable[str] = ()) -> str | None:
    """The value of the marker that ends a reply: alone, after a label, as a sentence, or as a JSON field.

    `shown` are the texts in the prompt, out of which the reply may only be quoting a marker.
    """
    fields = closing_object(reply)
    if fields is not None:
        return read_fields(fields, markers)
    mentions = markers.mentions(reply)
    if not mentions:
        return _bare_number(reply, markers, shown)
    last = mentions[-1]
    others = [mention for mention in mentions if mention.value != last.value]
    lead = _lead(reply, last)
    labelled = lead.endswith((":", "："))
    quotable = any(mention.value == last.value for text in shown for mention in markers.mentions(text))
    if quotable and _TAG.search(last.marker) and (others or (labelled and not _OUR_LABELS.search(lead))):
        return None
    if not _ENDING.fullmatch(reply, last.end):
        return last.value if not others and _is_opening_phrase(reply, mentions[0]) else None
    if labelled or not lead:
        return None if others and _is_in_a_list(reply, others[-1], last) else last.value
    if others and ("\n" not in reply[others[-1].end : last.start] or re.fullmatch(r"\d+\.", lead)):
        return None
    is_a_sentence = _SENTENCE_END.search(reply[max(last.start - 8, 0) : last.start].rstrip("*_`"))
    is_tagged = markers.own and (_TAG.search(last.marker) or _is_a_phrase(last))
    return last.value if is_a_sentence or (is_tagged and not reply[last.end :].strip(" \r\n*_`")) else None


def read_alone(reply: str, markers: Markers) -> str | None:
    """For a model that was asked for the marker alone, and may leave out its brackets."""
    return markers.value_of(reply.strip(f"{DECORATION}\n.[]"), bare=True) or read_marker(reply, markers)


def read_fields(fields: Mapping[str, Any], markers: Markers) -> str | None:
    """The one value that a JSON object's fields give as a marker."""
    values: set[str | None] = set()
    for name, value in fields.items():
        field = json.dumps({name: value}, ensure_ascii=False)
        given = {markers.value_of(str(value).strip(), bare=bool(_ONLY_OUR_LABEL.match(name)))}
        given |= {markers.value_of(field), markers.value_of(field[1:-1])}
        if name.lower() == "winner" and given == {None} and not markers.scores:
            return None  # no other field stands in for it
        values |= given
    values.discard(None)
    return values.pop() if len(values) == 1 else None


def read_object(reply: str, schema: type[Schema], prompt: str) -> Schema | None:
    """The one JSON object in a reply that fits the schema. A copy of one in the prompt does not count."""
    # A short list of numbers can equal an example by chance, so the reasons are compared too.
    shown = [fields for fields, _ in _json_objects(prompt)]
    own, rest = [], ""
    for fields, end in _json_objects(reply):
        with suppress(ValidationError):
            parsed, rest = schema.model_validate(fields), reply[end:]
            own += [] if fields in shown else [parsed]
    # A later object that cannot be read may be the correction of this one.
    corrected = any(name in rest.partition("{")[2] for name in schema.model_fields)
    return own[0] if own and not corrected and all(other == own[0] for other in own) else None


def _json_objects(text: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each JSON object in the text, with the place where it ends. One that holds another comes first."""
    decoder = json.JSONDecoder(strict=False)
    for opening in re.finditer(r'\{\s*+"', text):
        try:
            yield decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue


def closing_object(reply: str) -> dict[str, Any] | None:
    """The JSON object with which a reply ends, if it does."""
    length = len(reply.rstrip(" \t\r\n`"))
    if not reply.endswith("}", 0, length):  # each failed parse takes time in proportion to the reply
        return None
    return next((fields for fields, end in _json_objects(reply) if end == length), None)


def _lead(reply: str, mention: Mention) -> str:
    """The words before a marker on its line."""
    return reply[reply.rfind("\n", 0, mention.start) + 1 : mention.start].strip(DECORATION)


def _is_in_a_list(reply: str, other: Mention, last: Mention) -> bool:
    """Whether two markers each answer a question of their own, as in "Facts: [[A]]" and "Style: [[B]]"."""
    label, other_label = _lead(reply, last), _lead(reply, other)
    if _OUR_LABELS.search(label) or (other_label and not (label and other_label.endswith((":", "：")))):
        return False
    lines_between = reply[other.end : last.start].split("\n")[:-1]
    return not re.search(r"\w", "".join(lines_between))


def _is_a_phrase(mention: Mention) -> bool:
    return len(mention.marker.split()) >= _PHRASE_WORDS


def _is_opening_phrase(reply: str, mention: Mention) -> bool:
    """Prompts such as Auto-J's ask for a set phrase on the first line, and for the reasons after it."""
    rest_of_line = reply[mention.end :].partition("\n")[0]
    alone = not reply[: mention.start].strip(f"{DECORATION}\n") and _ENDING.fullmatch(rest_of_line)
    return _is_a_phrase(mention) and bool(alone)


def _bare_number(reply: str, markers: Markers, shown: Iterable[str]) -> str | None:
    """A score on a last line that says only "5" or "Score: 5"."""
    before, _, line = reply.strip().rpartition("\n")
    label, colon, number = line.rpartition(":")
    quoted = before and any(line in text for text in shown)
    if markers.own or not markers.scores or quoted or (colon and not _ONLY_OUR_LABEL.match(label)):
        return None
    return markers.value_of(number.strip(" *").removesuffix("."), bare=True)


def read_letter_chances(top_logprobs: TopLogprobs, reply: str = "") -> tuple[Winner, float] | None:
    """The likeliest of A, B and C (a tie) as the reply's first word, and what the verdict is worth to A."""
    chances = None if _LETTER_IN_PROSE.match(reply) else first_word_chances(top_logprobs, "ABC")
    if chances is None:
        return None
    a, b, tie = chances
    winner: Winner = "a" if a > max(b, tie) else "b" if b > max(a, tie) else "tie"
    return winner, a + tie / 2


def first_word_chances(top_logprobs: TopLogprobs, wanted: Collection[str]) -> list[float] | None:
    """Each wanted word's share of their total chance of being the reply's first word.

    None if the model meant to say something else there: the odds of two unlikely words are noise.
    """
    for candidates in top_logprobs:
        words = [(token.strip(_AROUND_A_WORD), logprob) for token, logprob in candidates]
        likeliest = max(words, key=lambda word: word[1], default=("", 0.0))[0]
        if not likeliest:
            continue  # white space or an opening bracket
        chances = [sum(math.exp(min(p, 0)) for word, p in words if word == each) for each in wanted]
        total = sum(chances)
        if not total > (0 if likeliest in set(wanted) else 0.5):
            return None
        return [chance / total for chance in chances]
    return None
