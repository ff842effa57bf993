"""The arena.toml that a new study starts with."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment

from arena._core.errors import UsageError, did_you_mean
from arena._core.records import POOLS
from arena._models.suggested import LARGE, SMALL

if TYPE_CHECKING:
    from arena._participants.respondent import Respondent

Sections = Mapping[str, Mapping[str, object]]

TEMPLATES = ("critiques", "answers", "shepherd")

_SHEPHERD_CRITICS: Sections = {
    "shepherd-style": {
        "note": "Shepherd's weights are not public. Make this folder with `arena train ... -o STUDY/critic`.",
        "model": "local/critic",
        "prompt": "shepherd",
    },
    "alpaca": {
        "note": "Serve Alpaca-7B at this address. If another model stands in for it, rename the section.",
        "model": "hosted_vllm/alpaca-7b",
        "api_base": "http://127.0.0.1:8001/v1",
        "prompt": "alpaca",
    },
    "selfee": {
        "note": "Serve SelFee-7B at this address. If another model stands in for it, rename the section.",
        "model": "hosted_vllm/selfee-7b",
        "api_base": "http://127.0.0.1:8002/v1",
        "prompt": "selfee",
    },
    "chatgpt": {
        "note": "The paper's gpt-3.5-turbo is retired, so a small model of today stands in for it.",
        "model": SMALL,
    },
}
_SHEPHERD_JUDGES: Sections = {LARGE.rpartition("/")[2]: {"model": LARGE}}


def starter_config(
    template: str, critics: Sections, judges: Sections, scorers: Sections | None = None
) -> str:
    """Critics join the template's own. Judges take the place of its judge."""
    if template not in TEMPLATES:
        raise UsageError(f'There is no template "{template}". {did_you_mean(template, TEMPLATES)}')
    if template == "shepherd":
        critics, judges = {**_SHEPHERD_CRITICS, **critics}, judges or _SHEPHERD_JUDGES
    jinja = Environment(trim_blocks=True, keep_trailing_newline=True)
    jinja.filters.update(key=_toml_key, toml=_toml_value)
    source = Path(__file__).with_name("arena.toml.jinja").read_text(encoding="utf-8")
    jinja.globals.update(small=SMALL, large=LARGE)
    return jinja.from_string(source).render(
        template=template, critics=critics, judges=judges, scorers=scorers or {}
    )


def sections_for(
    kind: "type[Respondent]", models: Iterable[str], template: str = "critiques"
) -> dict[str, dict[str, object]]:
    """A section for each `MODEL` or `NAME=MODEL`. The default name is the last part of the model's."""
    sections: dict[str, dict[str, object]] = {}
    for given in models:
        name, _, model = given.rpartition("=")
        stem = name = name or model.rstrip("/").rpartition("/")[2]
        if not model.strip() or not name.strip():
            raise UsageError(f'"{given}" names no model. Give one such as {SMALL}.')
        number = 1
        while name in sections or name in POOLS:
            number += 1
            name = f"{stem}-{number}"
        found, keys = kind.with_defaults(model, {}, answers_compete=template == "answers")
        sections[name] = {"model": found, **keys}
    return sections


def _toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml_value(name)


def _toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_toml_key(key)} = {_toml_value(part)}' for key, part in value.items())} }}"
    return json.dumps(value, ensure_ascii=False)  # text, numbers, flags and lists are written alike
