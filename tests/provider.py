"""An OpenAI-compatible provider on a loopback port, for tests and benchmarks.

    with Provider(lambda call: "Fine. [[A]]") as provider:
        toml = provider.section("judges.j", concurrency=2)
        ...
        assert len(provider.calls) == 12

The function gets a `Call`, on the request's own thread, and returns the reply's text, a `Completion`,
a `Fault`, or for embeddings a list of vectors.
"""

import json
import math
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    number: int  # from 0, in the order of arrival
    route: str  # "chat", "text" or "embedding"
    body: dict
    key: str

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        """The text sent. For embeddings, the list of texts."""
        if "contents" in self.body:
            return _text(self.body["contents"][0]["parts"])
        if self.route == "chat":
            messages = self.body.get("messages") or self.body["input"]
            return "\n".join(_text(message["content"]) for message in messages)
        return self.body["prompt" if self.route == "text" else "input"]


@dataclass(frozen=True)
class Completion:
    text: str | None
    finish_reason: str = "stop"
    chances: dict | None = None  # the first token's likeliest values, as {"A": 0.9, "B": 0.1}
    usage: tuple | None = (100, 10)  # prompt and completion tokens
    cached: int = 0  # of the prompt's tokens, those read from a cache
    written: int = 0  # and those written to it
    refusal: str | None = None


@dataclass(frozen=True)
class Fault:
    status: int = 500
    message: str = "The server had an error."
    code: str | None = None
    headers: dict = field(default_factory=dict)
    body: bytes | None = None  # sent as it is, in place of the error object


DROPPED = Fault(0)
MALFORMED = Fault(200, body=b'{"choices": [{"mess')


class Provider:
    def __init__(self, reply=lambda call: "[[A]]", *, keep_calls=True, handler=None):
        self.reply = reply
        self.calls = []
        self.count = 0
        self.most_at_once = 0
        self._at_once = 0
        self._keep_calls = keep_calls
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), handler or Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def section(self, header, **keys):
        """A section of arena.toml. Unless `model` is given, `call.model` is the section's own name."""
        keys = {"model": f"hosted_vllm/{header.rpartition('.')[2]}", "api_base": self.url, **keys}
        return f"[{header}]\n" + "".join(f"{name} = {_toml(value)}\n" for name, value in keys.items())

    def calls_to(self, model):
        return [call for call in self.calls if call.model == model]

    def answer(self, route, body, key):
        with self._lock:
            call = Call(self.count, route, body, key)
            self.count += 1
            if self._keep_calls:
                self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            return call, self.reply(call)
        finally:
            with self._lock:
                self._at_once -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        with suppress(ConnectionError):  # the client timed out or was killed
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, *_):
        pass

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:
            raise ConnectionError
        route = "chat" if "/chat/" in self.path else "embedding" if "/embeddings" in self.path else "text"
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        call, reply = self.server.provider.answer(route, json.loads(sent), key)
        if reply is DROPPED:
            self.close_connection = True
        elif isinstance(reply, Fault):
            error = {"message": reply.message, "type": reply.code, "code": reply.code}
            self.send(reply.status, reply.body or json.dumps({"error": error}).encode(), reply.headers)
        else:
            body = _embeddings(reply) if route == "embedding" else completion(route, reply)
            self.send(200, json.dumps({"id": "x", "created": 0, "model": call.model, **body}).encode(), {})

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def completion(route, reply):
    reply = reply if isinstance(reply, Completion) else Completion(reply)
    choice = {"index": 0, "finish_reason": reply.finish_reason}
    choice |= (
        {"message": {"role": "assistant", "content": reply.text}} if route == "chat" else {"text": reply.text}
    )
    if reply.refusal:
        choice["message"]["refusal"] = reply.refusal
    if reply.chances:
        top = sorted(((token, math.log(p)) for token, p in reply.chances.items()), key=lambda pair: -pair[1])
        if route == "chat":
            listed = [{"token": token, "logprob": logprob, "bytes": None} for token, logprob in top]
            choice["logprobs"] = {"content": [{**listed[0], "top_logprobs": listed}]}
        else:
            choice["logprobs"] = {
                "tokens": [top[0][0]],
                "token_logprobs": [top[0][1]],
                "top_logprobs": [dict(top)],
                "text_offset": [0],
            }
    body = {"object": "chat.completion" if route == "chat" else "text_completion", "choices": [choice]}
    if reply.usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        body["usage"] = dict(zip(names, (*reply.usage, sum(reply.usage)), strict=True))
        body["usage"]["prompt_tokens_details"] = {
            "cached_tokens": reply.cached,
            "cache_write_tokens": reply.written,
        }
    return body


def _text(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def _embeddings(vectors):
    data = [
        {"object": "embedding", "index": i, "embedding": list(vector)} for i, vector in enumerate(vectors)
    ]
    return {"object": "list", "data": data, "usage": {"prompt_tokens": 100, "total_tokens": 100}}


def _toml(value):
    if isinstance(value, dict):
        return (
            "{ " + ", ".join(f"{json.dumps(name)} = {_toml(inner)}" for name, inner in value.items()) + " }"
        )
    return json.dumps(value, ensure_ascii=False)
