"""One attempt at one call to a served model."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from arena._models.call import AnyRequest, CallError, EmbeddingRequest, Endpoint, Reply, Request
from arena._models.faults import TransientError, classify, summary
from arena._models.secrets import scrub
from arena._models.served import catalog, ollama, replies
from arena._models.served.client import load_litellm
from arena._models.served.keys import key_of
from arena._models.served.params import Params
from arena._models.served.room import room_for_reply
from arena._models.tokens import capped, reply_cap


class ServedModel:
    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        self.params = Params(endpoint, notify)
        self._price = catalog.price(endpoint)
        self._endpoint = endpoint
        self._notify = notify
        provider, self._name = catalog.provider_of(endpoint)
        self._ollama = ollama.Ollama(endpoint, self._name) if provider in catalog.OLLAMA else None
        self._connection = {**endpoint.connection, "timeout": endpoint.timeout}
        if endpoint.api_key_env:
            self._connection["api_key"] = key_of(endpoint)
        self._model = endpoint.model
        if endpoint.base_model and catalog.uses_responses_route(endpoint):  # litellm goes by the name alone
            self._model = f"{provider}/responses/{self._name.removeprefix('responses/')}"
        self._told_of_cap = False
        if not self._ollama:
            load_litellm()  # now, so that it takes nothing from the first call's time limit

    async def send(self, request: AnyRequest) -> Reply:
        """Raises `TransientError`, `CallError` or `StopError`."""
        asked = request
        while True:
            params, native = self.params.of(request), self._ollama
            try:
                # A client's own limit is on each read, so a reply that trickles in would never reach it.
                async with asyncio.timeout(self._endpoint.timeout + 1):
                    body = await (native.call if native else self._call)(request, params)
            except TimeoutError:
                late = f"No reply came within {self._endpoint.timeout:g} s."
                raise TransientError(late, billed=True) from None
            except Exception as error:
                request = self._amended(request, params, error, lowered=request is not asked)
                continue
            if native or body.get("system_fingerprint") != ollama.FINGERPRINT:
                return self._read(request, params, body, from_ollama=bool(native))
            # This route may have cut the prompt, so the reply is dropped and asked for again.
            self._ollama = self._ollama or ollama.Ollama(self._endpoint, self._name)

    async def close(self) -> None:
        if self._ollama:
            await self._ollama.close()

    def _amended(
        self, request: AnyRequest, params: Mapping[str, Any], error: Exception, *, lowered: bool
    ) -> AnyRequest:
        """The request to send instead, if the error shows how to mend it. Otherwise raises the fault."""
        if isinstance(request, Request):
            cap = reply_cap(replace(request, params=params))
            room = room_for_reply(str(error), cap, again=lowered) if cap else None
            if room:
                self._tell_of_cap(room.tokens)
                self.params.ceiling = room.tokens if room.lasting else self.params.ceiling
                return capped(request, room.tokens)
        if self.params.learn(error, params) and self.params.of(request) != params:
            return request
        message = summary(scrub(str(error) or type(error).__name__, self._endpoint, os.environ, params))
        fault = classify(error, message)
        if self._ollama and isinstance(fault, CallError) and fault.status == "too_long":
            raise CallError(f"{message}. {ollama.REMEDY}", "too_long") from None
        raise fault from None

    def _tell_of_cap(self, tokens: int) -> None:
        if not self._told_of_cap:
            self._told_of_cap = True
            self._notify(
                f"{self._endpoint.label}: {self._endpoint.model} had no room for so long a reply, so "
                f"max_tokens is lowered where needed, first to {tokens:,}. No prompt is cut."
            )

    async def _call(self, request: AnyRequest, params: Mapping[str, Any]) -> Mapping[str, Any]:
        litellm = load_litellm()
        originals: list[Any] = []  # the server's own body is among them
        common = {"model": self._model, "num_retries": 0, "max_retries": 0}
        common |= {**self._connection, **params}
        if self._model.startswith("litellm_proxy/"):  # or another model's reply would be stored as this one's
            common["extra_body"] = {"disable_fallbacks": True, **params.get("extra_body", {})}
        common["logger_fn"] = lambda details: originals.append(details.get("original_response"))
        try:
            if isinstance(request, EmbeddingRequest):
                response = await litellm.aembedding(input=list(request.texts), **common)
            elif request.route == "text":
                response = await litellm.atext_completion(prompt=request.prompt, **common)
            else:
                response = await litellm.acompletion(messages=self.params.messages(request), **common)
        except Exception:
            body = _with_content_blocks(originals)
            if body is None:
                raise
            return body
        # litellm's figure knows of prices that rise with the prompt, and of a proxy's own prices.
        cost = response._hidden_params.get("response_cost")
        reason = _native_finish_reason(response)
        return {**response.model_dump(warnings=False), "billed": cost, "native_finish_reason": reason}

    def _read(self, request: AnyRequest, params: Mapping[str, Any], body: Any, *, from_ollama: bool) -> Reply:
        sent = replies.sent_settings(self._endpoint.model, params)
        try:
            if from_ollama:
                reply = ollama.read(request, body, sent, self._price)
            elif isinstance(request, EmbeddingRequest):
                reply = replies.read_embeddings(body, sent, self._price)
            else:
                reply = replies.read_completion(body, sent, self._price)
            if isinstance(request, EmbeddingRequest) and len(reply.vectors) != len(request.texts):
                raise ValueError
        except replies.MALFORMED:
            raise TransientError("The reply was malformed.", billed=True) from None
        billed = body.get("billed") if reply.prompt_tokens and not self._endpoint.price else None
        return replace(reply, cost=billed) if billed else reply


def _with_content_blocks(originals: list[Any]) -> Mapping[str, Any] | None:
    """The server's body, if its content is a list of blocks. litellm raises on those."""
    for original in originals:
        with suppress(*replies.MALFORMED):
            body: Mapping[str, Any] = json.loads(original)
            if isinstance(body["choices"][0]["message"]["content"], list):
                return body
    return None


def _native_finish_reason(response: Any) -> str:
    """The server's own finish reason, which litellm may report as "stop". Each route keeps it elsewhere."""
    choices = getattr(response, "choices", None)
    fields = getattr(choices[0], "provider_specific_fields", None) if choices else None
    if fields:
        return str(fields.get("native_finish_reason"))
    found = re.search(r'"finish_reason": ?"(\w+)"', str(response._hidden_params.get("original_response")))
    return found[1] if found else ""
