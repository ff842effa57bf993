"""The whole site as one ASGI app. Only the routes named here can be reached.

Gradio has dozens more, for uploads, files, proxying, monitoring and its queue. The page needs none.
"""

import asyncio
import html
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena._core.markup import direction
from arena._folder import StudyFolder
from arena._store.database import StoreError
from arena._web.access import Access
from arena._web.play.routes import NotRunning, Play
from arena._web.results.routes import results_routes
from arena._web.voting.actions import Actions, refuse
from arena._web.voting.page import mount_page
from arena._web.voting.service import VoteService
from arena._web.voting.signed_links import SignedLinks

#: Gradio's own scripts, styles and fonts, which hold nothing of the study.
_STATIC = ("/assets/", "/static/", "/svelte/", "/theme.css")
#: A token that another server has replaced works here for at most this long.
_TOKEN_SECONDS = 2.0
_HEADERS = [
    # Whatever a text or an edited instruction holds, the browser contacts no other host.
    (
        b"content-security-policy",
        b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; object-src 'none'; form-action 'self'",
    ),
    (b"referrer-policy", b"same-origin"),  # the link holds the token
    (b"x-content-type-options", b"nosniff"),
    (b"x-robots-tag", b"noindex"),
]
_NO_KEY = "The results need their key. Open the whole address that `arena serve` printed after “Results:”."
_NOT_PUBLIC = (
    "This study is not open to the public. If you run it behind a proxy, "
    "set public_url under [voting] in arena.toml, and restart it."
)


class Site:
    def __init__(
        self,
        folder: StudyFolder,
        service: VoteService,
        access: Access,
        address: str = "",
        play: Play | None = None,
    ) -> None:
        """`address` is the site's own, as people outside know it."""
        voting = folder.config.voting
        self._access, self._play = access, play
        links = SignedLinks(voting.prolific_keys_url, address, service.cookie_secret)
        self._actions = Actions(
            service, voting.requests_per_minute, links if voting.verify_prolific else None
        )
        self._service = service
        self._pages = FastAPI(lifespan=self._running, openapi_url=None)
        self._pages.include_router(results_routes(folder))
        mount_page(
            self._pages,
            folder.config,
            service.words,
            service.study_key,
            urlsplit(voting.public_url or "").path.rstrip("/"),
        )

    @asynccontextmanager
    async def _running(self, _app: object) -> AsyncIterator[None]:
        async def keep_token_current() -> None:
            while True:
                await asyncio.sleep(_TOKEN_SECONDS)
                with suppress(StoreError):
                    await run_in_threadpool(self._access.reread_token)

        job = asyncio.create_task(keep_token_current())
        try:
            async with self._service.running():
                yield
        finally:
            job.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._pages(scope, receive, send)
        if self._play and scope["path"].removeprefix("/play").startswith(_STATIC):
            scope["path"] = scope["path"].removeprefix("/play")  # both pages use the same files
        caching = b"max-age=3600" if scope["path"].startswith(_STATIC) else b"no-store"

        request = Request(scope, receive)
        responder = await self._route(request)
        headers = [*_HEADERS, (b"cache-control", caching)]
        if responder is self._pages and scope["path"].startswith("/results"):
            headers += self._access.cookie_for(request, "key")
        elif isinstance(responder, StreamingResponse):  # from the live arena
            headers += self._access.cookie_for(request, "token")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *headers]
            await send(message)

        return await responder(scope, receive, send_with_headers)

    async def _route(self, request: Request) -> ASGIApp:
        path, access = request.scope["path"], self._access
        words = self._service.words
        no_token = words("error.no_token") if access.public else _NOT_PUBLIC
        if (request.method, path) == ("POST", "/act"):
            return await self._actions.respond(request) if access.may_vote(request) else refuse(403, no_token)
        if path == "/results" or path.startswith("/results/"):
            if await run_in_threadpool(access.may_see_results, request):
                return self._pages
            challenge = _notice(401, _NO_KEY)
            if access.takes_password:
                challenge.headers["www-authenticate"] = 'Basic realm="Results", charset="UTF-8"'
            return challenge
        if self._play and (path == "/play" or path.startswith("/play/")):
            return (
                await self._route_play(request, self._play)
                if access.may_play(request)
                else _notice(403, no_token)
            )
        if request.method not in ("GET", "HEAD"):
            return PlainTextResponse("Not found", 404)
        if path == "/favicon.ico":
            return Response(status_code=204)
        if path == "/":
            if not access.may_vote(request):
                return _notice(403, no_token)
            request.scope["query_string"] = b""  # Gradio would act on some parameters, such as `deep_link`
            return self._pages
        return self._pages if path.startswith(_STATIC) else _notice(404, words("error.no_page"))

    async def _route_play(self, request: Request, play: Play) -> Response:
        path, words = request.scope["path"].removeprefix("/play"), self._service.words
        if not path:  # Gradio's page names its files relative to a folder
            return RedirectResponse(f"play/?{request.url.query}".removesuffix("?"))
        if not play.has_route(request.method, path):
            return _notice(404, words("error.no_page"))
        try:
            return await play.respond(request, path)
        except NotRunning:
            return _notice(503, words("play.starting"))


def _notice(status: int, sentence: str) -> Response:
    return HTMLResponse(
        '<!doctype html><html><meta charset="utf-8"><title>Critique Arena</title>'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        '<p style="font: 1.1rem/1.6 system-ui; max-width: 30rem; margin: 25vh auto; padding: 1rem">'
        f'<bdi dir="{direction(sentence)}">{html.escape(sentence)}</bdi></p></html>',
        status,
    )
