"""Batches at OpenAI and Azure: a file of calls goes up, and files of replies and errors come back."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import httpx

from arena._core.errors import ArenaError
from arena._models.batches.api import CLOCK_SLACK_SECONDS, BatchApi, BatchState, Result, SentBatch, completion
from arena._models.call import Endpoint, Request
from arena._models.served import catalog
from arena._models.served.client import load_litellm
from arena._models.served.http import HttpError, encoded
from arena._models.served.keys import azure_token

_ENDINGS = ("completed", "failed", "expired", "cancelled")
_RESPONSES = "/v1/responses"
_INCOMPLETE = {"max_output_tokens": "length", "content_filter": "content_filter"}
_AZURE_VERSION = "2025-04-01-preview"


class OpenAIBatches(BatchApi):
    most_calls = 50_000
    most_bytes = 190_000_000
    _chat_route = "/v1/chat/completions"

    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        super().__init__(endpoint, notify)
        self._route = _RESPONSES if catalog.uses_responses_route(endpoint) else self._chat_route

    def line(self, call_id: str, request: Request, params: Mapping[str, Any]) -> bytes:
        native = self._native(params)
        for name in ("stream", "service_tier"):
            native.pop(name, None)
        extra = native.pop("extra_body", None) or {}
        messages = self.params.messages(request)
        if self._route == _RESPONSES:
            body = {**_responses_body(self._endpoint.base_model or self._model, messages, native), **extra}
        else:
            body = {"messages": messages, **native, **extra}
        body = {"model": self._model, **body}
        return encoded({"custom_id": call_id, "method": "POST", "url": self._route, "body": body})

    async def upload(self, lines: Sequence[bytes]) -> str:
        files = {"file": ("calls.jsonl", b"\n".join([*lines, b""]), "application/jsonl")}
        file = await self._json("POST", "files", data={"purpose": "batch"}, files=files)
        async with asyncio.timeout(self._endpoint.timeout):
            while file.get("status") in ("pending", "running"):  # Azure checks a file before it may be used
                await asyncio.sleep(1)
                file = await self._json("GET", f"files/{file['id']}")
        return str(file["id"])

    async def create(self, sent_batch: SentBatch, lines: Sequence[bytes]) -> str:
        body = {"input_file_id": sent_batch.upload, "endpoint": self._route, "completion_window": "24h"}
        return str((await self._json("POST", "batches", json=body))["id"])

    async def find(self, sent_batch: SentBatch, known: Collection[str]) -> str | None:
        after: dict[str, str] = {}
        while True:
            page = await self._json("GET", "batches", params={"limit": 100, **after})
            for batch in page["data"]:  # the newest first
                if batch["input_file_id"] == sent_batch.upload:
                    return str(batch["id"])
            if not (page.get("has_more") and page["data"]):
                return None
            last = page["data"][-1]
            if last["created_at"] < sent_batch.sent_at - CLOCK_SLACK_SECONDS:
                return None
            after = {"after": last["id"]}

    async def unfinished(self) -> set[str]:
        page = await self._json("GET", "batches", params={"limit": 100})
        return {
            batch["id"]
            for batch in page["data"]
            if batch["status"] not in (*_ENDINGS, "canceled")
            and (batch.get("model") or self._model).startswith(self._model)  # it may have a date added
        }

    async def delete_files(self, upload: str, ended: BatchState | None = None) -> None:
        """They hold the study's texts, and Azure takes no more once it has 500."""
        for file in [upload, *(_result_files(ended) if ended else ())]:
            with suppress(httpx.HTTPError):
                await self._client.send(self._request("DELETE", f"files/{file}"))

    async def progress(self, batch_id: str) -> BatchState:
        batch = await self._json("GET", f"batches/{batch_id}")
        counts = batch.get("request_counts") or {}
        done = (counts.get("completed") or 0) + (counts.get("failed") or 0)
        status = "cancelled" if batch["status"] == "canceled" else batch["status"]
        errors = (batch.get("errors") or {}).get("data") or ["The provider gave no reason."]
        refusal = HttpError(400, errors[0]) if status == "failed" else None
        return BatchState(done, status if status in _ENDINGS else None, refusal, batch)

    async def results(self, name: str, ended: BatchState) -> AsyncIterator[Result]:
        for file in _result_files(ended):
            async for row in self._json_lines(f"files/{file}/content"):
                response = row.get("response") or {}
                status = response.get("status_code") or 500
                failed = row.get("error") or status != 200
                cause = row.get("error") or response.get("body")
                if failed:
                    yield row["custom_id"], HttpError(status, cause)
                else:
                    body = response["body"]
                    yield row["custom_id"], _from_response(body) if self._route == _RESPONSES else body

    def _address(self) -> str:
        given = self._endpoint.connection
        stated = given.get("api_base") or given.get("base_url")
        stated = stated or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
        return str(stated or "https://api.openai.com/v1").rstrip("/")

    def _headers(self) -> dict[str, str]:
        organization = self._endpoint.connection.get("organization") or os.environ.get("OPENAI_ORGANIZATION")
        headers = {"Authorization": f"Bearer {self._key}".strip()}
        return headers | ({"OpenAI-Organization": organization} if organization else {})


class AzureBatches(OpenAIBatches):
    most_calls = 100_000
    _chat_route = "/chat/completions"

    def _address(self) -> str:
        given = self._endpoint.connection
        stated = given.get("api_base") or given.get("base_url") or os.environ.get("AZURE_API_BASE")
        if not stated:
            raise ArenaError(f"{self._endpoint.label}: Azure needs an address. Add api_base to its section.")
        version = given.get("api_version") or os.environ.get("AZURE_API_VERSION") or _AZURE_VERSION
        undated = "/openai/v1" in stated or version in ("v1", "latest", "preview")
        self._query = {} if undated else {"api-version": version}
        resource = re.sub(r"/openai(/.*)?$", "", stated.rstrip("/"))
        return f"{resource}/openai/v1" if undated else f"{resource}/openai"

    def _headers(self) -> dict[str, str]:
        if self._key:
            return {"api-key": self._key}
        return {"Authorization": f"Bearer {azure_token(self._endpoint)}".strip()}

    def _request(self, method: str, path: str, **options: Any) -> httpx.Request:
        options["params"] = {**self._query, **options.get("params", {})}
        return super()._request(method, path, **options)


def _result_files(ended: BatchState) -> list[str]:
    return [file for name in ("output_file_id", "error_file_id") if (file := ended.body.get(name))]


def _responses_body(model: str, messages: Any, params: dict[str, Any]) -> dict[str, Any]:
    """A chat call in the form of the Responses API, as litellm would send it."""
    load_litellm()
    from litellm.completion_extras.litellm_responses_transformation import transformation

    bridge: Any = transformation.LiteLLMResponsesTransformationHandler
    body = bridge().transform_request(model.rpartition("/")[2], messages, params, {}, {}, None)
    return {name: value for name, value in body.items() if name != "model" and value is not None}


def _from_response(body: Mapping[str, Any]) -> Mapping[str, Any] | HttpError:
    if body.get("error"):
        return HttpError(500, body["error"])
    blocks = [
        {**block, "type": "text"} if block["type"] == "output_text" else block
        for output in body["output"]
        if output["type"] == "message"
        for block in output["content"]
    ]
    used = body.get("usage") or {}
    usage = {
        "prompt_tokens": used.get("input_tokens"),
        "completion_tokens": used.get("output_tokens"),
        "prompt_tokens_details": used.get("input_tokens_details"),
    }
    cause = (body.get("incomplete_details") or {}).get("reason", "")
    return completion(blocks, _INCOMPLETE.get(cause, "error") if cause else "stop", usage)
