"""One request for a page: what it names in the study, and what every page is given."""

import html
import re
import time
from collections.abc import Collection
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from markupsafe import Markup

from arena._analysis.browse.search import matches_in
from arena._core.errors import did_you_mean
from arena._core.markup import Render, direction, to_html
from arena._core.records import CALIBRATED, HUMANS, PANEL, TRUTH
from arena._prompts.template import shown_answer
from arena._report.formats.pages import templates
from arena._web.results.links import Links
from arena._web.results.messages import Answer
from arena._web.results.query import NotFound, Query, address
from arena._web.results.snapshots import Snapshot

_POOLS = {
    CALIBRATED: "people, with the judges' help",
    HUMANS: "all people",
    PANEL: "all judges",
    TRUTH: "right about the answer",
}


def _moment(seconds: float) -> Markup:
    """The page's script turns it into the reader's own time."""
    when = datetime.fromtimestamp(seconds, UTC)
    return Markup(f'<time datetime="{when:%Y-%m-%dT%H:%M:%SZ}">{when:%Y-%m-%d %H:%M:%S} UTC</time>')


#: What the page that is being made was searched for. The report's macros show texts, and take no query.
_SEARCHED = ContextVar("searched", default="")
#: A formula or a tag, which is left alone, or else the text between them.
_HTML_PIECE = re.compile(r"<math.*?</math>|<[^>]*>|([^<]+)", re.DOTALL)


def _marked(text: str) -> Markup:
    done, parts = 0, []
    for start, end in matches_in(text, _SEARCHED.get()) if _SEARCHED.get() else ():
        parts += [text[done:start], Markup("<mark>%s</mark>") % text[start:end]]
        done = end
    return Markup().join([*parts, text[done:]])


def _user_text(text: str, render: Render) -> Markup:
    shown = to_html(text, render)
    if _SEARCHED.get():
        shown = _HTML_PIECE.sub(
            lambda piece: _marked(html.unescape(piece[1])) if piece[1] else piece[0], shown
        )
    return Markup(shown)


_JINJA = templates(Path(__file__).parent / "templates")
_JINJA.globals.update(address=address, now=time.time)
_JINJA.filters.update(
    moment=_moment, marked=_marked, user_text=_user_text, direction=direction, shown_answer=shown_answer
)


class Visit:
    """Raises `NotFound` if the query names a criterion, rater or critic that the study lacks."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self.snapshot, self.query, self.catalog = snapshot, query, snapshot.catalog
        _check("criterion", query.criterion, snapshot.questions)
        self.question = snapshot.questions[query.criterion or next(iter(snapshot.questions))]
        self.tables, self.index = self.question.tables, self.question.index
        for rater in (query.rater, query.other):
            if rater and rater not in _POOLS and not self.index.knows(rater):
                _check("rater", rater, self.question.raters)
        for critic in (query.critic, query.opponent, query.a, query.b):
            _check("critic", critic, self.catalog.critics)
        _check("reader", query.reader, snapshot.findings.readers)
        #: Whose reading of the critiques' points is shown.
        self.reader = query.reader or next(iter(snapshot.findings.readers), None)

    def links(self, rater: str | None = None) -> Links:
        return Links(self.query.criterion, rater)

    def described(self, rater: str) -> str:
        """With a few words on what it is, where its name does not say."""
        about = self.index.kinds.get(rater) or _POOLS.get(rater)
        return f"{rater} ({about})" if about else rater

    def page(self, template: str, **values: Any) -> Answer:
        config = self.snapshot.folder.config
        common = {
            "visit": self,
            "query": self.query,
            "study": self.snapshot.folder.path.resolve().name,
            "render": config.voting.render,
            "texts_are": config.compare,
        }
        return _html(200, template, common | values)


def problem(status: int, heading: str, sentence: str) -> Answer:
    return _html(status, "problem", {"heading": heading, "sentence": sentence})


def _html(status: int, template: str, values: dict[str, Any]) -> Answer:
    _SEARCHED.set(values["query"].find if "query" in values else "")
    return Answer(status, _JINJA.get_template(f"{template}.html").render(values).encode(errors="replace"))


def _check(noun: str, name: str | None, known: Collection[str]) -> None:
    if name and name not in known:
        hint = did_you_mean(name, filter(None, known))
        raise NotFound(f'The study has no {noun} "{name}". {hint}')
