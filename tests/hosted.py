"""A `Provider` that also speaks the APIs of Anthropic, Gemini, Azure and Ollama, with their batches.

A batch's calls go to `reply` when it is created, which is when they count as paid for. Their results come
back in reverse order.
"""

import json
import math
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from tests.provider import DROPPED, Completion, Fault, Handler, Provider, completion

MODELS = {
    "openai": "openai/gpt-5.4-mini",
    "azure": "azure/gpt-5.4-mini",
    "anthropic": "anthropic/claude-haiku-4-5",
    "gemini": "gemini/gemini-3.5-flash",
}
KEY = "a-key-for-the-mock"
_PAGE = 2  # so that a search has to turn pages


@dataclass
class Batch:
    id: str
    label: str  # its file's id, or its display name
    size: int
    ending: str
    error: dict | None
    results: list = field(default_factory=list)  # a call's id and its reply, which is None if never made
    created: float = field(default_factory=time.time)
    polls: int = 0
    route: str = ""


@dataclass
class Exchange:
    name: str  # of the handler's method
    headers: object
    sent: bytes | None
    reply: dict | bytes


class Hosted(Provider):
    def __init__(self, reply=lambda call: "[[A]]", **options):
        super().__init__(reply, handler=_Handler, **options)
        self.root = self.url.removesuffix("/v1")
        self.files, self.batches = {}, {}
        self.usual_calls = 0
        #: All but those on OpenAI's chat route.
        self.exchanges = []
        self.polls_to_end = 1
        #: For a new batch of this size: how it will end, how many calls it makes, and its error.
        self.fate = lambda size: ("completed", size, None)
        #: Given "upload", "create", "created", "list", "poll" or "results", it may wait or return a `Fault`.
        self.at = lambda step: None

    def of(self, name, header, **keys):
        """A section for one of `MODELS`, or for any model's full name."""
        model = MODELS.get(name, name)
        paths = {"azure": "", "anthropic": "", "ollama": "", "ollama_chat": "", "gemini": "/v1beta"}
        keys["params"] = {"api_key": KEY, **keys.get("params", {})}
        return self.section(
            header, model=model, api_base=self.root + paths.get(model.split("/")[0], "/v1"), **keys
        )

    def start(self, label, calls, key):
        ending, made, error = self.fate(len(calls))
        batch = Batch(f"b{len(self.files)}x{time.monotonic_ns()}", label, len(calls), ending, error)
        for number, (call_id, body) in enumerate(calls):
            assert re.fullmatch(r"[\w-]{1,64}", call_id)
            batch.results.insert(0, (call_id, self.answer("chat", body, key)[1] if number < made else None))
        self.batches[batch.id] = batch
        return batch

    def has_ended(self, batch):
        return batch.polls >= self.polls_to_end


class _Refused(Exception):
    pass


class _Handler(Handler):
    def do_POST(self):
        path = urlsplit(self.path).path
        if path.endswith("/completions"):
            self.server.provider.usual_calls += 1
            return super().do_POST()
        length = int(self.headers["Content-Length"])
        self.sent = self.rfile.read(length)
        if len(self.sent) < length:
            raise ConnectionError
        return self._route("POST")

    def do_GET(self):
        self._route("GET")

    def do_DELETE(self):
        self._route("DELETE")

    def _route(self, method):
        self.hosted, address = self.server.provider, urlsplit(self.path)
        self.query = dict(parse_qsl(address.query))
        names = ("Authorization", "api-key", "x-api-key", "x-goog-api-key")
        self.key = next((self.headers[name] for name in names if name in self.headers), "").removeprefix(
            "Bearer "
        )
        try:
            if address.path.startswith("/openai/"):
                assert "api-version" in self.query and "api-key" in self.headers
            for pattern, handle in _ROUTES.items():
                found = re.fullmatch(pattern, f"{method} {address.path}")
                if found:
                    body = handle(self, *found.groups())
                    sent = self.sent if method == "POST" else None
                    self.hosted.exchanges.append(Exchange(handle.__name__, self.headers, sent, body))
                    return self.send(200, body if isinstance(body, bytes) else json.dumps(body).encode(), {})
            raise _Refused(Fault(404, "Not Found"))
        except _Refused as refused:
            fault = refused.args[0]
            if fault is DROPPED:
                self.close_connection = True
                return None
            return self.send(fault.status, fault.body or json.dumps(_error(fault)).encode(), fault.headers)

    def _step(self, name):
        fault = self.hosted.at(name)
        if isinstance(fault, Fault):
            raise _Refused(fault)

    def _create(self, label, calls, route=""):
        """Only OpenAI's and Azure's batches have a route, and files."""
        self._step("create")
        batch = self.hosted.start(label, calls, self.key)
        batch.route = route
        if route and not batch.error:
            self.hosted.files |= {f"{batch.id}-out": [], f"{batch.id}-err": []}
        self._step("created")
        return batch

    def _polled(self, batch_id):
        self._step("poll")
        if batch_id not in self.hosted.batches:
            raise _Refused(Fault(404, "No such batch."))
        self.hosted.batches[batch_id].polls += 1
        return self.hosted.batches[batch_id]

    def _page(self, after):
        self._step("list")
        ids = list(reversed(self.hosted.batches))
        rest = [self.hosted.batches[each] for each in ids[ids.index(after) + 1 if after else 0 :]]
        for batch in rest[:_PAGE]:
            batch.polls += 1
        return rest[:_PAGE], len(rest) > _PAGE

    def _usual(self, route, body):
        self.hosted.usual_calls += 1
        reply = self.hosted.answer(route, body, self.key)[1]
        if isinstance(reply, Fault):
            raise _Refused(reply)
        return _whole(reply)

    def openai_upload(self):
        self._step("upload")
        assert b'name="purpose"\r\n\r\nbatch' in self.sent
        file_id = f"file-{time.monotonic_ns()}"
        self.hosted.files[file_id] = [json.loads(line) for line in self.sent.splitlines() if line[:1] == b"{"]
        file = {"id": file_id, "object": "file", "status": "processed", "purpose": "batch"}
        return file | {"bytes": len(self.sent), "created_at": 0, "filename": "calls.jsonl"}

    def openai_delete(self, file_id):
        if self.hosted.files.pop(file_id, None) is None:
            raise _Refused(Fault(404, "No such file."))
        return {"id": file_id, "object": "file", "deleted": True}

    def openai_response(self):
        return _response(self._usual("chat", json.loads(self.sent)))

    def openai_create(self):
        asked = json.loads(self.sent)
        rows = self.hosted.files[asked["input_file_id"]]
        assert {(row["method"], row["url"]) for row in rows} == {("POST", asked["endpoint"])}
        calls = [(row["custom_id"], row["body"]) for row in rows]
        return self._openai(self._create(asked["input_file_id"], calls, asked["endpoint"]))

    def openai_list(self):
        page, more = self._page(self.query.get("after"))
        return {"data": [self._openai(batch) for batch in page], "has_more": more}

    def openai_batch(self, batch_id):
        return self._openai(self._polled(batch_id))

    def _openai(self, batch):
        body = {"id": batch.id, "input_file_id": batch.label, "created_at": int(batch.created)}
        body |= {"object": "batch", "endpoint": batch.route, "completion_window": "24h"}
        if not self.hosted.has_ended(batch):
            counts = {"completed": 1, "failed": 0, "total": batch.size}
            return body | {"status": "in_progress", "request_counts": counts}
        if batch.error:
            return body | {"status": "failed", "errors": {"data": [batch.error]}}
        return body | {
            "status": batch.ending,
            "output_file_id": f"{batch.id}-out",
            "error_file_id": f"{batch.id}-err",
        }

    def openai_results(self, batch_id, kind):
        self._step("results")
        if f"{batch_id}-{kind}" not in self.hosted.files:
            raise _Refused(Fault(404, "No such file."))
        batch, rows = self.hosted.batches[batch_id], []
        for call_id, reply in batch.results:
            if (kind == "err") != (reply is None or isinstance(reply, Fault)):
                continue
            if isinstance(reply, Fault):
                rows.append(
                    {"custom_id": call_id, "response": {"status_code": reply.status, "body": _error(reply)}}
                )
            elif reply is not None:
                chat = {"id": "c", "created": 0, "model": "m", **completion("chat", reply)}
                body = _response(_whole(reply)) if batch.route == "/v1/responses" else chat
                rows.append({"custom_id": call_id, "response": {"status_code": 200, "body": body}})
            elif batch.ending == "expired":
                error = {"code": "batch_expired", "message": "The completion window expired."}
                rows.append({"custom_id": call_id, "response": None, "error": error})
        return _lines(rows)

    def anthropic_message(self):
        return _message(self._usual("chat", json.loads(self.sent)))

    def anthropic_create(self):
        assert self.headers["anthropic-version"]
        calls = [(row["custom_id"], row["params"]) for row in json.loads(self.sent)["requests"]]
        assert all(params["max_tokens"] for _, params in calls)
        return self._anthropic(self._create("", calls))

    def anthropic_list(self):
        page, more = self._page(self.query.get("after_id"))
        return {"data": [self._anthropic(batch) for batch in page], "has_more": more}

    def anthropic_batch(self, batch_id):
        return self._anthropic(self._polled(batch_id))

    def _anthropic(self, batch):
        ended = self.hosted.has_ended(batch)
        return {
            "id": batch.id,
            "type": "message_batch",
            "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
            "expires_at": datetime.fromtimestamp(batch.created + 86_400, UTC).isoformat(),
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {
                "processing": 0 if ended else batch.size,
                "succeeded": batch.size if ended else 0,
                **dict.fromkeys(("canceled", "errored", "expired"), 0),
            },
            "results_url": f"{self.hosted.url}/messages/batches/{batch.id}/results" if ended else None,
        }

    def anthropic_results(self, batch_id):
        self._step("results")
        batch = self.hosted.batches[batch_id]

        def result(reply):
            if reply is None:
                return {"type": "expired" if batch.ending == "expired" else "canceled"}
            if isinstance(reply, Fault):
                kind = {400: "invalid_request_error", 404: "not_found_error"}.get(reply.status, "api_error")
                return {
                    "type": "errored",
                    "error": {"type": "error", "error": {"type": kind, "message": reply.message}},
                }
            return {"type": "succeeded", "message": _message(_whole(reply))}

        return _lines({"custom_id": call_id, "result": result(reply)} for call_id, reply in batch.results)

    def gemini_generate(self, model):
        return _candidates(self._usual("chat", {"model": model, **json.loads(self.sent)}))

    def gemini_create(self, model):
        asked = json.loads(self.sent)["batch"]
        rows = asked["inputConfig"]["requests"]["requests"]
        calls = [(row["metadata"]["key"], {"model": model, **row["request"]}) for row in rows]
        return self._gemini(self._create(asked["displayName"], calls))

    def gemini_list(self):
        page, more = self._page(self.query.get("pageToken"))
        return {"operations": [self._gemini(batch) for batch in page]} | (
            {"nextPageToken": page[-1].id} if more else {}
        )

    def gemini_batch(self, batch_id):
        return self._gemini(self._polled(batch_id))

    def _gemini(self, batch):
        ended = self.hosted.has_ended(batch)
        state = {"completed": "SUCCEEDED"}.get(batch.ending, batch.ending.upper()) if ended else "RUNNING"
        body = {
            "name": f"batches/{batch.id}",
            "metadata": {"displayName": batch.label, "state": f"BATCH_STATE_{state}"},
        }
        if not ended:
            return body
        if batch.error:
            return body | {"done": True, "error": {"code": 3, "message": batch.error["message"]}}

        def result(reply):
            if isinstance(reply, Fault):
                return {"error": {"code": {400: 3, 404: 5}.get(reply.status, 13), "message": reply.message}}
            return {"response": _candidates(_whole(reply))}

        rows = [
            {"metadata": {"key": key}, **result(reply)} for key, reply in batch.results if reply is not None
        ]
        return body | {"done": True, "response": {"inlinedResponses": {"inlinedResponses": rows}}}

    def ollama(self, route):
        reply = self._usual("chat" if route == "chat" else "text", json.loads(self.sent))
        text = {"message": {"content": reply.text}} if route == "chat" else {"response": reply.text}
        top = [{"token": token, "logprob": math.log(p)} for token, p in (reply.chances or {}).items()]
        counts = dict(zip(("prompt_eval_count", "eval_count"), reply.usage, strict=True))
        return {
            **text,
            **counts,
            "done": True,
            "done_reason": reply.finish_reason,
            "logprobs": [{"top_logprobs": top}],
        }


_ROUTES = {
    r"POST /(?:v1|openai)/files": _Handler.openai_upload,
    r"POST /(?:v1|openai)/batches": _Handler.openai_create,
    r"GET /(?:v1|openai)/batches": _Handler.openai_list,
    r"GET /(?:v1|openai)/batches/(\w+)": _Handler.openai_batch,
    r"GET /(?:v1|openai)/files/(\w+)-(out|err)/content": _Handler.openai_results,
    r"DELETE /(?:v1|openai)/files/([\w-]+)": _Handler.openai_delete,
    r"POST (?:/openai)?/v1/responses": _Handler.openai_response,
    r"POST /v1/messages": _Handler.anthropic_message,
    r"POST /v1/messages/batches": _Handler.anthropic_create,
    r"GET /v1/messages/batches": _Handler.anthropic_list,
    r"GET /v1/messages/batches/(\w+)": _Handler.anthropic_batch,
    r"GET /v1/messages/batches/(\w+)/results": _Handler.anthropic_results,
    r"POST /v1beta/models/(.+):generateContent": _Handler.gemini_generate,
    r"POST /v1beta/models/(.+):batchGenerateContent": _Handler.gemini_create,
    r"GET /v1beta/batches": _Handler.gemini_list,
    r"GET /v1beta/batches/(\w+)": _Handler.gemini_batch,
    r"POST /api/(chat|generate)": _Handler.ollama,
}


def _whole(reply):
    return reply if isinstance(reply, Completion) else Completion(reply)


def _error(fault):
    return {"error": {"message": fault.message, "type": fault.code, "code": fault.code}}


def _lines(rows):
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows).encode()


def _response(reply):
    said = {"type": "output_text", "text": reply.text, "annotations": []}
    if reply.refusal:
        said = {"type": "refusal", "refusal": reply.refusal}
    cause = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish_reason)
    status = "incomplete" if cause else "completed"
    message = {"type": "message", "id": "m", "role": "assistant", "status": status, "content": [said]}
    return {
        "id": "r",
        "object": "response",
        "created_at": 0,
        "model": "gpt-5.4-pro",
        "status": status,
        "incomplete_details": cause and {"reason": cause},
        "output": [{"type": "reasoning", "id": "t", "summary": []}, message],
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": reply.usage[0],
            "input_tokens_details": {"cached_tokens": reply.cached, "cache_write_tokens": reply.written},
            "output_tokens": reply.usage[1],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(reply.usage),
        },
    }


def _message(reply):
    usage = {
        "input_tokens": reply.usage[0] - reply.cached - reply.written,
        "output_tokens": reply.usage[1],
        "cache_read_input_tokens": reply.cached,
        "cache_creation_input_tokens": reply.written,
    }
    reason = {"length": "max_tokens", "content_filter": "refusal"}.get(reply.finish_reason, "end_turn")
    content = [
        {"type": "thinking", "thinking": "[[B]]?", "signature": "s"},
        {"type": "text", "text": reply.text},
    ]
    if isinstance(reply.text, dict):
        content = [{"type": "tool_use", "id": "t", "name": "json_tool_call", "input": reply.text}]
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "claude-haiku-4-5",
        "content": content,
        "stop_reason": reason,
        "usage": usage,
    }


def _candidates(reply):
    reason = {"length": "MAX_TOKENS", "content_filter": "SAFETY"}.get(reply.finish_reason, "STOP")
    content = {"role": "model", "parts": [{"text": "[[B]]?", "thought": True}, {"text": reply.text}]}
    usage = {
        "promptTokenCount": reply.usage[0],
        "cachedContentTokenCount": reply.cached,
        "candidatesTokenCount": 1,
        "thoughtsTokenCount": reply.usage[1] - 1,
        "totalTokenCount": sum(reply.usage),
    }
    return {"candidates": [{"content": content, "finishReason": reason}], "usageMetadata": usage}
