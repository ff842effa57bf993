"""Anthropic's message batches."""

import json
import os
import re
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from arena._models.batches.api import (
    CLOCK_SLACK_SECONDS,
    JSON,
    BatchApi,
    BatchState,
    NotYetKnown,
    Result,
    SentBatch,
    completion,
)
from arena._models.call import Endpoint, Request
from arena._models.served.client import load_litellm
from arena._models.served.http import HttpError, encoded
from arena._models.served.keys import token_of
from arena._models.served.replies import text_of

_BATCHES = "v1/messages/batches"
_BETA = "anthropic-beta"
#: For a model with no structured output, litellm turns `response_format` into a call of this tool.
_JSON_TOOL = "json_tool_call"
_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class AnthropicBatches(BatchApi):
    most_calls = 100_000
    most_bytes = 240_000_000

    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        super().__init__(endpoint, notify)
        #: The beta features that its calls use. A batch names them once, in a header.
        self._betas = set(self._client.headers.get_list(_BETA, split_commas=True))

    def line(self, call_id: str, request: Request, params: Mapping[str, Any]) -> bytes:
        native = self._native(params)
        extra = native.pop("extra_body", None) or {}
        native.pop("json_mode", None)  # litellm's note to itself
        config, headers = load_litellm().AnthropicConfig(), {_BETA: ""}
        body = config.transform_request(self._model, self.params.messages(request), native, {}, headers)
        self._betas.update(filter(None, headers[_BETA].replace(",", " ").split()))
        return encoded({"custom_id": call_id, "params": {**body, **extra}})

    async def create(self, sent_batch: SentBatch, lines: Sequence[bytes]) -> str:
        body = b'{"requests":[%b]}' % b",".join(lines)
        headers = JSON | ({_BETA: ",".join(sorted(self._betas))} if self._betas else {})
        return str((await self._json("POST", _BATCHES, content=body, headers=headers))["id"])

    async def find(self, sent_batch: SentBatch, known: Collection[str]) -> str | None:
        """A batch here has no name. Only the ids of its calls tell it from another of the same size."""
        unfinished = False
        async for batch in self._since(sent_batch.sent_at - CLOCK_SLACK_SECONDS):
            if batch["id"] in known or sum(batch["request_counts"].values()) != sent_batch.calls:
                continue
            if batch["processing_status"] != "ended":
                unfinished = True
            elif not batch.get("archived_at") and await self._is_named(batch, sent_batch.name):
                return str(batch["id"])
        if unfinished:
            raise NotYetKnown
        return None

    async def unfinished(self) -> set[str]:
        page = await self._json("GET", _BATCHES, params={"limit": 100})
        return {batch["id"] for batch in page["data"] if batch["processing_status"] != "ended"}

    async def progress(self, batch_id: str) -> BatchState:
        batch = await self._json("GET", f"{_BATCHES}/{batch_id}")
        counts = batch["request_counts"]
        done = sum(counts.values()) - counts.get("processing", 0)
        return BatchState(done, "completed" if batch["processing_status"] == "ended" else None, None, batch)

    async def results(self, name: str, ended: BatchState) -> AsyncIterator[Result]:
        async for row in self._rows(ended.body):
            yield row["custom_id"], _result(row["result"])

    async def _since(self, earliest: float) -> AsyncIterator[Any]:
        after: dict[str, str] = {}
        while True:
            page = await self._json("GET", _BATCHES, params={"limit": 100, **after})
            for batch in page["data"]:  # the newest first
                yield batch
            if not (page.get("has_more") and page["data"]):
                return
            last = page["data"][-1]
            if datetime.fromisoformat(last["created_at"]).timestamp() < earliest:
                return
            after = {"after_id": last["id"]}

    async def _is_named(self, batch: Mapping[str, Any], name: str) -> bool:
        async for row in self._rows(batch):
            return bool(row["custom_id"].startswith(f"{name}-"))
        return False

    def _rows(self, batch: Mapping[str, Any]) -> AsyncIterator[Any]:
        # The key goes with this request, so a link is followed only under the section's own address.
        link, own = batch.get("results_url") or "", f"{self._base}/"
        path = link.removeprefix(own) if link.startswith(own) else f"{_BATCHES}/{batch['id']}/results"
        return self._json_lines(path)

    def _address(self) -> str:
        given = self._endpoint.connection
        stated = given.get("api_base") or given.get("base_url")
        stated = stated or os.environ.get("ANTHROPIC_API_BASE") or os.environ.get("ANTHROPIC_BASE_URL")
        return re.sub(r"(/v1(/messages)?)?/*$", "", stated or "https://api.anthropic.com")

    def _headers(self) -> dict[str, str]:
        token = "" if self._key else token_of(self._endpoint)
        signed = {"Authorization": f"Bearer {token}"} if token else {"x-api-key": self._key}
        return {"anthropic-version": "2023-06-01", **signed}


def _result(result: Mapping[str, Any]) -> Mapping[str, Any] | HttpError:
    if result["type"] == "errored":
        error = result["error"].get("error", result["error"])
        return HttpError(_STATUSES.get(error.get("type"), 500), error)
    if result["type"] != "succeeded":
        fate = "expired" if result["type"] == "expired" else "was cancelled"
        return HttpError(500, f"The batch {fate} before this call was made.")
    message = result["message"]
    used = message.get("usage") or {}
    cached, written = used.get("cache_read_input_tokens") or 0, used.get("cache_creation_input_tokens") or 0
    usage = {
        "prompt_tokens": (used.get("input_tokens") or 0) + cached + written,
        "completion_tokens": used.get("output_tokens"),
        "prompt_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
    }
    reason = _FINISH_REASONS.get(message.get("stop_reason"), "stop")
    for block in message["content"]:
        if block["type"] == "tool_use" and block["name"] == _JSON_TOOL:
            return completion(json.dumps(block["input"]), reason, usage)
    return completion(text_of(message["content"]), reason, usage)
