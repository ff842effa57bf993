"""arena.toml as a whole."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from arena._config.models import (
    AnswererSection,
    CriticSection,
    JudgeSection,
    PlanterSection,
    ReviserSection,
    RunSection,
)
from arena._config.scorers import READERS, ScorerSection
from arena._config.section import TOP_KEYS, dotted_name, misplaced
from arena._config.voting import VotingSection
from arena._core.errors import ArenaError, did_you_mean
from arena._core.records import NO_CRITIQUE, POOLS
from arena._prompts.criteria import OVERALL_LABEL

_CREDENTIALS = re.compile(r"\bpostgres(ql)?://|://[^/\s:@]+:[^/\s@]+@|\bsk-[\w-]{16,}")


class Config(RunSection):
    """The keys of `RunSection`, such as `pairing`, go at the top of the file."""

    #: What the contestants write: critiques of the items' answers, or answers to their questions.
    compare: Literal["critiques", "answers"] = "critiques"
    #: A PostgreSQL address, in place of `study.db`. The variable `ARENA_DATABASE` overrides it.
    database: str | None = None
    #: The scorer that says whether an answer, or a revision, is right.
    truth: str | None = None
    #: A section: the questions that are asked besides the overall one, as `name = "Which critique ...?"`.
    criteria: dict[str, str] = Field(default_factory=dict)
    #: A section: the model that answers items which came with a question alone.
    answerer: AnswererSection | None = None
    #: A section: the model that rewrites each answer after each critique, and after none.
    reviser: ReviserSection | None = None
    #: A section: the model or function that gives each right answer a twin with one planted error.
    planter: PlanterSection | None = None
    #: A section for each critic.
    critics: dict[str, CriticSection] = Field(default_factory=dict)
    #: A section for each judge.
    judges: dict[str, JudgeSection] = Field(default_factory=dict)
    #: A section for each scorer or reader.
    scorers: dict[str, ScorerSection] = Field(default_factory=dict)
    #: A section: the rules of the voting site.
    voting: VotingSection = Field(default_factory=lambda: VotingSection.model_validate({}))

    def code_files(self) -> dict[str, list[str]]:
        """Each file of Python code that a run may execute, and the sections that name it."""
        files: dict[str, list[str]] = {}
        for key, value in self:
            named = {f"{key}.{name}": each for name, each in value.items()} if isinstance(value, dict) else {}
            for label, section in (named or {key: value}).items():
                function = getattr(section, "function", None)
                if function and getattr(section, "given", None) is None:
                    files.setdefault(function.rpartition(":")[0], []).append(label)
        return files

    @model_validator(mode="before")
    @classmethod
    def _check_layout(cls, table: Any) -> Any:
        """Mistakes that TOML reads as something else."""
        tables = {key: value for key, value in table.items() if isinstance(value, dict)}
        for kind in ("critics", "judges", "scorers"):
            for name, section in tables.get(kind, {}).items():
                whole = dotted_name(name, section)
                if whole:
                    raise ValueError(f'a name with a dot needs quotes. Write [{kind}."{whole}"].')
        names = {*tables.get("critics", ()), *tables.get("scorers", ())}
        for name, value in tables.get("criteria", {}).items():
            _refuse_setting(name, value, names)
        return table

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in (*self.judges, *self.scorers):
            if name in POOLS:
                raise ValueError(f'"{name}" is the name of a pool of raters in reports. Choose another name.')
            if name in self.judges and name in self.scorers:
                raise ValueError(f'"{name}" names both a judge and a scorer. Rename one of them.')
        if any(not name.strip() for name in (*self.critics, *self.judges, *self.scorers)):
            raise ValueError("a critic, judge or scorer has an empty name. Give it one.")
        return self

    @field_validator("criteria")
    @classmethod
    def _check_criteria(cls, criteria: dict[str, str]) -> dict[str, str]:
        # A judge's reply is matched to a name whatever its case, spaces and hyphens.
        taken = {OVERALL_LABEL: OVERALL_LABEL}
        for name, question in criteria.items():
            if not re.fullmatch(r"\w(?:[\w -]*\w)?", name):
                raise ValueError(
                    f'"{name}" cannot name a criterion. Use letters, digits, spaces and hyphens.'
                )
            if not question.strip():
                raise ValueError(f'"{name}" has no question. Write {name} = "Which critique ...?".')
            spelling = re.sub(r"[ _-]+", " ", name).casefold()
            if spelling in taken:
                raise ValueError(
                    f'a judge could not tell "{name}" from "{taken[spelling]}". Choose another name.'
                )
            taken[spelling] = name
        return criteria

    @model_validator(mode="after")
    def _check_truth_and_revisions(self) -> Self:
        needing = [f"[{name}]" for name in ("reviser", "planter") if getattr(self, name)]
        needing += [str(scorer.metric) for scorer in self.scorers.values() if scorer.metric in READERS]
        if self.compare == "answers" and needing:
            raise ValueError(
                f'{needing[0]} needs critiques, and compare = "answers" has none. Remove one of them.'
            )
        if self.reviser and NO_CRITIQUE in self.critics:
            raise ValueError(f'"{NO_CRITIQUE}" is the name of the reviser\'s control. Rename that critic.')
        if self.truth is None:
            return self
        needed = f'truth must name a yes-or-no scorer of answers, and "{self.truth}" is not one'
        if self.truth not in self.scorers:
            hint = did_you_mean(self.truth, self.scorers) if self.scorers else "Add it."
            raise ValueError(f"{needed}: there is no [scorers.{self.truth}]. {hint}")
        fault = self.scorers[self.truth].why_not_truth()
        if fault:
            raise ValueError(f"{needed}: {fault}.")
        return self


def _refuse_setting(name: str, value: object, sections: set[str]) -> None:
    """A line typed below [criteria] becomes a question, and so goes to every judge and voter."""
    where = f"{name} stands under [criteria], as a question"
    is_word = not isinstance(value, str) or value in sections or re.fullmatch(r"[!-~]*(?<!\?)", value)
    # "truth" is a likely name for a criterion too, and may have one word for its question.
    if name in TOP_KEYS and is_word and not (name == "truth" and str(value).istitle()):
        raise ValueError(f"{where}. {misplaced(name)}")
    if _CREDENTIALS.search(str(value)):
        raise ValueError(f"{where}, but it holds a password or a key. Move it out of that section.")
    if is_word and not str(value).istitle():
        if name in VotingSection.model_fields:
            raise ValueError(f"{where}. Move it to [voting].")
        if name in JudgeSection.model_fields or re.search(r"api_?key|password", name, re.IGNORECASE):
            raise ValueError(f"{where}. Move it to its model's section.")


def load_config(path: Path) -> Config:
    try:
        return parse_config(path, path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_config(path: Path, text: str) -> Config:
    try:
        return Config.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise ArenaError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise ArenaError(explain(path, error)) from None


def explain(path: Path | str, error: ValidationError) -> str:
    # The faulty value is left out: it may be a key or a password in the wrong place.
    fault = error.errors()[0]
    where = ".".join(str(part) for part in fault["loc"])
    what = {
        "missing": "this key is required",
        "model_type": "this should be a section, with keys of its own",
        "dict_type": "this should be a table of keys and values",
    }.get(fault["type"], fault["msg"].removeprefix("Value error, ").replace("Input should", "it should"))
    return f"{path}{f', {where}' if where else ''}: {what}{'' if what.endswith(('.', '?')) else '.'}"
