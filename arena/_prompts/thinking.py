"""Telling a model's thinking from its reply, where the server has left both in one text."""

import re

_TAG = r"(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|scratchpad)"
_OPENS = re.compile(
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis|<\|channel>thought|Here is my thought process:",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final<\|message\|>|<channel\|>|assistantfinal|(?<=\n)Here is my response:",
    re.IGNORECASE,
)
#: What some models put around the reply that follows their thinking.
_WRAPPERS = {
    "<answer>": "</answer>",
    "<final_answer>": "</final_answer>",
    "<response>": "</response>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
}
_SPACE = re.compile(r"\s*")
_LINE_END = re.compile(r" *\n")


def without_thinking(text: str) -> str:
    """What follows the thinking. It is empty if the thinking never ended.

    A chat template may open the thinking itself, so that the reply has only the mark that closes it.
    A mark that the reply merely speaks of, inside a sentence or in quotes, is left alone.
    """
    start = 0 if _opening(text, 0) else _after_lone_closing(text)
    while opening := _opening(text, start):
        closing = _CLOSES.search(text, opening.end())
        if closing is None:
            return ""
        start = closing.end()
    reply = text[start:].strip().removesuffix("<|return|>").removesuffix("<|end|>")
    for opens, closes in _WRAPPERS.items():
        inside = reply.removeprefix(opens).removesuffix(closes)
        # A server may have taken the thinking out already, and left the wrapper.
        if reply.startswith(opens) and closes not in inside and (start or reply.endswith(closes)):
            return inside.strip()
    return reply if start else text


def _opening(text: str, start: int) -> re.Match[str] | None:
    space = _SPACE.match(text, start)
    return _OPENS.match(text, space.end() if space else start)


def _after_lone_closing(text: str) -> int:
    """Where the reply starts if the thinking has no opening mark, or else 0."""
    quoted = _OPENS.search(text)  # thinking that opens in mid-reply is something that the reply quotes
    fences = counted_to = 0
    for mark in _CLOSES.finditer(text, 0, quoted.start() if quoted else len(text)):
        fences += text.count("```", counted_to, mark.start())
        counted_to = mark.start()
        if not fences % 2 and not _is_mentioned(mark):
            return mark.end()
    return 0


def _is_mentioned(mark: re.Match[str]) -> bool:
    if _LINE_END.match(mark.string, mark.end()):
        return False
    before, after = (
        mark.string[max(mark.start() - 2, 0) : mark.start()],
        mark.string[mark.end() : mark.end() + 1],
    )
    in_quotes = before.endswith(("`", '"', "'", "“", "(")) and after in ("`", '"', "'", "”", ")")
    return in_quotes or bool(re.search(r"[\w,:] \Z", before) and not after.isupper())
