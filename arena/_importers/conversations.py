"""Lists of chat messages become plain text, before anything else is known about a sheet.

Tool calls and their results stay in the text. What is not text, such as an image, is refused.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from arena._core.text import storable
from arena._importers.containers.sheet import Cell, Sheet, literal
from arena._importers.tables.cells import nested
from arena._importers.tables.columns import Columns, Mapped
from arena._importers.tables.vocabulary import EXPORT_MARK, FIELDS, key

_ASKED = ("question", "context", "input")
_REPLIES = ("answer", "reference_answer", "critique", "critique_a", "critique_b", "chosen", "rejected")
_WHOLE = ("messages", "conversation", "conversations", "trajectory", "transcript", "trace")
_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "bot": "assistant", "ai": "assistant"}
_ROLES |= {"function_call": "assistant", "function": "tool", "observation": "tool"}
_CONTENT = ("content", "value", "parts", "text", "message")
#: What each block that is not text is called, by a word of its type.
_MEDIA = {
    "image": "an image",
    "audio": "audio",
    "video": "a video",
    "file": "a file",
    "document": "a document",
    "inline": "a file",
}
_MEDIA_KEYS = ("image", "audio", "video", "document", "inlinedata", "filedata")
#: Joins two cells. JSON cannot hold it unescaped.
_APART = "\x1f"


class NotText(Exception):
    """Says what a message holds that no critic, judge or voter could be shown."""


class Message(NamedTuple):
    role: str  # "tool" for one that holds nothing but tools' results
    text: str
    uses_tools: bool = False


def conversations_to_text(sheet: Sheet, mapped: Mapped) -> None:
    columns = Columns(sheet, mapped)
    if columns.named(EXPORT_MARK):
        return
    asked = _with_messages(columns, _ASKED)
    replies = _with_messages(columns, _REPLIES)
    pair = _with_messages(columns, ("chosen", "rejected"))
    battle = _with_messages(columns, ("conversation_a", "conversation_b"))
    whole = [index for index in _with_messages(columns, _WHOLE) if index not in (*asked, *replies)][:1]
    has_question = columns.has("question") or "question" in columns.chosen or columns.named("input")
    read = {*asked, *replies}
    if len(pair) == 2:
        _read_pair(sheet, pair, has_question=has_question)
        replies = [index for index in replies if index not in pair]
    elif len(battle) == 2 and not columns.has("critique_a"):
        _read_battle(columns, battle, has_question=has_question)
        read.update(battle)
    elif whole and _read_whole(columns, whole, has_question=has_question):
        read.update(whole)
    for index in asked:
        sheet.replace(index, _converted(sheet, [index], transcript))
    for index in replies:
        sheet.replace(index, _converted(sheet, [index], last_reply))
    if columns.named("tool_calls") and columns.has("answer"):
        _join_calls(columns)
    if read:
        sheet.notes.append(f"Read the messages in {columns.quote(sorted(read))} as text.")


def _join_calls(columns: Columns) -> None:
    """A log may keep a reply's calls in a column of their own, beside its text."""
    sheet, answer, calls = columns.sheet, columns.find("answer"), columns.find("tool_calls")
    texts: dict[str, Cell] = {}
    for cell in sheet.values(f"c{calls}"):
        made = nested(cell)
        are_calls = isinstance(made, list) and all(isinstance(call, dict | str) for call in made)
        texts[cell] = (are_calls and messages([{"role": "assistant", "tool_calls": made}])[0].text) or None
    if answer is not None and any(texts.values()):
        said = sheet.translate(f"c{calls}", texts)
        sheet.replace(answer, f"nullif(concat_ws(chr(10), {said}, c{answer}), '')")
        sheet.notes.append(f"Read {columns.quote([calls or 0])} as the start of the answer.")


def _read_whole(columns: Columns, whole: list[int], *, has_question: bool) -> bool:
    """The last turn is the answer. Beside a question, the messages add only what an agent did with tools."""
    sheet, has_answer = columns.sheet, columns.has("answer")
    if has_question:
        field = "context" if has_answer else "answer"
        with_tools = _converted(sheet, whole, lambda said: "yes" * any(m.uses_tools for m in said))
        if columns.has(field) or not sheet.first(f"{with_tools} = 'yes'"):
            return False
        sheet.append(field, _converted(sheet, whole, transcript if has_answer else last_reply))
        return True
    end = _last_message if has_answer else _last_turn
    sheet.append("question", _converted(sheet, whole, lambda said: transcript(said[: end(said)])))
    if not has_answer:
        sheet.append("answer", _converted(sheet, whole, lambda said: transcript(said[end(said) :])))
    if not columns.has("cluster_id"):
        _cluster_turns(sheet, whole)
    return True


def _cluster_turns(sheet: Sheet, whole: list[int]) -> None:
    """Conversations that agree up to the end of their first reply, and go on differently, are one."""

    def opening(said: list[Message]) -> str:
        text = storable(transcript(said[: first_reply(said) + 1]))
        return f"c{hashlib.sha256(text.encode()).hexdigest()[:15]}"

    cluster = _converted(sheet, whole, opening)
    openings = Counter(found for found, _ in sheet.distinct(cluster, f"md5(c{whole[0]})"))
    if any(count > 1 for found, count in openings.items() if found):
        alone: dict[str, Cell] = {found: None for found, count in openings.items() if found and count == 1}
        sheet.append("cluster_id", sheet.translate(cluster, alone))


def _read_pair(sheet: Sheet, pair: list[int], *, has_question: bool) -> None:
    """What both conversations start with is the question, and the rest is each one's reply."""
    if not has_question:
        question = _converted(sheet, pair, lambda one, other: transcript(one[: _reply_start(one, other)]))
        sheet.append("question", question)
    sides = [
        _converted(sheet, order, lambda own, other: transcript(own[_reply_start(own, other) :]))
        for order in (pair, pair[::-1])
    ]
    for index, side in zip(pair, sides, strict=True):
        sheet.replace(index, side)


def _read_battle(columns: Columns, battle: list[int], *, has_question: bool) -> None:
    """The two sides part at the first reply. MT-Bench has both turns in the row of either."""
    sheet = columns.sheet
    item_id, turn = columns.find("item_id"), columns.find("turn")
    if not has_question:
        question = _converted(sheet, battle[:1], lambda said: transcript(said[: first_reply(said)]))
        several = f"GROUP BY c{item_id} HAVING min({question}) <> max({question}) LIMIT 1"
        if item_id is None or not sheet.select("1", several):
            sheet.append("question", question)
    for index, name in zip(battle, ("critique_a", "critique_b"), strict=True):
        text = _converted(sheet, [index], lambda said: transcript(said[first_reply(said) :]))
        if turn is not None:
            text = f"IF(TRY_CAST(c{turn} AS DOUBLE) = 1, {_converted(sheet, [index], _first_turn)}, {text})"
        sheet.append(name, text)


def _with_messages(columns: Columns, names: tuple[str, ...]) -> list[int]:
    """The columns of these fields in which the first list is one of messages."""
    sheet, found = columns.sheet, []
    for name in names:
        spellings = {key(spelling) for spelling in (name, *FIELDS.get(name, ()))}
        named = [index for index, header in enumerate(columns.keys) if header in spellings]
        for index in columns.chosen.get(name, named):
            first = sheet.first(rf"regexp_matches(c{index}, '^\s*\[\s*\{{')", f"c{index}")
            if first and _are_messages(nested(first[1])) and index not in found:
                found.append(index)
    return found


def _converted(sheet: Sheet, indices: list[int], convert: Callable[..., str]) -> str:
    """A new column with the text made from these cells. A first cell that holds no messages stays."""
    joined = sheet.derive(f" || '{_APART}' || ".join(f"coalesce(c{index}, '')" for index in indices))
    changes = {}
    for value in sheet.values(joined):
        cells = value.split(_APART, len(indices) - 1)
        try:
            conversations = [messages(nested(cell)) for cell in cells]
        except NotText as error:
            [line] = sheet.first(f"{joined} = {literal(value)}") or [None]
            raise sheet.fault(line, str(error)) from None
        text = convert(*conversations) if conversations[0] else cells[0]
        changes[value] = storable(text) or None
    return sheet.translate(joined, changes)


def _are_messages(entries: object) -> bool:
    return (
        isinstance(entries, list)
        and bool(entries)
        and all(isinstance(entry, dict) for entry in entries)
        and all(_role(entry) or _is_block(entry) for entry in entries)
    )


def _role(entry: dict[str, Any]) -> str | None:
    role = entry.get("role") or (entry.get("from") if "value" in entry else None)
    return role.lower() if isinstance(role, str) else None


def _is_block(entry: dict[str, Any]) -> bool:
    """A part of a message with no message around it, as Anthropic's replies and OpenAI's Responses have."""
    kind = str(entry.get("type"))
    return (
        (kind.endswith("text") and "text" in entry)
        or kind.endswith(("_call", "_call_output", "tool_use", "tool_result", "thinking", "reasoning"))
        or kind in ("image", "image_url", "input_image", "input_audio", "document", "input_file")
    )


def messages(entries: Any) -> list[Message]:
    """OpenAI's, Anthropic's or ShareGPT's messages. Anything else gives none."""
    if not _are_messages(entries):
        return []
    tools: dict[str, str] = {}
    if not any(map(_role, entries)):
        entries = [{"role": "assistant", "content": entries}]
    return [_message(entry, tools) for entry in entries]


def _message(entry: dict[str, Any], tools: dict[str, str]) -> Message:
    """`tools` has the name of each call so far, by its id."""
    said = _role(entry)
    role = _ROLES.get(said, said) if said else "assistant"
    content = next((entry[name] for name in _CONTENT if name in entry), None) if said else [entry]
    blocks = list(content) if isinstance(content, list) else [content]
    if role == "tool":
        blocks = [{**entry, "type": "tool_result", "content": content}]
    blocks += [{"type": name} for name in ("audio", "image", "images") if entry.get(name)]
    calls = entry.get("tool_calls") or entry.get("toolCalls") or []
    calls = [*(calls if isinstance(calls, list) else [calls]), *filter(None, [entry.get("function_call")])]
    blocks += [entry.get("refusal"), *({"input": call} if isinstance(call, str) else call for call in calls)]
    first_call = len(blocks) - len(calls)
    kinds = ["tool_use" if at >= first_call else _kind(block) for at, block in enumerate(blocks)]
    pieces = [(kind, _block(block, kind, tools)) for block, kind in zip(blocks, kinds, strict=True)]
    shown = {kind for kind, text in pieces if text}
    return Message(
        "tool" if shown == {"tool_result"} else role,
        "\n".join(text for _, text in pieces if text),
        said == "function_call" or bool(shown & {"tool_use", "tool_result"}),
    )


def _kind(block: object) -> str:
    kind = str(block.get("type") or "") if isinstance(block, dict) else ""
    if not kind and isinstance(block, dict):  # Gemini and Bedrock name a part by its key
        kind = next((name for name, value in block.items() if value and key(name) in _MEDIA_KEYS), "")
    if kind.endswith(("tool_result", "_call_output")):
        return "tool_result"
    return "tool_use" if kind.endswith(("tool_use", "_call")) else kind


def _block(block: Any, kind: str, tools: dict[str, str]) -> str:
    if not isinstance(block, dict):
        return "" if block is None else str(block)
    if kind == "tool_use":
        call = block["function"] if isinstance(block.get("function"), dict) else block
        name = tools[str(block.get("call_id") or block.get("id"))] = (
            call.get("name") or block.get("type") or ""
        )
        given = next(
            (call[field] for field in ("arguments", "input", "args") if call.get(field) is not None), call
        )
        return f"Tool call: {name}({_as_text(given)})"
    if kind == "tool_result":
        call_id = next(filter(None, map(block.get, ("tool_call_id", "tool_use_id", "call_id"))), "")
        name = block.get("name") or tools.get(str(call_id))
        content = block.get("content", block.get("output"))
        parts = content if isinstance(content, list) and _are_messages(content) else [_as_text(content)]
        label = "Tool error" if block.get("is_error") else "Tool result"
        text = "\n".join(_block(part, _kind(part), tools) for part in parts)
        return f"{label}{f' from {name}' if name else ''}: {text}"
    for word, what in _MEDIA.items():
        if word in kind:
            raise NotText(
                f'a message holds {what} ("{kind}"), and critics, judges and voters are shown only text. '
                "Put a description in its place, or delete the row."
            )
    if kind in ("thinking", "reasoning", "redacted_thinking"):
        thought = block.get("thinking") or " ".join(
            part.get("text", "") for part in block.get("summary") or ()
        )
        return f"Thinking: {thought}" if thought else ""
    filled = {name: value for name, value in block.items() if value is not None and name != "type"}
    if "text" in filled or filled.keys() in ({"answer"}, {"refusal"}):
        return _as_text(filled.get("text", next(iter(filled.values()))))
    if filled.keys() == {"thought", "answer"}:  # Arena-Hard's reasoning models
        return _as_text(filled["answer"])
    return _as_text(block)


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def transcript(said: list[Message]) -> str:
    """One message is its text. Several each start with who speaks."""
    if len(said) == 1:
        return said[0].text
    return "\n\n".join(m.text if m.role == "tool" else f"{m.role.capitalize()}: {m.text}" for m in said)


def first_reply(said: list[Message]) -> int:
    return next((at for at, message in enumerate(said) if message.role == "assistant"), len(said))


def _first_turn(said: list[Message]) -> str:
    start = first_reply(said)
    end = next((at for at in range(start, len(said)) if said[at].role == "user"), len(said))
    return transcript(said[start:end])


def _last_message(said: list[Message]) -> int:
    """Where the last reply starts, if it is plain text. Otherwise the end."""
    return len(said) - (said[-1].role == "assistant" and not said[-1].uses_tools)


def _last_turn(said: list[Message]) -> int:
    """Where the last reply starts. That of an agent takes in its calls and their results."""
    start = len(said)
    while start and said[start - 1].role in ("assistant", "tool"):
        start -= 1
    return start if any(message.uses_tools for message in said[start:]) else _last_message(said)


def last_reply(said: list[Message]) -> str:
    """The last reply. If tools were used, or the last word is the user's, all from the first reply on."""
    if said[-1].role == "assistant" and not any(message.uses_tools for message in said):
        return said[-1].text
    return transcript(said[first_reply(said) :] or said)


def _reply_start(one: list[Message], other: list[Message]) -> int:
    """Where the first conversation parts from the other, but not before its first reply."""
    count = 0
    while count < min(len(one), len(other)) - 1 and one[count] == other[count]:
        count += 1
    return max(count, first_reply(one))
