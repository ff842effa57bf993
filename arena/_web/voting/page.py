"""The voting page. Gradio lays it out, and the scripts in `static/` fill it with one screen at a time.

The layout is the same for everyone, so it holds nothing of the study but the instructions.
"""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape

from arena._config.study import Config
from arena._core import markup
from arena._voting.action import CHOICES, SKIP_REASONS
from arena._voting.screens import asked_criteria
from arena._voting.words import Words
from arena._web.voting.actions import LONGEST_COMMENT

_FILES = Path(__file__).parent / "static"
#: They share one scope, and the last one starts the page.
_SCRIPTS = ("words.js", "memory.js", "task.js", "place.js", "ending.js", "keys.js", "voting.js")
_TASKS = "pairwise likert label"


def mount_page(app: FastAPI, config: Config, words: Words, study_key: str, root_path: str) -> None:
    entries = {key: entry for key, entry in words.entries.items() if not key.startswith("play.")}
    known = f"const WORDS = {json.dumps(entries)}, DIRECTION = {json.dumps(words.direction)};"
    script = "\n".join([known, *map(_read, _SCRIPTS)])
    layout = _layout(config, words, study_key)
    gr.mount_gradio_app(app, layout, "/", root_path=root_path or None, **page_settings(script))


def page_settings(script: str, more_css: str = "") -> dict[str, Any]:
    """For `mount_gradio_app`: the site's look, with all of Gradio's extras off."""
    return {
        "theme": gr.themes.Base(
            primary_hue="indigo",
            neutral_hue="slate",
            font=["system-ui", "sans-serif"],
            font_mono=["ui-monospace", "monospace"],
        ),
        "css": _read("voting.css") + more_css,
        "js": f"(() => {{\n{script}}})();",
        "head": f'<meta name="color-scheme" content="light dark"><style>{markup.CSS}</style>',
        "footer_links": [],
        "show_error": False,
        "max_file_size": 1,
        "enable_monitoring": False,
        "run_history": False,
        "ssr_mode": False,
        "mcp_server": False,
        "pwa": False,
    }


def inert(html: str) -> str:
    """Gradio reads HTML as a template, in which these characters would start code."""
    return re.sub(r"[$`{\\]", lambda sign: f"&#{ord(sign[0])};", html)


def _read(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")


def _with_keys(text: str) -> Markup:
    return Markup(re.sub(r"\[(\w+)\]", r"<kbd>\1</kbd>", str(escape(text))))


def _layout(config: Config, words: Words, study_key: str) -> gr.Blocks:
    known = {
        "words": words,
        "voting": config.voting,
        "study_key": study_key,
        "choices": CHOICES,
        "skip_reasons": SKIP_REASONS,
        "criteria": asked_criteria(config),
        "longest_comment": LONGEST_COMMENT,
        "direction": markup.direction,
    }
    environment = Environment(loader=FileSystemLoader(_FILES), autoescape=True)
    environment.filters["keys"] = _with_keys
    parts = environment.get_template("parts.html").make_module(known)

    def fixed(html: str) -> None:
        gr.HTML(html_template=inert(html), js_on_load=None, apply_default_css=False)

    def part(name: str) -> None:
        fixed(str(getattr(parts, name)()))

    def text(name: str, file: str | None = None) -> None:
        source = words.markdown(file or name)
        html, direction = markup.document_html(source), markup.direction(source)
        fixed(f'<div id="{name}" class="document {name}" dir="{direction}">{html}</div>')

    def shown_on(screens: str) -> list[str]:
        return ["part", *(f"on-{screen}" for screen in screens.split())]

    def buttons(task: str, row: str) -> None:
        with gr.Row(elem_id=row, elem_classes=shown_on(task)):
            for choice in CHOICES[task]:
                variant: Any = "secondary" if choice in ("tie", "both_bad") else "primary"
                gr.Button(words(f"choice.{choice}"), elem_id=f"vote-{choice}", variant=variant, min_width=0)

    quiet_button = partial(gr.Button, elem_classes="quiet", scale=0, min_width=0)
    page = gr.Blocks(title=words.question, analytics_enabled=False, fill_width=True)
    with page, gr.Column(elem_id="arena"):
        with gr.Column(elem_id="top"):
            with gr.Row(elem_id="heading"):
                part("header")
                with gr.Row(elem_id="tools"):
                    quiet_button(words("page.undo"), elem_id="undo")
                    quiet_button(words("page.skip"), elem_id="skip")
                    quiet_button(words("page.instructions"), elem_id="help")
            part("place")
        with gr.Column(elem_id="welcome", elem_classes=shown_on("welcome")):
            with gr.Column(elem_id="guide"):
                text("instructions", "label_instructions" if config.voting.task == "label" else None)
                part("rules")
            text("consent")
            with gr.Row():
                gr.Button(words("page.start"), elem_id="start", variant="primary", scale=0)
                quiet_button(words("page.decline"), elem_id="decline")
        with gr.Column(elem_id="task", elem_classes=shown_on(_TASKS)):
            with gr.Column(elem_id="scale", elem_classes=shown_on("likert")):
                text("rubric")
            with gr.Column(elem_id="work"):
                part("item")
                part("texts")
                gr.Textbox(label=words("page.comment"), elem_id="comment", max_lines=5)
        with gr.Column(elem_id="bar", elem_classes=shown_on(_TASKS)):
            part("asked")
            buttons("pairwise", "votes")
            buttons("label", "labels")
            with gr.Row(elem_classes=shown_on("likert")):
                gr.Button(words("page.submit"), elem_id="submit", variant="primary")
        with gr.Column(elem_id="ending", elem_classes=shown_on("finished exhausted declined erased")):
            part("ending")
        quiet_button(words("page.check_again"), elem_id="again")
        part("footer")
    return page
