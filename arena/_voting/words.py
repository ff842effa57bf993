"""All that a voter reads, from the study's `prompts/` or from a shipped translation.

A file or an entry that the researcher has changed always wins over a translation.
"""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena._config.study import Config
from arena._core.assets import shipped
from arena._core.errors import ArenaError, did_you_mean
from arena._core.markup import direction
from arena._prompts.template import load_prompt

_FILE = "voting_words.toml"
_TRANSLATIONS = "voting_translations"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")

#: By "section.key". Only the page's scripts choose among plural forms.
_Entries = dict[str, str | dict[str, str]]


class Words:
    """The section of what the study compares, `critiques` or `answers`, is also called `texts`."""

    def __init__(self, study: Path, config: Config) -> None:
        self._study, self._config = study, config
        english = _read(shipped("prompts") / _FILE)
        own = _read(study / "prompts" / _FILE, english) if (study / "prompts" / _FILE).is_file() else {}
        self._translation = _translation(config.voting.language)
        translated = _read(self._translation / _FILE, english) if self._translation else {}
        entries = english | translated | {key: text for key, text in own.items() if text != english[key]}
        self.entries = {key: text for key, text in entries.items() if not key.startswith("critiques.")} | {
            key.replace(config.compare, "texts", 1): text
            for key, text in entries.items()
            if key.startswith(f"{config.compare}.")
        }
        self.language = self("page.language")
        plain = (_PLACEHOLDER.sub("", text) for text in entries.values() if isinstance(text, str))
        self.direction = direction(" ".join(plain))

    def __call__(self, key: str, **values: object) -> str:
        entry = self.entries[key]
        text = entry if isinstance(entry, str) else entry["other"]
        return _PLACEHOLDER.sub(lambda name: str(values[name[1]]), text)

    @property
    def question(self) -> str:
        """What each task asks."""
        voting = self._config.voting
        if voting.question:
            return voting.question
        if voting.task != "label":
            return self(f"texts.{voting.task}")
        keys = {"critique": "texts.label", "answer": "answers.label", "finds_error": "texts.finds_error"}
        return self(keys[voting.label])

    def markdown(self, name: str) -> str:
        """One of the longer texts, such as "consent"."""
        config, name = self._config, f"voting_{name}"
        prompt = load_prompt(self._study, name)
        if self._translation and prompt.source == load_prompt(None, name).source:
            prompt = load_prompt(self._translation, f"{name}.md")
        settings = {"compare": config.compare, "task": config.voting.task, "label": config.voting.label}
        return prompt.render(settings | {"question": self.question})


def _translation(language: str) -> Path | None:
    folders = {folder.name: folder for folder in (shipped("prompts") / _TRANSLATIONS).iterdir()}
    if language != "en" and language not in folders:
        raise ArenaError(
            f'[voting] language is "{language}", and the pages come in: {", ".join(["en", *folders])}. '
            f"For another, remove that key, and translate {_FILE} and voting_*.md in the study's prompts/."
        )
    return folders.get(language)


def _read(path: Path, english: _Entries | None = None) -> _Entries:
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ArenaError(f"{path} is not valid TOML: {error}.") from None
    entries: dict[str, Any] = {}
    for name, section in sections.items():
        is_section = isinstance(section, dict)
        entries |= {f"{name}.{key}": text for key, text in section.items()} if is_section else {name: section}
    for key, entry in entries.items() if english else ():
        _check(path, key, entry, english or {})
    return entries


def _check(path: Path, key: str, entry: object, english: Mapping[str, Any]) -> None:
    if key not in english:
        raise ArenaError(f'{path}: the pages have no words called "{key}". {did_you_mean(key, english)}')
    known = set(_PLACEHOLDER.findall(str(english[key])))
    is_plural = isinstance(entry, dict) and "count" in known
    forms = entry if isinstance(entry, dict) and is_plural else {"other": entry}
    if "other" not in forms or forms.keys() - _PLURAL_FORMS:
        raise ArenaError(
            f'{path}: {key} needs the form "other", and may have {", ".join(_PLURAL_FORMS[:-1])}.'
        )
    for text in forms.values():
        if not isinstance(text, str) or not text.strip():
            raise ArenaError(f"{path}: {key} must be a text in quotes. Write one, or delete the line.")
        for name in set(_PLACEHOLDER.findall(text)) - known:
            allowed = ", ".join(f"{{{each}}}" for each in sorted(known)) or "nothing in braces"
            raise ArenaError(
                f"{path}: {key} has {{{name}}}, which the page cannot fill in. It takes {allowed}."
            )
