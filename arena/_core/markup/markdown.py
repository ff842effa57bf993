"""The Markdown that models write, less every rule that would swallow a character of code or arithmetic.

So these stay as typed: HTML, entities, backslashes, underscores, links, images, `>` and underlined headings.
Spaces and line breaks stay too, since code often comes with no fence.
"""

import re
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

from arena._core.markup import maths, scripts

#: The characters that may turn into layout.
MARKS = frozenset("*_`~#|-+:.)\\")

_STARS = re.compile(r"\*+")
_OPERAND = re.compile(r"[0-9A-Za-zÀ-ӿ]")
_UNSPACED = re.compile(f"[{scripts.UNSPACED}]")
_DIFF_OPENS = re.compile(r"diff --git |@@ -\d[\d,]* \+\d[\d,]* @@|--- .*\n\+\+\+ ")
_DIFF_LINE = re.compile(r"[-+ \\]|@@|diff |index |(?:new|deleted|old) (?:file )?mode |similarity |rename |$")
_DIFF_CLASSES = {"+": "added", "-": "removed"}
_BULLETS = {"-": "dashes", "+": "pluses", "*": "dots"}


def kept_text(tokens: Sequence[Token]) -> str:
    """All that these tokens show, with maths as it was typed."""
    return "".join(
        kept_text(token.children) if token.children else token.info + token.content for token in tokens
    )


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Stars count only at the outer edge of words: not in a*b*c, 2**3, (a)*(b), *.py or /* this */."""
    stars = _STARS.match(state.src, state.pos, state.posMax)
    if silent or not stars:
        return False
    before = state.src[max(stars.start() - 1, 0) : stars.start()]
    after = state.src[stars.end() : stars.end() + 1]
    opens = not _OPERAND.match(before) and before not in (")", "]", "/") and after not in (".", "/", ",", ")")
    opens = opens and not (stars[0] == "*" and after.isdigit())  # 5 *3 and 4* 2
    closes = not _OPERAND.match(after) and after not in ("(", "[", "/") and before not in ("/", "(")
    # CommonMark wants a space after "**答案：**", and these scripts have none.
    unspaced = _UNSPACED.search(state.src, max(stars.start() - 2, 0), stars.end() + 2) and len(stars[0]) > 1
    can_open, can_close = (bool(unspaced and side.strip()) for side in (after, before))
    known = len(state.delimiters)
    emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[known:]:
        delimiter.open = (delimiter.open or can_open) and opens
        delimiter.close = (delimiter.close or can_close) and closes
    return True


def _adjust_blocks(state: StateCore) -> None:
    for place, token in enumerate(state.tokens):
        token.hidden = False  # a list's paragraphs keep their spaces as others do
        if token.type == "bullet_list_open":
            token.attrSet("class", _BULLETS[token.markup])  # the bullet may be a minus or a plus
        elif token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)  # steps 2 and 5 must not become 2 and 3
        elif token.type == "heading_open":
            # A text's headings are no part of the page's outline.
            token.tag = state.tokens[place + 2].tag = "p"
            token.attrs = {"class": "heading"}
            words = state.tokens[place + 1]
            # It may be a comment in code, or a final answer such as "#### 42".
            if token.markup == "#" or not any(map(str.isalpha, words.content)):
                words.content = f"{token.markup} {words.content}"


def _set_directions(state: StateCore) -> None:
    """Each outermost block takes the direction of its own words, and what is inside it follows."""
    whole = scripts.direction(state.src)
    if whole == "ltr" and not scripts.has_right_to_left(state.src):
        return
    starts = [place for place, token in enumerate(state.tokens) if token.level == 0 and token.nesting >= 0]
    for start, end in pairwise([*starts, len(state.tokens)]):
        pieces = [piece for token in state.tokens[start:end] for piece in token.children or ()]
        texts = [piece for piece in pieces if piece.type == "text"]
        direction = scripts.direction(" ".join(piece.content for piece in texts), whole)
        state.tokens[start].attrSet("dir", direction)
        for piece in texts:
            piece.meta["dir"] = direction


def _text(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    token = tokens[place]
    return scripts.isolated(token.content) if token.meta.get("dir") == "rtl" else escape(token.content)


def directions(parser: MarkdownIt) -> None:
    parser.core.ruler.push("directions", _set_directions)
    parser.add_render_rule("text", _text)


def _diff(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A patch often comes with no fence, and its lines would read as lists and headings."""
    if state.blkIndent or not _DIFF_OPENS.match(state.src, state.bMarks[line]):
        return False
    if not silent:
        end = line + 1
        while end < end_line and _DIFF_LINE.match(state.src, state.bMarks[end], state.eMarks[end]):
            end += 1
        token = state.push("diff", "", 0)
        token.content = state.getLines(line, end, 0, True).rstrip("\n")
        state.line = end
    return True


def _code(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    token = tokens[place]
    language = f"<small>{escape(token.info)}</small>" if token.info.strip() else ""
    code = escape(token.content)
    if "diff" in (token.type, token.info.strip()):
        code = re.sub(r"(?m)^[-+].*", lambda m: f'<span class="{_DIFF_CLASSES[m[0][0]]}">{m[0]}</span>', code)
    return f'{language}<pre tabindex="0"><code>{code}</code></pre>'


def _table(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    return f'<div class="wide" tabindex="0" dir="{tokens[place].attrGet("dir") or "ltr"}"><table>'


def _parser(*rules: str) -> MarkdownIt:
    parser = MarkdownIt("zero").enable(["code", "fence", "hr", "list", "heading", "backticks", "emphasis"])
    parser.enable(list(rules))
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.core.ruler.after("block", "adjust_blocks", _adjust_blocks)
    parser.block.ruler.before("code", "diff", _diff, {"alt": ["paragraph"]})
    for kind in ("fence", "code_block", "diff"):
        parser.add_render_rule(kind, _code)
    parser.add_render_rule("table_open", _table)
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser.use(maths.plugin).use(directions)


WITH_TABLES = _parser("table")
WITHOUT_TABLES = _parser()
