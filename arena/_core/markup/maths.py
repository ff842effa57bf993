"""TeX between dollars or brackets, as MathML, which browsers draw with no script and no download."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape, unescape
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "menclose"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "movablelimits"),
    *("linethickness", "columnalign", "notation", "width", "minsize", "maxsize"),
}

# A formula ends before the next one opens, so that a text of nothing but openings takes linear time.
_DISPLAYED = r"\$\$(?P<dollars>[^$]{1,4000})\$\$ | \\\[(?P<brackets>(?:[^\\]|\\[^][]){1,4000}+)\\\]"
_IN_LINE = r"""
    \\\((?P<round>(?:[^\\]|\\[^()]){1,1000}+)\\\)
    # Prices are not maths: "$4 plus $5", "$4-$5" and "4$ or 5$" all fail here.
    # Nor are the ends of patterns, as in /^1?$|^1+$/.
    | (?<![0-9A-Za-z\\$?+)\]]) \$ (?![\s)\]/,.;] | \|\^)
      (?P<dollar>(?:\\.|[^$\\\n`]){1,1000}) (?<!\s) \$ (?![0-9A-Za-z_$({])
"""
_BLOCK = re.compile(rf"(?:{_DISPLAYED}) (?=[ \t]*$)", re.VERBOSE | re.DOTALL | re.MULTILINE)
_ANY = re.compile(f"{_DISPLAYED} | {_IN_LINE}", re.VERBOSE | re.DOTALL)
_PROSE = re.compile(r"[^\W\d]{2,}\s+\(?[^\W\d]{2,}|\d\s+[^\W\d]{3,}|^\W*(?:[a-z]{2,}\W*)?$")
#: One dollar is often a price, so less is taken for prose there: "$5 o 10$", "$5-10$", "$28-2*20=$-12".
_PRICES = re.compile(
    r"[\w.,]\s+[^\W\d]{2,} | [^_^][-+*/=]$ | \d\s+[^\W\d]\s+\d | ^[\d.,]+\s*[-–~]\s*[\d.,]+$"
    r"| (?![Ͱ-Ͽ℀-⅏])[^\W\x00-\xbf]  # a letter that is neither ASCII nor Greek",
    re.VERBOSE,
)
_COMMAND = re.compile(r"\\begin\{array\}\{[lcr| ]*\}|\\(?:begin|end)\{[a-zA-Z*]+\}|\\[a-zA-Z]+")
#: The converter's `\not` is this slash, laid over the next sign. Browsers do not draw it there.
_OVERLAID_SLASH = "\u29f8"
#: A line may break after these.
_BREAKS = frozenset("=≠<>≤≥≈≡+−-×·⋅÷±,;⇒→⇔⟹∪∩")


def plugin(parser: MarkdownIt) -> None:
    # A rule of its own for whole lines, or a line of a formula that starts with a minus would open a list.
    parser.block.ruler.before("fence", "maths", _block, {"alt": ["paragraph"]})
    parser.inline.ruler.before("backticks", "maths", _inline)
    parser.add_render_rule("maths", _render)


def _block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    found = _BLOCK.match(state.src, start, state.eMarks[end_line - 1])
    drawn = found and _mathml(found)
    if not found or not drawn:
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content = found[0]
        token.meta["html"] = f'<div class="wide" tabindex="0">{drawn}</div>'
        state.line = line + found[0].count("\n") + 1
    return True


def _inline(state: StateInline, silent: bool) -> bool:
    found = _ANY.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    drawn = _mathml(found)
    if not drawn and found.lastgroup == "dollar":
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content = found[0]
        token.meta["html"] = drawn or escape(found[0])
    state.pos = found.end()
    return True


def _render(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    return str(tokens[place].meta["html"])


def _mathml(found: re.Match[str]) -> str | None:
    """None if it is prose, or cannot be drawn whole. It then stays as typed."""
    tex = found[found.lastgroup or 0]
    looks_like_prose = _PROSE.search(tex) or (found.lastgroup == "dollar" and _PRICES.search(tex))
    if looks_like_prose and not _COMMAND.search(tex):
        return None
    tex = re.sub(r"(?<!\\)%", r"\\%", tex)  # models mean per cent, not a comment
    tex = re.sub(r"\{aligned\}", "{align*}", tex)  # the converter knows only the second name
    display = "block" if found.lastgroup in ("dollars", "brackets") else "inline"
    try:
        root = convert_to_element(tex, display=display)
    except Exception:  # the converter's errors have no common base
        return None
    for element in root.iter():
        element.text = element.text and unescape(element.text)
    _join_negations(root)
    if not all(map(_can_be_drawn, root.iter())):
        return None
    drawn = unicodedata.normalize("NFKC", "".join(root.itertext()))
    typed = unicodedata.normalize("NFKC", _COMMAND.sub("", tex))
    if not drawn.strip() or any(map(str.isalnum, Counter(typed) - Counter(drawn))):
        return None
    pieces = (tostring(piece, encoding="unicode", short_empty_elements=False) for piece in _pieces(root))
    return f'<span class="formula is-{display}" dir="ltr">{"".join(pieces)}</span>'


def _join_negations(root: Element) -> None:
    """Turn a slash and its sign into one character, such as ≠, where Unicode has one."""
    for parent in list(root.iter()):
        for slash, following in pairwise(list(parent)):
            if slash.tag == "mpadded" and "".join(slash.itertext()) == _OVERLAID_SLASH:
                negated = unicodedata.normalize("NFC", "".join(following.itertext()) + "\u0338")
                if len(negated) == 1:
                    following.clear()
                    following.tag, following.text = "mo", negated
                    parent.remove(slash)


def _can_be_drawn(element: Element) -> bool:
    """An overlaid, hidden or struck-out sign could change the meaning, and so could a lost line break."""
    if element.tag == "mspace" and (
        "linebreak" in element.attrib or element.get("width", "").startswith("-")
    ):
        return False
    return element.tag in TAGS and element.get("notation", "box") == "box"


def _pieces(root: Element) -> Iterator[Element]:
    """The formula, cut after each outer operator. Browsers break no line inside MathML: they cut it off."""
    style = {"displaystyle": "true"} if root.get("display") == "block" else {}
    signs = list(root[0]) if len(root) == 1 and root[0].tag == "mrow" else list(root)
    piece = Element("math", style)
    for sign in signs:
        is_binary = len(piece) > 0 and (piece[-1].tag != "mo" or piece[-1].text in tuple(")]}|!%"))
        piece.append(sign)
        if is_binary and sign.tag == "mo" and sign.text in _BREAKS:
            SubElement(piece, "mi")  # an empty operand, for the operator to keep its spacing
            yield piece
            piece = Element("math", style)
    if len(piece):
        yield piece
