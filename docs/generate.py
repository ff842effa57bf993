"""Writes the reference for commands, settings and Python from the code: `python -m docs.generate`.

A flag is described by its help, a setting by the `#:` comment above it, and a function by its docstring.
"""

import argparse
import inspect
import json
import re
import textwrap
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

import arena
from arena._analysis.table_list import TABLE_SPECS
from arena._cli.main import COMMANDS, build_parser
from arena._config import models, scorers, voting
from arena._config.study import Config

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by docs/generate.py. Change the code, and run `make docs`. -->"

#: Each heading, its section, and the section whose keys it also takes.
SECTIONS = [
    ("The top of the file", Config, None),
    ("Every model", models.ModelSection, None),
    ("[critics.NAME]", models.CriticSection, models.ModelSection),
    ("[judges.NAME]", models.JudgeSection, models.ModelSection),
    ("[scorers.NAME]", scorers.ScorerSection, models.ModelSection),
    ("[answerer]", models.AnswererSection, models.ModelSection),
    ("[reviser]", models.ReviserSection, models.ModelSection),
    ("[planter]", models.PlanterSection, models.ModelSection),
    ("[voting]", voting.VotingSection, None),
]
#: These classes have further methods, which only a run calls.
METHODS = {"Critic": ["critique"], "Judge": ["compare", "rank", "reward"], "Scorer": ["score"]}


def table(header, rows):
    def line(cells):
        return f"| {' | '.join(' '.join(plain(cell).split()) for cell in cells)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def plain(text):
    """Outside code, Markdown would take these signs for tags, emphasis or the end of a cell."""
    pieces = re.split(r"(`[^`]*`)", text)
    signs = str.maketrans({"<": "&lt;", "|": "&#124;", "*": r"\*"})
    return "".join(piece if piece.startswith("`") else piece.translate(signs) for piece in pieces)


def commands():
    yield "# Commands"
    yield (
        "Every command takes `--study DIR`, by default the current folder, and `--help`. `arena --version` "
        "prints "
        "the version. The exit code is 0 for success, 1 for failed or incomplete work or bad data, and 2 "
        "for bad usage."
    )
    for name in COMMANDS:
        yield from command(f"arena {name}", subcommands(build_parser(name))[name])


def subcommands(parser):
    nested = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return {name: each for action in nested for name, each in action.choices.items()}


def command(title, parser):
    yield f"## {title}"
    yield plain(parser.description or "")
    rows = []
    for action in parser._actions:
        shown = action.help != argparse.SUPPRESS and not isinstance(action, argparse._SubParsersAction)
        if shown and action.dest not in ("help", "study"):
            value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
            value += "..." * (action.nargs in ("*", "+"))
            meaning = (action.help or "") % vars(action)
            if action.choices and not action.metavar:
                value, meaning = "NAME", f"{meaning}. One of: {', '.join(f'`{c}`' for c in action.choices)}"
            spelled = ", ".join(f"`{flag} {value}`".replace(" `", "`") for flag in action.option_strings)
            meaning = re.sub(r"(?<![\w`-])--[a-z][\w-]+", r"`\g<0>`", meaning.removeprefix(". "))
            rows.append((spelled or f"`{value}`", meaning[:1].upper() + meaning[1:]))
    if rows:
        yield table(("Argument", "Meaning"), rows)
    for name, nested in subcommands(parser).items():
        yield from command(f"{title} {name}", nested)


def settings():
    yield "# Settings"
    yield (
        "Every key of `arena.toml`. An empty file is valid, and an unknown key is an error. The keys of the "
        "whole "
        'study go above every section. A name with a dot needs quotes: `[critics."gpt-5.4"]`.'
    )
    for title, section, shared in SECTIONS:
        yield f"## {title}"
        if shared:
            yield "It also takes the keys of [every model](#every-model)."
        rows = [
            (f"`{name}`", default(field), description(section, name) + choices(field.annotation))
            for name, field in section.model_fields.items()
            if not shared or name not in shared.model_fields
        ]
        yield table(("Key", "Default", "Meaning"), rows)


def default(field):
    if field.is_required():
        return "Required"
    value = field.get_default(call_default_factory=True)
    return "" if isinstance(value, BaseModel) or value in (None, "", [], {}) else f"`{json.dumps(value)}`"


def choices(annotation):
    for kind in (annotation, *get_args(annotation)):
        if get_origin(kind) is Literal:
            return f" Choices: {', '.join(f'`{json.dumps(choice)}`' for choice in get_args(kind))}."
    return ""


def description(section, name):
    for owner in section.__mro__[: section.__mro__.index(BaseModel)]:
        found = re.search(rf"((?:    #: .*\n)+)    {name}:", inspect.getsource(owner))
        if found:
            return found[1].replace("    #: ", "").strip()
    raise ValueError(f"{section.__name__}.{name} needs a `#:` comment above it that says what it does.")


def python():
    yield "# Python"
    yield (
        "Only these names of the package `arena` are public, with `__version__`. An option is named as its "
        "[flag](commands.md) is. For a first script, see [the guide](../guides/python.md)."
    )
    for name in sorted(arena.__all__, key=lambda name: (name == "ArenaError", name.lower())):
        thing = getattr(arena, name)
        yield f"## {name}"
        if not inspect.isclass(thing) or name in METHODS:
            yield signature(f"arena.{name}", thing)
        yield from docstring(thing)
        if inspect.isclass(thing):
            yield from members(name, thing)


def members(title, owner):
    own = [name for name in vars(owner) if not name.startswith("_") and name not in TABLE_SPECS]
    names = METHODS.get(title, own + [name for name in ("scores",) if title == "Study"])
    properties = [name for name in names if not callable(getattr(owner, name))]
    if properties:
        yield table(
            ("Attribute", "Holds"), [(f"`{n}`", inspect.getdoc(getattr(owner, n)) or "") for n in properties]
        )
    if title == "Report":
        yield "Each [table](tables.md) is an attribute too, and a DataFrame that is computed on first use."
    for name in (name for name in names if name not in properties):
        yield f"### {title}.{name}"
        yield signature(name, getattr(owner, name))
        yield from docstring(getattr(owner, name))
        if inspect.iscoroutinefunction(getattr(owner, f"a{name}", None)):
            yield f"`a{name}` is its `async` form."


def signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature(
        [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    )
    lines = textwrap.wrap(f"{name}{bare}", 100, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(["```text", *lines, "```"])


def docstring(thing):
    text, _, arguments = (inspect.getdoc(thing) or "").partition("\nArgs:\n")
    arguments, _, rest = arguments.partition("\n\n")
    yield plain(text.strip())
    rows = re.findall(r"(?m)^    (\w+): (.*(?:\n     .*)*)", arguments)
    if rows:
        yield table(("Argument", "Meaning"), [(f"`{name}`", meaning) for name, meaning in rows])
    yield plain(rest.strip())


def pages():
    """The text of each page, by its path."""
    return {
        REFERENCE / f"{page.__name__}.md": "\n\n".join([NOTICE, *filter(None, page())]) + "\n"
        for page in (commands, settings, python)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
