"""Critics and judges that are added from Python."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from arena._config.editing import with_section
from arena._config.models import ModelOrFunction
from arena._config.study import Config, explain, parse_config
from arena._core.errors import ArenaError, UsageError
from arena._core.records import fingerprint
from arena._core.whole_files import write_whole
from arena._folder import CONFIG_FILE, StudyFolder
from arena._participants.critic import Critic
from arena._participants.judge import Judge
from arena._participants.respondent import ModelOrCallable, Respondent
from arena._prompts.template import load_prompt

SectionKind = Literal["critics", "judges"]
#: The sections of functions that have no file, by kind and name.
Functions = dict[tuple[str, str], ModelOrFunction]

_KINDS: Mapping[str, type[Respondent]] = {"critics": Critic, "judges": Judge}


def model_names(role: str, given: Any) -> list[str]:
    """The `critic` or `judge` of `Study.create`."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    names: list[Any] = list(given) if is_list else [given]
    for name in names:
        if not isinstance(name, str):
            raise UsageError(
                f'{role} takes models\' names, such as "NAME=MODEL", and not a {type(name).__name__}. '
                f"For a function, or for a section's other keys, use study.add_{role}(NAME, ...)."
            )
    return names


def add(
    folder: StudyFolder,
    functions: Functions,
    kind: SectionKind,
    name: object,
    model: object,
    keys: dict[str, Any],
) -> None:
    """A model's section is written to arena.toml. That of a function with no file goes in `functions`."""
    method = f"add_{kind.removesuffix('s')}"
    if not isinstance(name, str):
        raise UsageError(f"{method} takes a name first, and not a {type(name).__name__}.")
    if isinstance(model, _KINDS[kind]):
        model, keys = _of_object(folder, model, keys)
    model, keys = _KINDS[kind].with_defaults(model, keys, answers_compete=folder.config.compare == "answers")
    label = f'{method}("{name}")'
    section = _KINDS[kind].section(model, keys, label)
    if not callable(model):
        _write(folder, kind, name, keys if model is None else {"model": model, **keys})
        functions.pop((kind, name), None)
        return
    if name in getattr(folder.config, kind):
        raise UsageError(f"{CONFIG_FILE} has [{kind}.{name}] already. Remove it, or choose another name.")
    try:
        with_functions(folder.config, {**functions, (kind, name): section})
    except ValidationError as error:
        raise UsageError(explain(label, error)) from None
    functions[kind, name] = section


def with_functions(config: Config, functions: Functions) -> Config:
    """The settings with these sections too."""
    fields = {key: getattr(config, key) for key in config.model_fields_set}
    for (kind, name), section in functions.items():
        fields[kind] = {**fields.get(kind, {}), name: section}
    return Config.model_validate(fields)


def _of_object(
    folder: StudyFolder, given: Respondent, keys: Mapping[str, Any]
) -> tuple[ModelOrCallable, dict[str, Any]]:
    """Its settings. A prompt that it names is copied in, unless the study has that text by that name."""
    model, own = given.given
    if given.model and "prompt" in own and "prompt" not in keys:
        prompt = given.model.prompt
        try:
            same = load_prompt(folder.path, own["prompt"]).source == prompt.source
            same &= not Path(own["prompt"]).is_absolute()
        except ArenaError:
            same = False
        if not same:
            own = {**own, "prompt": f"{prompt.path.stem}-{fingerprint({'prompt': prompt.source})}"}
            (folder.path / "prompts").mkdir(exist_ok=True)
            write_whole(folder.path / "prompts" / f"{own['prompt']}.md", prompt.source)
    return model, {**own, **keys}


def _write(folder: StudyFolder, kind: SectionKind, name: str, keys: Mapping[str, Any]) -> None:
    path = folder.path / CONFIG_FILE
    try:
        text = with_section(path.read_text(encoding="utf-8-sig"), kind, name, keys)
    except (TypeError, ValueError) as error:
        raise UsageError(f'A value for "{name}" cannot be written to {CONFIG_FILE}: {error}.') from None
    parse_config(path, text)
    write_whole(path, text)
