"""Making each script read as its readers expect: its direction, the code inside it, and its glyphs.

A browser takes a paragraph's direction from its first letter, which is wrong for Arabic that opens with
"Python". And in such a paragraph it moves the signs at the ends of code, so that `i++` reads `++i`.
"""

import re
from html import escape
from typing import Literal

Direction = Literal["ltr", "rtl"]

_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
#: The characters of scripts that put no spaces between words, with their punctuation.
UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff{_HAN}\uac00-\ud7af\uff00-\uffef"

_ANY_RIGHT_TO_LEFT = re.compile(f"[{_RIGHT_TO_LEFT}]")
_CODE = re.compile(r"`[^`\n]*`")
#: Latin names and terms are common in right-to-left prose, and the reverse is rare.
_SHARE_OF_WORDS = 0.4
_LATIN_RUN = re.compile("[ -~À-ɏ−≠≤≥]+")
_PLAIN_WORDS = re.compile(r"[\w\s.,:;!?%'\"]*|\W|[*#]+")
_LEAD = re.compile(r"(?:\d+[.)] |[-+] |\*+ |[.,:;!?)\]}| ])*")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


def has_right_to_left(text: str) -> bool:
    return _ANY_RIGHT_TO_LEFT.search(text) is not None


def direction(text: str, default: Direction = "ltr") -> Direction:
    """That of most of its words, not counting code. `default` is for a text with no word."""
    if default == "ltr" and not has_right_to_left(text):
        return "ltr"
    words = [word for word in _CODE.sub(" ", text).split() if any(map(str.isalpha, word))]
    if not words:
        return default
    return "rtl" if sum(map(has_right_to_left, words)) >= _SHARE_OF_WORDS * len(words) else "ltr"


def isolated(text: str) -> str:
    """Right-to-left text as HTML, in which each piece of code or arithmetic reads from left to right."""
    parts, done = [], 0
    for run in _LATIN_RUN.finditer(text):
        start, end = _without_outer_signs(text, *run.span())
        if not _PLAIN_WORDS.fullmatch(text, start, end):
            parts += [escape(text[done:start]), f'<bdi dir="ltr">{escape(text[start:end])}</bdi>']
            done = end
    return "".join(parts) + escape(text[done:])


def _without_outer_signs(text: str, start: int, end: int) -> tuple[int, int]:
    """Leaves out a list's marker, and the brackets and stops that belong to the sentence around the run."""
    lead = _LEAD.match(text, start, end)
    start = lead.end() if lead else start
    surplus = {
        closing: text.count(closing, start, end) - text.count(opening, start, end)
        for opening, closing in _BRACKETS.items()
    }
    while start < end:
        first, last = text[start], text[end - 1]
        if surplus.get(last, 0) > 0:
            surplus[last] -= 1
            end -= 1
        elif last in _BRACKETS:
            surplus[_BRACKETS[last]] += 1
            end -= 1
        elif first in _BRACKETS and surplus[_BRACKETS[first]] < 0:
            surplus[_BRACKETS[first]] += 1
            start += 1
        elif last in " .,:;!?|":
            end -= 1
        else:
            break
    return start, end


def language(text: str) -> str | None:
    """For text with Chinese characters, whose shapes depend on the language. None for other text."""
    han = "".join(re.findall(f"[{_HAN}]", text))
    if not han:
        return None
    if re.search("[\u3041-\u30fa]", text):
        return "ja"
    if re.search("[\uac00-\ud7af]", text):
        return "ko"
    simplified, traditional = (len(han.encode(code, "ignore")) for code in ("gb2312", "big5"))
    return "zh-Hant" if traditional > simplified else "zh-Hans"
