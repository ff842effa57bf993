"""The live arena's page, from Gradio's own components and events.

The round is in a `gr.State`, which stays on the server. So no name reaches the browser before the vote.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from arena._config.study import Config
from arena._core.markup import to_html
from arena._core.text import percent
from arena._participants.case import Row
from arena._participants.judge import comparison_of
from arena._store.database import StoreError
from arena._voting.action import CHOICES
from arena._voting.screens import blinded
from arena._voting.words import Words
from arena._web.play.rounds import LONGEST_TEXT, Entrant, LiveArena, Refused, Round, win_rate
from arena._web.play.routes import VISITOR_HEADER
from arena._web.voting.page import inert

_FILES = Path(__file__).parent / "static"
CSS = (_FILES / "play.css").read_text(encoding="utf-8")
_PROGRESS_SECONDS = 1.0

_Updates = dict[Any, Any]


class PlayPage:
    def __init__(
        self, arena: LiveArena, config: Config, words: Words, examples: Sequence[Sequence[str]]
    ) -> None:
        self._arena, self._words = arena, words
        jinja = Environment(loader=FileSystemLoader(_FILES), autoescape=True)
        jinja.filters["text"] = lambda text: Markup(to_html(text, config.voting.render))
        known = {"words": words, "win_rate": win_rate, "percent": percent, "result": self._result}
        self._parts = jinja.get_template("parts.html").make_module(known)
        self.blocks = gr.Blocks(title=words("play.title"), analytics_enabled=False, fill_width=True)
        with self.blocks, gr.Column(elem_id="arena", elem_classes="play"):
            self._lay_out(examples, with_answer=config.compare == "critiques")
        # `LiveArena` has the limits, and can say in the study's words why it refuses.
        self.blocks.queue(default_concurrency_limit=None)

    def _lay_out(self, examples: Sequence[Sequence[str]], *, with_answer: bool) -> None:
        words = self._words
        html = partial(gr.HTML, js_on_load=None, apply_default_css=False, padding=False)
        html(self._part("heading"))
        with gr.Column(elem_id="form") as self._form:
            with gr.Row(equal_height=True):
                boxes = [
                    gr.Textbox(label=words(f"play.{name}"), elem_id=f"own-{name}", lines=4, min_width=280)
                    for name in ("question", "answer")[: 1 + with_answer]
                ]
            html(self._part("privacy"))
            begin = gr.Button(words("play.begin"), elem_id="begin", variant="primary")
            if examples:
                rows = [list(example[: len(boxes)]) for example in examples]
                names = [_shortened(question) for question, *_ in rows]
                gr.Examples(
                    rows, boxes, label=words("play.examples"), example_labels=names, elem_id="examples"
                )
        with gr.Column(elem_id="round", visible=False) as self._view:
            self._item = html()
            with gr.Row(elem_id="sides"):
                self._cards = [html(elem_id=f"side-{side}", min_width=300) for side in "ab"]
        self._message = html(self._part("message", ""))
        with gr.Row(elem_id="votes", visible=False) as self._votes:
            buttons = {
                choice: gr.Button(
                    words(f"choice.{choice}"),
                    elem_id=f"vote-{choice}",
                    variant="primary" if choice in ("a", "b") else "secondary",
                    min_width=0,
                )
                for choice in CHOICES["pairwise"]
            }
        self._reveal = html(elem_id="reveal")
        self._again = gr.Button(words("play.again"), elem_id="new-round", visible=False)
        self._round = gr.State()

        outputs = [self._form, self._view, self._item, *self._cards, self._message, self._votes]
        outputs += [self._reveal, self._again, self._round]
        quiet: dict[str, Any] = {"outputs": outputs, "show_progress": "hidden"}
        answer = boxes[1] if with_answer else gr.State("")
        begin.click(self._play, [boxes[0], answer], api_name="play", **quiet)
        for choice, button in buttons.items():
            inputs = [self._round, gr.State(choice)]
            button.click(self._vote, inputs, api_name=f"vote_{choice}", **quiet)
        self._again.click(self._clear, api_name="new_round", **quiet)

    async def _play(self, question: str, answer: str, request: gr.Request) -> AsyncIterator[_Updates]:
        browser = request.headers.get(VISITOR_HEADER) or request.session_hash or ""
        try:
            round_, writing = await self._arena.begin(browser, str(question or ""), str(answer or ""))
            yield {
                **self._clear(),
                self._form: gr.update(visible=False),
                self._view: gr.update(visible=True),
                self._item: self._part("item", round_.item, round_.visitor.pseudonym),
                **self._while_writing(round_, 0),
            }
            async for seconds in _ticks(writing):
                yield self._while_writing(round_, seconds)
            writing.result()
        except (Refused, StoreError) as error:
            yield {**self._clear(), **self._refusal(error)}
            return
        shown = {self._votes: gr.update(visible=True), self._again: gr.update(visible=True)}
        yield {**self._sides(round_), **shown, self._round: round_}

    async def _vote(self, round_: Round | None, winner: str) -> AsyncIterator[_Updates]:
        if round_ and round_.vote:  # a second press, which must not disturb what the first one shows
            yield {self._votes: gr.update(visible=False)}
            return
        try:
            judging = await self._arena.vote(round_, winner)
        except (Refused, StoreError) as error:
            yield self._refusal(error)
            return
        assert round_ is not None
        standings = await self._arena.standings()
        reveal = partial(self._part, "reveal", round_, self._arena.judge, standings)
        gone = {self._votes: gr.update(visible=False), self._again: gr.update(visible=False)}
        yield {**self._sides(round_), **gone, **self._say(""), self._reveal: reveal(seconds=0)}
        async for seconds in _ticks(judging):
            yield {self._reveal: reveal(seconds=seconds)}
        rows: list[Row] = [] if judging.exception() else judging.result()
        whole = comparison_of(rows[:1], rows[1:]) if rows else None
        yield {self._reveal: reveal(rows=rows, whole=whole), self._again: gr.update(visible=True)}

    def _clear(self) -> _Updates:
        hidden = {part: gr.update(visible=False) for part in (self._view, self._votes, self._again)}
        return {
            **hidden,
            self._form: gr.update(visible=True),
            **self._say(""),
            self._reveal: "",
            self._round: None,
        }

    def _while_writing(self, round_: Round, seconds: int) -> _Updates:
        """Neither text is shown before the other, or the first would be read longer."""
        return {
            card: self._part("waiting", letter, seconds, text is not None)
            for card, letter, text in zip(self._cards, "AB", round_.texts, strict=True)
        }

    def _sides(self, round_: Round) -> _Updates:
        shown = zip(self._cards, "AB", round_.sides, round_.texts, strict=True)
        return {
            card: self._part(
                "side",
                letter,
                blinded(self._words, round_.item, text or "", side.name),
                round_.vote and side.name,
            )
            for card, letter, side, text in shown
        }

    def _result(self, winner: str, first: Entrant, second: Entrant) -> str:
        side = {"a": first, "b": second}.get(winner)
        return self._words("play.wins", name=side.name) if side else self._words(f"choice.{winner}")

    def _refusal(self, error: Exception) -> _Updates:
        if isinstance(error, StoreError):
            return self._say(self._words("error.busy_unsaved"))
        return self._say(self._words(f"play.{error}", most=f"{LONGEST_TEXT:,}"))

    def _say(self, sentence: str) -> _Updates:
        return {self._message: self._part("message", sentence)}

    def _part(self, name: str, *arguments: object, **keywords: object) -> str:
        return inert(str(getattr(self._parts, name)(*arguments, **keywords)))


async def _ticks(work: "asyncio.Future[Any]") -> AsyncIterator[int]:
    """The seconds that have passed, until the work is done."""
    began = time.monotonic()
    while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
        yield round(time.monotonic() - began)


def _shortened(question: str, most: int = 60) -> str:
    line = " ".join(question.split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"
