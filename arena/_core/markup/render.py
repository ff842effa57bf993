"""Text as safe HTML: exactly as it was written, or with its Markdown laid out."""

from collections import Counter
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Literal

import nh3
from markdown_it import MarkdownIt

from arena._core.markup import markdown, maths, scripts

Render = Literal["plain", "markdown"]

CSS = Path(__file__).with_name("text.css").read_text(encoding="utf-8")

#: How many texts are kept once laid out.
KEPT_TEXTS = 20_000
#: A longer text is shown as typed, since laying it out could take seconds.
LONGEST_LAID_OUT = 50_000

_LAYOUT_TAGS = {"p", "strong", "em", "code", "pre", "hr", "ul", "ol", "li", "div", "small", "span", "bdi"}
_TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}
_SANITISER = nh3.Cleaner(
    tags=_LAYOUT_TAGS | _TABLE_TAGS | maths.TAGS,
    attributes={
        "*": {"dir"},
        "div": {"class", "tabindex"},
        "p": {"class"},
        "span": {"class"},
        "pre": {"tabindex"},
        "ul": {"class"},
        "li": {"value"},
        "th": {"style"},
        "td": {"style"},
        **dict.fromkeys(maths.TAGS, maths.ATTRIBUTES),
    },
    filter_style_properties={"text-align"},
)


_DOCUMENT = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(markdown.directions)
_DOCUMENT_SANITISER = nh3.Cleaner(attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"dir", "lang"}})


def to_html(text: str, render: Render = "plain") -> str:
    """One `div`, with no link, image or script in it. No letter or digit of the text is left out."""
    is_short = len(text) <= LONGEST_LAID_OUT
    laid_out = _laid_out(text) if render == "markdown" and is_short else None
    language = scripts.language(text[:LONGEST_LAID_OUT])
    attributes = f'dir="{scripts.direction(text[:LONGEST_LAID_OUT])}"' + (
        f' lang="{language}"' if language else ""
    )
    if laid_out is None:
        return f'<div class="user-text exact" {attributes}>{_exact(text) if is_short else escape(text)}</div>'
    return f'<div class="user-text laid-out" {attributes}>{laid_out}</div>'


def is_simple(text: str) -> bool:
    """Whether a browser shows it rightly as bare text, with no help from `to_html`."""
    return not scripts.has_right_to_left(text) and scripts.language(text) is None


def document_html(source: str) -> str:
    """The researcher's own Markdown, such as a consent text. Unlike a model's, it may have links."""
    return _DOCUMENT_SANITISER.clean(_DOCUMENT.render(source))


def _exact(text: str) -> str:
    """Each line takes its own direction."""
    if not scripts.has_right_to_left(text):
        return escape(text)
    whole, in_code, lines = scripts.direction(text), False, []
    for line in text.split("\n"):
        is_fence = line.lstrip().startswith("```")
        direction = "ltr" if in_code or is_fence else scripts.direction(line, whole)
        in_code ^= is_fence
        shown = scripts.isolated(line) if direction == "rtl" else escape(line)
        lines.append(f'<span class="line" dir="{direction}">{shown}</span>' if line else "")
    return "\n".join(lines).replace("\r", "&#13;")  # or a browser would read it as a line's end


@lru_cache(maxsize=KEPT_TEXTS)
def _laid_out(text: str) -> str | None:
    """None if Markdown would lose words, as it does with a table's spare cells and very deep lists."""
    for parser in (markdown.WITH_TABLES, markdown.WITHOUT_TABLES):
        tokens = parser.parse(text)
        lost = Counter(text) - Counter(markdown.kept_text(tokens))
        if not any(character not in markdown.MARKS and not character.isspace() for character in lost):
            return _SANITISER.clean(parser.renderer.render(tokens, parser.options, {}))
    return None
