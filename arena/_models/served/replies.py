"""Reading a reply in OpenAI's form, which litellm gives for every provider."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from arena._models.call import Price, Reply
from arena._models.faults import TransientError
from arena._models.secrets import without_secrets

Logprobs = tuple[tuple[tuple[str, float], ...], ...]

#: What reading a body of the wrong shape raises.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
#: Finish reasons of a server that gave up in mid-reply.
_ABORTED = ("error", "abort", "network_error", "insufficient_system_resource")
#: Those of a reply that was cut short. vLLM ends one that loops, and Mistral one that fills the context.
_CUT_SHORT = ("length", "repetition", "model_length")
#: litellm removes a <think> block only on the chat route, and only if the block is closed.
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Usage:
    """Tokens. `prompt` includes those read from the provider's cache, and those written to it."""

    prompt: int | None
    completion: int | None
    cached: int = 0
    written: int = 0


def sent_settings(model: str, params: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps({"model": model, **without_secrets(params)}, default=str)))


def blank_reply(sent: Mapping[str, Any], usage: Usage, price: Price | None) -> Reply:
    """A reply with its tokens and cost, and no text yet."""
    if not usage.prompt:  # litellm reads missing usage as no tokens
        return Reply("", "stop", sent, cost=0.0 if price and not price.of(1, 1) else None)
    prompt, completion = int(usage.prompt), int(usage.completion or 0)
    cost = price.of(prompt, completion, usage.cached, usage.written) if price else None
    return Reply("", "stop", sent, prompt, completion, cost)


def read_completion(body: Mapping[str, Any], sent: Mapping[str, Any], price: Price | None) -> Reply:
    """From the chat route or the text route. Raises `TransientError`, or one of `MALFORMED`."""
    blank = blank_reply(sent, _usage(body.get("usage") or {}), price)
    if not body["choices"] and blank.prompt_tokens:  # paid for, so it is an empty reply and not a fault
        return blank
    choice = body["choices"][0]
    message = choice.get("message") or {"content": choice["text"]}
    reason = choice.get("finish_reason")
    native = str(body.get("native_finish_reason") or choice.get("native_finish_reason")).lower()
    if message.get("content") is None and reason is None:
        raise ValueError
    if native in _ABORTED or str(reason).lower() in _ABORTED:
        raise TransientError("The server broke off its reply.", billed=True)
    if native in _CUT_SHORT or reason in _CUT_SHORT:
        reason = "length"
    text = text_of(message.get("content"))
    refusal = message.get("refusal") or text_of(message.get("content"), "refusal")
    if refusal and not text.strip():
        return replace(blank, text=refusal, finish_reason="content_filter", declined=True)
    return replace(
        blank,
        text=text,
        finish_reason=reason if reason in ("length", "content_filter") else "stop",
        top_logprobs=top_logprobs(choice.get("logprobs")) if sent.get("logprobs") else (),
    )


def read_embeddings(body: Mapping[str, Any], sent: Mapping[str, Any], price: Price | None) -> Reply:
    rows = sorted(body["data"], key=lambda row: row["index"])
    vectors = [[float(number) for number in row["embedding"]] for row in rows]
    return replace(blank_reply(sent, _usage(body.get("usage") or {}), price), vectors=vectors)


def text_of(content: Any, kind: str = "text") -> str:
    """Content is text, or a list of blocks, of which those that hold thinking are left out."""
    if isinstance(content, list):
        content = "".join(block[kind] for block in content if block["type"] == kind)
    elif kind != "text":
        return ""
    return _THINKING.sub("", content or "")


def top_logprobs(found: Mapping[str, Any] | None) -> Logprobs:
    """From either of OpenAI's two layouts. Some servers use the chat one on the text route too."""
    if not found:
        return ()
    if found.get("content"):
        positions = [
            [(entry["token"], entry["logprob"]) for entry in position.get("top_logprobs") or ()]
            for position in found["content"]
        ]
    else:
        positions = [list((position or {}).items()) for position in found.get("top_logprobs") or ()]
    if not any(positions):
        return ()
    known = [[(token, float(logprob)) for token, logprob in top if logprob is not None] for top in positions]
    return tuple(tuple(sorted(top, key=lambda pair: -pair[1])) for top in known)


def _usage(usage: Mapping[str, Any]) -> Usage:
    details = usage.get("prompt_tokens_details") or {}
    written = usage.get("cache_creation_input_tokens") or details.get("cache_write_tokens") or 0
    return Usage(
        usage.get("prompt_tokens"), usage.get("completion_tokens"), details.get("cached_tokens") or 0, written
    )
