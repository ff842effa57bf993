"""A prompt is one Jinja file.

Besides its text, it may set how it is sent:

    {% set route = "text" %}
    {% set params = {"stop": ["### Revision"], "max_tokens": 256} %}
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, UndefinedError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from arena._core.assets import shipped
from arena._core.errors import ArenaError, did_you_mean

#: Every item has these variables. One that it lacks is empty, so `{% if context %}` works.
ITEM_VARIABLES = (
    "item_id",
    "question",
    "answer",
    "category",
    "context",
    "reference_answer",
    "reference_critique",
    "answer_model",
)

# Sandboxed, because studies are passed around and a prompt must not be able to run code.
_JINJA = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: "" if value is None else value,
)


@dataclass(frozen=True)
class Prompt:
    path: Path
    source: str
    route: Literal["chat", "text"]
    #: Defaults for the call. A section's `params` in arena.toml override them.
    params: Mapping[str, Any]
    variables: frozenset[str]
    _template: Template

    def render(self, variables: Mapping[str, Any]) -> str:
        """Values go in as they are: they are never escaped, trimmed or read as Jinja."""
        try:
            return self._template.render(variables)
        except UndefinedError as error:
            missing = sorted(name for name in self.variables - variables.keys() if repr(name) in str(error))
            if not missing:
                raise ArenaError(f"{self.path}: {error}.") from None
            item = f'item "{variables["item_id"]}"' if "item_id" in variables else "the item"
            raise ArenaError(
                f'{self.path} uses "{missing[0]}", which {item} does not have. '
                f"{did_you_mean(missing[0], variables)}"
            ) from None
        except Exception as error:  # an expression in a template can raise anything
            raise ArenaError(f"{self.path} could not be filled in: {error}.") from None


def load_prompt(study: Path | None, name: str) -> Prompt:
    """The study's `prompts/NAME.md`, a file at that path in the study, or else the shipped prompt."""
    path = _find(study, name)
    try:
        source = path.read_text(encoding="utf-8-sig")
        tree = _JINJA.parse(source)
        template = _JINJA.from_string(tree)
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except TemplateSyntaxError as error:
        raise ArenaError(f"{path}, line {error.lineno}: {error.message}. Fix the Jinja there.") from None
    if not source.strip():
        raise ArenaError(f"{path} is empty. Write the prompt in it.")
    route, params = _setting(path, tree, "route", "chat"), _setting(path, tree, "params", {})
    if route not in ("chat", "text"):
        raise ArenaError(f'{path}: route is "{route}". Use "chat" or "text".')
    if not isinstance(params, dict):
        raise ArenaError(f'{path}: params must be a table, such as {{"max_tokens": 256}}.')
    return Prompt(path, source, route, params, frozenset(meta.find_undeclared_variables(tree)), template)


def item_variables(item: Mapping[str, Any]) -> dict[str, Any]:
    """What a prompt may use of a row of `items`: its columns, and the keys of its metadata."""
    metadata = json.loads(item.get("metadata") or "{}")
    columns = {name: item[name] for name in ("cluster_id", "error_step") if item.get(name) is not None}
    if item.get("steps"):
        columns["steps"] = json.loads(item["steps"])
    texts = {name: item.get(name) or "" for name in ITEM_VARIABLES}
    return {**metadata, **columns, **texts, "answer": shown_answer(item)}


def shown_answer(item: Mapping[str, Any]) -> str:
    """The answer of a row of `items` as critics, judges and voters see it. Steps are numbered from 1."""
    steps = json.loads(item.get("steps") or "[]")
    numbered = [f"Step {number}: {step}" for number, step in enumerate(steps, 1)]
    return "\n\n".join(numbered) or item.get("answer") or ""


def _find(study: Path | None, name: str) -> Path:
    folders = [*([study / "prompts"] if study else []), shipped("prompts")]
    candidates = [folder / f"{name}.md" for folder in folders]
    if study:
        candidates[1:1] = [study / name, study / "prompts" / name]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    known = {path.stem for folder in folders for path in folder.glob("*.md")}
    raise ArenaError(f'There is no prompt "{name}" in {folders[0]}. {did_you_mean(name, known)}')


def _setting(path: Path, tree: nodes.Template, name: str, default: Any) -> Any:
    for node in tree.body:
        if isinstance(node, nodes.Assign) and getattr(node.target, "name", None) == name:
            try:
                return node.node.as_const()  # type: ignore[attr-defined]
            except nodes.Impossible:
                raise ArenaError(f"{path}, line {node.lineno}: {name} cannot use variables.") from None
    return default
