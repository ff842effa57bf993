"""The live arena's own process. Models and Gradio's queue would hold up the voters if the server ran them.

It reads its settings from a line of its standard input, and answers with a line: its port, or why it cannot
start. It ends when its input does, as when the server is killed.
"""

import json
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import gradio as gr
import uvicorn
from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from arena._core.assets import shipped
from arena._core.errors import ArenaError
from arena._core.text import dollars, listed, one_line
from arena._folder import StudyFolder
from arena._models.destinations import destinations
from arena._models.served.client import exported
from arena._store.crowd import rounds
from arena._voting.words import Words
from arena._web.play.page import CSS, PlayPage
from arena._web.play.rounds import UNPRICED_ROUND, LiveArena
from arena._web.play.routes import SECRET_HEADER
from arena._web.voting.page import page_settings

_EXAMPLES = 4


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    # What a study's own code prints must not get into the answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    settings = json.loads(sys.stdin.readline())
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()

    def answer(**values: Any) -> None:
        print(json.dumps(values), file=answers, flush=True)

    folder = StudyFolder(settings["study"])
    for file, sections in folder.config.code_files().items():  # the study may be someone else's
        print(one_line(f"The code in {file} is run: {', '.join(sections)}."), file=sys.stderr, flush=True)
    with exported(folder.environment), socket.create_server(("127.0.0.1", 0)) as listener:
        try:
            arena = LiveArena(folder, settings["max_cost"])
            app = _app(folder, arena)
        except ArenaError as error:
            answer(error=str(error))
            return

        async def only_for_the_server(scope: Scope, receive: Receive, send: Send) -> None:
            offered = Headers(scope=scope).get(SECRET_HEADER, "") if scope["type"] == "http" else None
            allowed = offered is None or secrets.compare_digest(offered.encode(), settings["secret"].encode())
            await (app if allowed else Response(status_code=403))(scope, receive, send)

        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        answer(port=listener.getsockname()[1], notes=_notes(folder, arena, settings["max_cost"]))
        if sys.platform != "win32":
            os.nice(10)  # voters come first
        config = uvicorn.Config(only_for_the_server, log_level="warning", access_log=False, ws="none")
        uvicorn.Server(config).run([listener])


def _app(folder: StudyFolder, arena: LiveArena) -> FastAPI:
    config = folder.config
    words = Words(folder.path, config)
    page = PlayPage(arena, config, words, _examples(folder))
    language = json.dumps({"lang": words.language, "dir": words.direction})
    script = f"Object.assign(document.documentElement, {language});"
    root = urlsplit(config.voting.public_url or "").path.rstrip("/")
    app = FastAPI(openapi_url=None)
    gr.mount_gradio_app(app, page.blocks, "/", root_path=f"{root}/play", **page_settings(script, CSS))
    return app


def _examples(folder: StudyFolder) -> Sequence[Sequence[str]]:
    """The study's own, or else some of the shipped example's."""
    needs_answer = folder.config.compare == "critiques"
    with folder.database.read() as reading:
        own = [row for row in rounds.examples(reading, _EXAMPLES) if row[1] or not needs_answer]
    items = map(json.loads, (shipped("data") / "items.jsonl").read_text(encoding="utf-8").splitlines())
    return (
        own or [(item["question"], item["answer"]) for item in items if not item.get("context")][:_EXAMPLES]
    )


def _notes(folder: StudyFolder, arena: LiveArena, max_cost: float) -> list[str]:
    with folder.database.read() as reading:
        spent = rounds.spent(reading)
    names = listed([entrant.name for entrant in arena.entrants])
    notes = [
        f"Visitors' texts go to {names}, at your cost. The live arena has spent {dollars(spent)} in this "
        f"study, and stops at {dollars(max_cost)}. --max-cost changes that.",
        *destinations(endpoint for entrant in arena.entrants for endpoint in entrant.respondent.endpoints),
    ]
    unpriced = [entrant.name for entrant in arena.entrants if not entrant.is_priced]
    if unpriced:
        notes.append(
            f"No price is known for {listed(unpriced)}, so a round with one of them counts as "
            f"{dollars(UNPRICED_ROUND)}. To count the real cost, set `price` in its section."
        )
    return notes
