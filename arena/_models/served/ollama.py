"""Calls to Ollama's own API.

Ollama cuts a prompt that does not fit unless it is told not to, which its OpenAI-compatible routes cannot do.
litellm could tell it, but drops the token probabilities from Ollama's replies.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena._models.call import CAPS, AnyRequest, CallError, EmbeddingRequest, Endpoint, Price, Reply
from arena._models.served.http import checked, encoded, http_client
from arena._models.served.keys import key_of
from arena._models.served.replies import Usage, blank_reply, text_of, top_logprobs

#: Marks the replies of Ollama's OpenAI-compatible routes.
FINGERPRINT = "fp_ollama"
REMEDY = "Raise the context with params = { num_ctx = N }, or with OLLAMA_CONTEXT_LENGTH on the server."

_DEFAULT_ADDRESS = "http://localhost:11434"
_NOT_OPTIONS = ("format", "keep_alive", "think", "dimensions")
_SMALLEST_CONTEXT = 128


class Ollama:
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        address = endpoint.connection.get("api_base") or os.environ.get("OLLAMA_API_BASE") or _DEFAULT_ADDRESS
        self._address = re.sub(r"(/v1|/api(/chat|/generate|/embed)?)?/*$", "", address)
        self._name = name
        key = key_of(endpoint)
        self._client = http_client(endpoint, {"Authorization": f"Bearer {key}"} if key else {})

    async def call(self, request: AnyRequest, params: Mapping[str, Any]) -> Any:
        # With `shift`, it would forget the start of the prompt to make room for a long reply.
        body = {"model": self._name, **_settings(params), "stream": False, "truncate": False, "shift": False}
        if isinstance(request, EmbeddingRequest):
            route, body["input"] = "embed", list(request.texts)
        elif request.route == "text":
            route, body["prompt"], body["raw"] = "generate", request.prompt, True
        else:
            route, body["messages"] = "chat", [{"role": "user", "content": request.prompt}]
        headers = {"Content-Type": "application/json"}
        sent = await self._client.post(f"{self._address}/api/{route}", content=encoded(body), headers=headers)
        return checked(sent).json()

    async def close(self) -> None:
        await self._client.aclose()


def read(request: AnyRequest, body: Any, sent: Mapping[str, Any], price: Price | None) -> Reply:
    blank = blank_reply(sent, Usage(body.get("prompt_eval_count"), body.get("eval_count")), price)
    if isinstance(request, EmbeddingRequest):
        return replace(blank, vectors=body["embeddings"])
    if not body["done"]:
        raise ValueError
    # A server too old to know `truncate` cuts all the same. Every word takes a token or more.
    if _SMALLEST_CONTEXT <= (blank.prompt_tokens or 0) < len(request.prompt.split()):
        raise CallError(
            f"Ollama read only {blank.prompt_tokens:,} tokens of the prompt. {REMEDY}", "too_long"
        )
    return replace(
        blank,
        text=text_of(body["response"] if request.route == "text" else body["message"]["content"]),
        finish_reason="length" if body.get("done_reason") == "length" else "stop",
        top_logprobs=top_logprobs({"content": body.get("logprobs")}),
    )


def _settings(params: Mapping[str, Any]) -> dict[str, Any]:
    options = {"num_predict" if name in CAPS else name: value for name, value in params.items()}
    settings = {name: options.pop(name) for name in _NOT_OPTIONS if name in options}
    extra = dict(options.pop("extra_body", {}))
    options |= extra.pop("options", {})
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    if "logprobs" in options:  # on the text route, it is the number itself
        settings |= {"top_logprobs": options.pop("top_logprobs", options["logprobs"]), "logprobs": True}
        del options["logprobs"]
        settings.setdefault("think", False)  # or the few tokens allowed would all go on thinking
    if "reasoning_effort" in options:
        effort = options.pop("reasoning_effort")
        settings["think"] = effort if effort in ("low", "medium", "high") else effort != "none"
    if "response_format" in options:
        settings["format"] = options.pop("response_format").get("json_schema", {}).get("schema", "json")
    return {**settings, **extra, "options": options}
