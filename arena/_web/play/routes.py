"""The address /play, in the server: who may play, and passing their requests on to the arena's process."""

import asyncio
import json
import re
import secrets
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from arena._core.errors import ArenaError
from arena._folder import StudyFolder

DEFAULT_MAX_COST = 1.0
SECRET_HEADER, VISITOR_HEADER = "x-arena-secret", "x-arena-visitor"

_PROGRAM = "from arena._web.play.process import main; main()"
#: The few of Gradio's routes that the page needs.
_ROUTES = re.compile(
    r"(GET|HEAD) /(config|gradio_api/(info/?|queue/data|heartbeat/[\w-]+))?"
    r"|POST /gradio_api/(queue/join|run/predict)"
)
#: Two texts of the greatest length fit, even if JSON spells out every character.
_MOST_BYTES = 128 * 1024
_PASSED_ON = ("host", "content-type", "accept", "x-forwarded-proto", "x-forwarded-host")
_VISITOR_COOKIE = "arena_visitor"
_COOKIE_SECONDS = 365 * 24 * 60 * 60


class NotRunning(Exception):
    """The arena's process has died, and is being started again."""


class Play:
    """Starts the arena's process, and waits until it is ready or has said why it cannot be."""

    def __init__(self, folder: StudyFolder, max_cost: float) -> None:
        config = folder.config
        if len(config.critics.keys() - config.retired) < 2:
            raise ArenaError("The live arena needs two critics that it can call. Add them to arena.toml.")
        self._secret = secrets.token_hex(16)
        self._settings = {"study": str(folder.path), "max_cost": max_cost, "secret": self._secret}
        self._client = httpx.AsyncClient(trust_env=False, timeout=None, limits=httpx.Limits(), verify=False)
        self._restart: asyncio.Future[None] | None = None
        self._start()

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()

    @staticmethod
    def has_route(method: str, path: str) -> bool:
        return _ROUTES.fullmatch(f"{method} {path}") is not None

    async def respond(self, request: Request, path: str) -> Response:
        """`path` is what follows /play."""
        body = b""
        with suppress(ClientDisconnect):
            async for chunk in request.stream():
                body += chunk
                if len(body) > _MOST_BYTES:
                    return Response(status_code=413)
        visitor = request.cookies.get(_VISITOR_COOKIE, "")
        is_known = re.fullmatch("[0-9a-f]{32}", visitor) is not None
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        headers |= {SECRET_HEADER: self._secret, VISITOR_HEADER: visitor if is_known else ""}
        # Gradio would act on other parameters, such as `deep_link`.
        query = {name: value for name, value in request.query_params.items() if name == "session_hash"}
        url = f"http://127.0.0.1:{self._port}{path}"
        try:
            asked = self._client.build_request(
                request.method, url, params=query, headers=headers, content=body
            )
            reply = await self._client.send(asked, stream=True)
        except httpx.TransportError:
            if self._process.poll() is not None and (self._restart is None or self._restart.done()):
                self._restart = asyncio.ensure_future(asyncio.to_thread(self._start))
            raise NotRunning from None
        # nginx would hold back the events that show progress.
        told = {"content-type": reply.headers.get("content-type", "text/plain"), "x-accel-buffering": "no"}
        told |= {name: reply.headers[name] for name in ("content-encoding",) if name in reply.headers}
        response = StreamingResponse(_body_of(reply), reply.status_code, told)
        if path == "/" and not is_known:
            response.set_cookie(
                _VISITOR_COOKIE, secrets.token_hex(16), _COOKIE_SECONDS, path=None, httponly=True
            )
        return response

    def _start(self) -> None:
        pipe, folder = subprocess.PIPE, Path(__file__).parents[3]
        process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM], stdin=pipe, stdout=pipe, cwd=folder, text=True
        )
        assert process.stdin and process.stdout
        self._process = process
        print(json.dumps(self._settings), file=process.stdin, flush=True)
        answer = json.loads(
            process.stdout.readline() or '{"error": "The live arena could not start: see above."}'
        )
        if "error" in answer:
            self.stop()
            raise ArenaError(answer["error"])
        self._port: int = answer["port"]
        #: For whoever started the server.
        self.notes: list[str] = answer["notes"]


async def _body_of(reply: httpx.Response) -> AsyncIterator[bytes]:
    try:
        with suppress(httpx.TransportError):
            async for chunk in reply.aiter_raw():
                yield chunk
    finally:
        await asyncio.shield(reply.aclose())
