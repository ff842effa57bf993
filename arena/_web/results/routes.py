"""The address /results. Seconds of analysis in the server would stall every voter, so it does none."""

import asyncio
from urllib.parse import urlsplit

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse, RedirectResponse, Response
from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool

from arena._core.errors import ArenaError
from arena._core.text import storable
from arena._folder import StudyFolder
from arena._voting.people import set_excluded
from arena._web.results.messages import is_quick, view_of
from arena._web.results.worker import PageMaker

#: A browser lets another site send a header of its own choice only if this one agrees, and it never does.
_OWN_HEADER = "x-arena-results"
_CLIENT_LEFT = 499


class _Exclusion(BaseModel):
    people: list[str] = Field(min_length=1)
    excluded: bool


def results_routes(folder: StudyFolder) -> APIRouter:
    worker = PageMaker(folder.path)
    router = APIRouter(on_shutdown=[worker.stop])
    lanes = {True: asyncio.Lock(), False: asyncio.Lock()}

    @router.api_route("/results", methods=["GET", "HEAD"])
    async def show(request: Request) -> Response:
        async with lanes[is_quick(view_of(request.query_params))]:
            # Skip the request if the browser has disconnected.
            if await request.is_disconnected():
                return Response(status_code=_CLIENT_LEFT)
            try:
                answer = await run_in_threadpool(worker.ask, request.url.query)
            except ArenaError as error:
                return PlainTextResponse(str(error), 503)
        # In another site's frame, the researcher could be tricked into pressing a button.
        headers = {"x-frame-options": "SAMEORIGIN"}
        if answer.file_name:
            headers["content-disposition"] = f'attachment; filename="{answer.file_name}"'
        return Response(answer.body, answer.status, headers, answer.media_type)

    @router.api_route("/results/{rest:path}", methods=["GET", "HEAD"])
    def redirect(request: Request, rest: str) -> Response:
        query = request.url.query
        return RedirectResponse("../" * (1 + rest.count("/")) + "results" + (f"?{query}" if query else ""))

    @router.post("/results")
    async def exclude(request: Request) -> Response:
        if not _is_from_own_page(request, folder.config.voting.public_url):
            return PlainTextResponse("This can be done only from the results page. Nothing was changed.", 403)
        try:
            asked = _Exclusion.model_validate_json(await request.body())
            names = [storable(name) for name in asked.people]
            await run_in_threadpool(set_excluded, folder.database, names, asked.excluded)
        except ValidationError:
            return PlainTextResponse("The request could not be read. Nothing was changed.", 400)
        except ArenaError as error:
            return PlainTextResponse(str(error), 409)
        return Response(status_code=204)

    return router


def _is_from_own_page(request: Request, public_url: str | None) -> bool:
    """A browser sends the password along with any site's request, so the password proves nothing here."""
    headers = request.headers
    own_hosts = [headers.get("host"), public_url and urlsplit(public_url).netloc.lower()]
    return (
        _OWN_HEADER in headers
        and headers.get("sec-fetch-site", "same-origin") == "same-origin"
        and ("origin" not in headers or headers["origin"].partition("://")[2] in filter(None, own_hosts))
    )
