"""Gemini's batches, with the calls inside the request that creates them."""

import os
import re
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from typing import Any

from arena._models.batches.api import JSON, BatchApi, BatchState, Result, SentBatch, completion, id_of_call
from arena._models.call import Request
from arena._models.served.client import load_litellm
from arena._models.served.http import HttpError, encoded

_ENDINGS = {"SUCCEEDED": "completed", "FAILED": "failed", "EXPIRED": "expired", "CANCELLED": "cancelled"}
#: Any other reason is one of its filters.
_FINISH_REASONS = {"STOP": "stop", None: "stop", "MAX_TOKENS": "length", "OTHER": "error"}
#: The HTTP status for each of Google's own codes.
_STATUSES = {3: 400, 5: 404, 7: 403, 8: 429, 9: 400, 16: 401}


class GeminiBatches(BatchApi):
    most_calls = 50_000
    most_bytes = 19_000_000

    def line(self, call_id: str, request: Request, params: Mapping[str, Any]) -> bytes:
        load_litellm()
        from litellm.llms.vertex_ai.gemini.transformation import transform_request_body

        messages: Any = self.params.messages(request)
        body = transform_request_body(messages, self._model, self._native(params), "gemini", {}, None)
        return encoded({"request": body, "metadata": {"key": call_id}})

    async def create(self, sent_batch: SentBatch, lines: Sequence[bytes]) -> str:
        form = b'{"batch":{"displayName":%b,"inputConfig":{"requests":{"requests":[%b]}}}}'
        body = form % (encoded(sent_batch.name), b",".join(lines))
        path = f"models/{self._model}:batchGenerateContent"
        return str((await self._json("POST", path, content=body, headers=JSON))["name"])

    async def find(self, sent_batch: SentBatch, known: Collection[str]) -> str | None:
        token: dict[str, str] = {}
        while True:
            page = await self._json("GET", "batches", params={"pageSize": 100, **token})
            for operation in page.get("operations", ()):
                if operation["metadata"].get("displayName") == sent_batch.name:
                    return str(operation["name"])
            if not page.get("nextPageToken"):
                return None
            token = {"pageToken": page["nextPageToken"]}

    async def unfinished(self) -> set[str]:
        page = await self._json("GET", "batches", params={"pageSize": 100})
        return {
            operation["name"]
            for operation in page.get("operations", ())
            if not operation.get("done")
            and operation["metadata"].get("model", self._model).removeprefix("models/") == self._model
        }

    async def progress(self, batch_id: str) -> BatchState:
        operation = await self._json("GET", batch_id)
        batch = operation.get("metadata", {})
        counts = batch.get("batchStats", {})
        done = int(counts.get("successfulRequestCount", 0)) + int(counts.get("failedRequestCount", 0))
        ending = _ENDINGS.get(batch.get("state", "").rpartition("_")[2])
        if operation.get("done") and not ending:
            ending = "failed" if "error" in operation else "completed"
        cause = operation.get("error") or {"message": "The provider gave no reason."}
        return BatchState(done, ending, _error(cause) if ending == "failed" else None, operation)

    async def results(self, name: str, ended: BatchState) -> AsyncIterator[Result]:
        output = ended.body.get("response") or ended.body.get("metadata", {}).get("output") or {}
        rows = output.get("inlinedResponses", [])
        for number, row in enumerate(rows.get("inlinedResponses", []) if isinstance(rows, dict) else rows):
            key = row.get("metadata", {}).get("key")  # without it, the order is that of the calls
            result = _error(row["error"]) if row.get("error") else _completion(row.get("response", {}))
            yield key or id_of_call(name, number), result

    def _address(self) -> str:
        given = self._endpoint.connection
        stated = given.get("api_base") or given.get("base_url") or os.environ.get("GEMINI_API_BASE")
        address = str(stated or "https://generativelanguage.googleapis.com").rstrip("/")
        return address if re.search(r"/v1\w*$", address) else f"{address}/v1beta"

    def _headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self._key}


def _error(status: Mapping[str, Any]) -> HttpError:
    code = status.get("code", 500)
    return HttpError(code if code >= 400 else _STATUSES.get(code, 500), status)


def _completion(response: Mapping[str, Any]) -> Mapping[str, Any]:
    used = response.get("usageMetadata", {})
    usage = {
        "prompt_tokens": used.get("promptTokenCount"),
        "completion_tokens": used.get("candidatesTokenCount", 0) + used.get("thoughtsTokenCount", 0),
        "prompt_tokens_details": {"cached_tokens": used.get("cachedContentTokenCount")},
    }
    if not response.get("candidates"):
        blocked = response.get("promptFeedback", {}).get("blockReason")
        return completion("", "content_filter" if blocked else "stop", usage)
    candidate = response["candidates"][0]
    parts = candidate.get("content", {}).get("parts", [])
    text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
    positions = [
        [{"token": each["token"], "logprob": each.get("logProbability", 0)} for each in top["candidates"]]
        for top in candidate.get("logprobsResult", {}).get("topCandidates", [])
    ]
    reason = _FINISH_REASONS.get(candidate.get("finishReason"), "content_filter")
    return completion(text, reason, usage, {"content": [{"top_logprobs": top} for top in positions]})
