"""The `Backend` for models behind an API: one attempt at one call, from a request to its reply."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from arena._models.call import (
    AnyRequest,
    Backend,
    CallError,
    EmbeddingRequest,
    Endpoint,
    Reply,
    Request,
    capped,
    reply_cap,
)
from arena._models.faults import TransientError, classify, summary
from arena._models.secrets import scrub
from arena._models.served import catalog, keys, ollama, replies
from arena._models.served.client import load_litellm
from arena._models.served.params import Params


class ServedBackend(Backend):
    in_process = False
    max_logprobs = 20  # providers list no more
    price = staticmethod(catalog.price)
    thinking_tokens = staticmethod(catalog.thinking_tokens)
    thinking_budget = staticmethod(catalog.thinking_budget)
    longest_reply = staticmethod(catalog.longest_reply)
    cache_minimum = staticmethod(catalog.cache_minimum)
    warnings = staticmethod(catalog.retirement)
    check = staticmethod(keys.check)

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._models: dict[Endpoint, ServedModel] = {}

    def counted_cap(self, endpoint: Endpoint, cap: int) -> int | None:
        if catalog.provider_of(endpoint)[0] not in ("azure", "groq"):
            return None
        return min(cap, self._model(endpoint).params.ceiling or cap)

    async def send(self, endpoint: Endpoint, request: AnyRequest) -> Reply:
        return await self._model(endpoint).send(request)

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()

    def _model(self, endpoint: Endpoint) -> "ServedModel":
        if endpoint not in self._models:
            self._models[endpoint] = ServedModel(endpoint, self._notify)
        return self._models[endpoint]


class ServedModel:
    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        self.params = Params(endpoint, notify)
        self._price = catalog.price(endpoint)
        self._endpoint = endpoint
        provider, self._name = catalog.provider_of(endpoint)
        self._ollama = ollama.Ollama(endpoint, self._name) if provider in catalog.OLLAMA else None
        self._connection = {**endpoint.connection, "timeout": endpoint.timeout}
        if endpoint.api_key_env:
            self._connection["api_key"] = keys.key_of(endpoint)
        self._model = endpoint.model
        if endpoint.base_model and catalog.uses_responses_route(endpoint):  # litellm goes by the name alone
            self._model = f"{provider}/responses/{self._name.removeprefix('responses/')}"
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
            room = self.params.room_for_reply(
                error, reply_cap(replace(request, params=params)), again=lowered
            )
            if room:
                return capped(request, room)
        if self.params.learn(error, params) and self.params.of(request) != params:
            return request
        message = summary(scrub(str(error) or type(error).__name__, self._endpoint, os.environ, params))
        fault = classify(error, message)
        if self._ollama and isinstance(fault, CallError) and fault.status == "too_long":
            raise CallError(f"{message}. {ollama.REMEDY}", "too_long") from None
        raise fault from None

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
