"""Asking a judge about criteria, and reading its answer to each."""

import re
from collections.abc import Iterable, Mapping, Sequence

from arena._core.records import OVERALL
from arena._prompts.markers import Markers
from arena._prompts.replies import DECORATION, closing_object, read_fields, read_marker

#: How a reply labels its answer to the overall question.
OVERALL_LABEL = "overall"

_LEAD = r"[ \t>#*_`|+•\"'{-]*+(?:[0-9]{1,2}[.)][ \t]*+)?[*_`\[]*+"
_COLON = r"[*_`\]\"']*+[ \t]*+(?:\([^()\n]*+\)[ \t*]*+)?(?:[:：=|–—-]|(?=\[\[))"
#: The break between a label that is alone on its line and the marker below it.
_ANSWER_BELOW = re.compile(r"(?:(?<=:)|(?<=:\*\*))[ \t]*+\n(?=[ \t*]*+\[\[)")
_ANOTHER_ANSWER = re.compile(r"(?<=\]\])[,;] ++(?=[^:\n]{1,60}:)")


def ask_together(criteria: Mapping[str, str], markers: Markers) -> str:
    """The end of a prompt that asks the overall question and these."""
    questions = "".join(f"- {name}: {' '.join(text.split())}\n" for name, text in criteria.items())
    if markers.scores:
        task, overall = "Score this text on the quality that each of these asks about", "How good is it"
        moot = "give the middle score"
    else:
        task, overall, moot = "Answer each of these questions", "Which is better", "call it a tie"
    return (
        f"{task}. Take each on its own merits. If one does not apply, such as how to fix an answer that is "
        f"right, {moot}.\n{questions}- {OVERALL_LABEL}: {overall} as a whole, by the instructions above?\n\n"
        f"End your reply with {answer_lines([*criteria, OVERALL], markers)}"
    )


def answer_lines(criteria: Sequence[str], markers: Markers) -> str:
    lines = "\n".join(f"{name or OVERALL_LABEL}: ..." for name in criteria)
    return f"these lines. In each, replace the dots with {markers.form}.\n{lines}"


def ask_alone(question: str) -> str:
    """What is added to the prompt of a judge that replies with one letter."""
    return f"Decide by this question alone: {' '.join(question.split())}\nReply with the letter only."


def read_answers(
    reply: str, markers: Markers, criteria: Mapping[str, str], shown: Iterable[str] = ()
) -> dict[str, str | None]:
    """The value for each criterion and for `OVERALL`, from the labelled lines that end the reply."""
    if not criteria:
        return {OVERALL: read_marker(reply, markers, shown)}
    labels = {name: _label(name, question) for name, question in criteria.items()}
    fields = closing_object(reply)
    if fields is not None:
        named = {key: _labelled(f"{key}:", labels)[0] for key in fields}
        by_name = {name: str(fields[key]) for key, name in named.items() if name}
        answers = {name: markers.value_of(by_name.get(name, ""), bare=True) for name in criteria}
        return {**answers, OVERALL: read_fields({k: v for k, v in fields.items() if not named[k]}, markers)}
    lines = _ANOTHER_ANSWER.sub("\n", _ANSWER_BELOW.sub(" ", reply)).splitlines()
    found: dict[str, str | None] = {}
    others: list[str] = []
    while lines:
        name, rest = _labelled(lines[-1], labels)
        if name:
            found.setdefault(name, markers.value_of(rest.strip(f"{DECORATION}.,")))
        elif read_marker(lines[-1], markers) or not re.search(r"\w", lines[-1]):
            others.insert(0, lines[-1])
        else:
            break
        lines.pop()
    answers = {name: found.get(name) for name in criteria}
    # Where a criterion has no line, an answer under some other label may be that one's.
    rest = "\n".join([*lines, *others]).rstrip()
    label, colon, _ = rest.rpartition("\n")[2].partition(":")
    unknown = colon and len(found) < len(criteria) and not re.search(f"(?i){OVERALL_LABEL}|verdict", label)
    return {**answers, OVERALL: None if unknown else read_marker(rest, markers, shown)}


def _label(*spellings: str) -> re.Pattern[str]:
    words = (re.split(r"[\s_-]+", text.strip()) for text in spellings)
    names = "|".join("[ _-]+".join(map(re.escape, each)) for each in words)
    return re.compile(rf"{_LEAD}(?:{names}){_COLON}", re.IGNORECASE)


def _labelled(line: str, labels: Mapping[str, re.Pattern[str]]) -> tuple[str | None, str]:
    """The criterion whose label begins the line, and the rest of it. Of two labels, the longer counts."""
    ends = {name: found.end() for name, label in labels.items() if (found := label.match(line))}
    name = max(ends, key=lambda name: ends[name], default=None)
    return name, line[ends[name] :] if name else line
