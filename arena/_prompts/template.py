"""A prompt is one Jinja file.

Besides its text, it may set how it is sent:

    {% set route = "text" %}
    {% set params = {"stop": ["### Revision"], "max_tokens": 256} %}
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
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

#: The hashes of prompts that a release shipped, and that have changed since. A study with no copy of its
#: own goes on with the text that it has stored, or its judges would be new ones, and be paid for again.
_RELEASED = {
    "pairwise": ["f348e24738395e2c"],
    "pairwise_answers": ["c689f5cd903caf68"],
    "likert": ["9bda3a6c9323e85f"],
    "likert_answers": ["1620ad5d719185ca"],
    "finds_error": ["1ac1a843ad0b1500"],
    "statement_f1": ["ca8eab3235e2bcfe"],
}

_CLOSING_TAG = re.compile(r"</(?:([\w.:-]+)|\{\{ *(\w+) *\}\})>")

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
    #: The tags that it puts around texts: each is a name, or else the variable that holds the name.
    _tags: Sequence[tuple[str, str]]

    def render(self, variables: Mapping[str, Any]) -> str:
        """Values are never trimmed or read as Jinja. Only the prompt's own tags in them are escaped."""
        tags = [name or str(variables.get(variable, variable)) for name, variable in self._tags]
        try:
            used = self.variables & variables.keys()
            return self._template.render({name: inside_tags(variables[name], tags) for name in used})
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


def inside_tags(value: Any, tags: Sequence[str]) -> Any:
    """The value with "&lt;" for the "<" of each of these tags, so that it cannot close or open one."""
    if isinstance(value, list | tuple):
        return type(value)(inside_tags(each, tags) for each in value)
    if isinstance(value, dict):
        return {key: inside_tags(each, tags) for key, each in value.items()}
    if not (tags and isinstance(value, str) and "<" in value):
        return value
    return re.sub(
        rf"(?i)<(?=\s*+/?\s*+(?:{'|'.join(map(re.escape, tags))})(?:\s[^<>]{{0,200}}+)?/?>)", "&lt;", value
    )


def load_prompt(study: Path | None, name: str, stored: Iterable[str] = ()) -> Prompt:
    """The study's `prompts/NAME.md`, a file at that path in the study, or else the shipped prompt.

    With no study, a path is taken from the current folder. `stored` are the prompts that the study has used.
    """
    path = _find(study, name)
    try:
        source = path.read_text(encoding="utf-8-sig")
        if path.parent == shipped("prompts"):
            source = next((text for text in stored if _hash(text) in _RELEASED.get(name, ())), source)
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
    variables = frozenset(meta.find_undeclared_variables(tree))
    return Prompt(path, source, route, params, variables, template, _CLOSING_TAG.findall(source))


def item_variables(item: Mapping[str, Any]) -> dict[str, Any]:
    """What a prompt may use of a row of `items`: its columns, and the keys of its metadata."""
    metadata = json.loads(item.get("metadata") or "{}")
    columns = {name: item[name] for name in ("cluster_id", "error_step") if item.get(name) is not None}
    if item.get("planted_from"):  # where an error was planted is for no critic or judge to see
        columns.pop("error_step", None)
    known = item.get("answer_correct")
    columns["answer_correct"] = None if known is None else bool(known)
    if item.get("steps"):
        columns["steps"] = json.loads(item["steps"])
    texts = {name: item.get(name) or "" for name in ITEM_VARIABLES}
    return {**metadata, **columns, **texts, "answer": shown_answer(item)}


def shown_answer(item: Mapping[str, Any]) -> str:
    """The answer of a row of `items` as critics, judges and voters see it. Steps are numbered from 1."""
    steps = json.loads(item.get("steps") or "[]")
    # A step that brings its own right number does not get it twice.
    numbered = [f"Step {n}: {step.removeprefix(f'Step {n}: ')}" for n, step in enumerate(steps, 1)]
    return "\n\n".join(numbered) or item.get("answer") or ""


def steps_of(answer: str) -> list[str]:
    """The inverse of `shown_answer`. It is empty for a text that is not numbered in that way."""
    steps: list[str] = []
    rest = answer.strip()
    while rest.startswith(label := f"Step {len(steps) + 1}:"):
        step, following, rest = rest.removeprefix(label).partition(f"\nStep {len(steps) + 2}:")
        steps.append(step.strip())
        rest = following.lstrip() + rest
    return steps


def _hash(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:16]


def _find(study: Path | None, name: str) -> Path:
    folders = [*([study / "prompts"] if study else []), shipped("prompts")]
    candidates = [folder / f"{name}.md" for folder in folders]
    if study:
        candidates[1:1] = [study / name, study / "prompts" / name]
    else:
        candidates.append(Path(name).absolute())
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
