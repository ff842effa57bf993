"""A model with its prompt and parameters, split into what it is and how it is reached."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena._config.models import ModelSection, checked_params
from arena._core.errors import ArenaError
from arena._models.backends import backend_for
from arena._models.call import (
    CAPS,
    LOCAL,
    Ask,
    CallError,
    Endpoint,
    Price,
    Reply,
    Request,
    UnfitPrompt,
    capped,
    reply_cap,
    unusable,
)
from arena._models.secrets import is_connection_param, without_secrets
from arena._prompts.markers import YES_OR_NO
from arena._prompts.replies import Schema, read_alone, read_marker, read_object
from arena._prompts.template import inside_tags, load_prompt
from arena._prompts.thinking import without_thinking

if TYPE_CHECKING:
    from arena._scorers.catalog import ScorerResources

#: An embedded model takes its requests in batches, and gains from seeing a whole item's at once.
_LOCAL_CONCURRENCY = 16

_NEW_ENDING = "What follows replaces the ending that was asked for above."
_FOLLOW_UP = """{prompt}

You have replied to this already:

<your_reply>
{reply}
</your_reply>

That reply did not end in the form that is needed. Give its conclusion again, and nothing else. \
Reply with {form}"""


@dataclass(frozen=True)
class StudyContext:
    """What a participant needs to know of the study that it is in. The defaults are for no study."""

    #: Where its prompts, its functions and the folders of embedded models are.
    path: Path | None = None
    answers_compete: bool = False
    criteria: Mapping[str, str] = field(default_factory=dict)
    #: The prompts with which its stored results were made.
    stored_prompts: Collection[str] = ()

    @cached_property
    def resources(self) -> "ScorerResources":
        from arena._scorers.catalog import ScorerResources  # the metrics load NumPy

        return ScorerResources()

    def place(self, label: str) -> str:
        """Where a message sends the user to mend a setting."""
        return f"arena.toml, {label}" if self.path else label


class PromptedModel:
    def __init__(self, section: ModelSection, prompt: str, label: str, study: StudyContext) -> None:
        self.prompt = load_prompt(study.path, prompt, study.stored_prompts)
        try:
            params = checked_params({**self.prompt.params, **section.params})
        except ValueError as error:  # the section's own were checked with the section
            raise ArenaError(f"{self.prompt.path}: {error}.") from None
        if "max_completion_tokens" in section.params and "max_tokens" not in section.params:
            params.pop("max_tokens", None)
        self.params = request_params(params)
        # Only the section may say where a call goes: prompts get shared, and the API key goes with the call.
        self.endpoint = endpoint(section, label, study)
        self._backend = backend_for(self.endpoint.model)
        self.embedded = self._backend.in_process
        #: A change in these makes a new version.
        self.settings = {
            **identity(section.model, params),
            "prompt": self.prompt.source,
            **self._backend.identity(self.endpoint),
        }
        # A section's cap is sent as it is. A prompt's cap is for the reply alone, and thinking comes on top.
        self._cap_is_final = not CAPS.isdisjoint(section.params)

    def must_show(self, *variables: str, advice: str = "Add it to the prompt.") -> None:
        """Raise unless the prompt uses one of these."""
        if self.prompt.variables.isdisjoint(variables):
            raise ArenaError(
                f"{self.prompt.path} never shows {{{{ {variables[0]} }}}}, which {self.endpoint.label} "
                f"must see. {advice}"
            )

    def call(self, variables: Mapping[str, Any], top_logprobs: int = 0) -> tuple[Endpoint, Request]:
        try:
            text = self.prompt.render(variables)
        except ArenaError as error:
            raise UnfitPrompt(str(error)) from None
        request = Request(text, self.prompt.route, self.params, top_logprobs)
        cap = None if self._cap_is_final or top_logprobs else reply_cap(request)
        return self.endpoint, capped(request, cap + self._thinking) if cap and self._thinking else request

    def call_with_ending(
        self, variables: Mapping[str, Any], name: str, ending: str, top_logprobs: int = 0
    ) -> Request:
        """Asks for another ending than usual. The prompt places it as `name`, or else it comes last."""
        _, request = self.call({**variables, name: ending}, top_logprobs)
        if not ending or name in self.prompt.variables:
            return request
        return replace(request, prompt=f"{request.prompt.rstrip()}\n\n{_NEW_ENDING} {ending}")

    def shown(self, variables: Mapping[str, Any]) -> list[str]:
        """The texts that the prompt takes in, and that a reply may therefore quote."""
        return [str(variables[name]) for name in self.prompt.variables if name in variables]

    async def reply(self, request: Request, ask: Ask) -> Reply:
        """Without the model's thinking."""
        reply = await ask(self.endpoint, request)
        return replace(reply, text=without_thinking(reply.text))

    async def whole_reply(self, request: Request, ask: Ask) -> str:
        """Raises `CallError` for a reply that was refused, is empty or was cut off."""
        reply = await self.reply(request, ask)
        raise_if_unusable(reply)
        return f"{self.params.get('prefill', '')}{reply.text}"

    async def written(self, variables: Mapping[str, Any], ask: Ask) -> Reply:
        """A reply that is kept as a text. Not every server honours `stop`, so it is ended there."""
        reply = await self.reply(self.call(variables)[1], ask)
        stops = self.params.get("stop") or []
        for stop in [stops] if isinstance(stops, str) else stops:
            if stop and stop in reply.text and reply.finish_reason != "content_filter":
                reply = replace(reply, text=reply.text.partition(stop)[0], finish_reason="stop")
        return replace(reply, text=reply.text.strip())

    async def follow_up(self, request: Request, reply: str, form: str, ask: Ask) -> Reply:
        """Show the model a reply that could not be read, and ask for the answer alone, as `form` says.

        If this call fails its text is empty, and the first reply stays unreadable.
        """
        quoted = inside_tags(reply.strip(), ["your_reply"])
        prompt = _FOLLOW_UP.format(prompt=request.prompt.rstrip(), reply=quoted, form=form)
        with suppress(CallError):
            second = await self.reply(replace(request, prompt=prompt), ask)
            if request.top_logprobs:
                return second
            raise_if_unusable(second)
            return replace(second, text=f"{self.params.get('prefill', '')}{second.text}")
        return Reply("", "stop", {})

    async def yes_or_no(self, variables: Mapping[str, Any], text: str, ask: Ask) -> tuple[bool, str]:
        """The model's answer about `text`, and its reply."""
        _, request = self.call(variables)
        reply = await self.whole_reply(request, ask)
        says = read_marker(reply, YES_OR_NO, self.shown(variables))
        # The one word will do, unless the text is that word too, and so may only have been repeated.
        word, echo = (YES_OR_NO.value_of(each.strip(" \n*."), bare=True) for each in (reply, text))
        says = says or (word if word != echo else None)
        if says is None:
            second = await self.follow_up(request, reply, f"{YES_OR_NO.form}.", ask)
            says = read_marker(second.text, YES_OR_NO) if echo else read_alone(second.text, YES_OR_NO)
        if says is None:
            raise CallError(f"The reply does not settle on {YES_OR_NO.form}.", "unreadable")
        return says == "yes", reply

    async def findings(
        self, variables: Mapping[str, Any], schema: type[Schema], ask: Ask
    ) -> tuple[Schema, str]:
        """The JSON object in the model's reply, and the reply."""
        _, request = self.call(variables)
        reply = await self.whole_reply(request, ask)
        found = read_object(reply, schema, request.prompt)
        if found is None:
            second = await self.follow_up(request, reply, "the JSON object alone.", ask)
            found = read_object(second.text, schema, request.prompt)
        if found is None:
            keys = " and ".join(f'"{key}"' for key in schema.model_fields)
            raise CallError(
                f"The reply does not hold one JSON object of its own that lists {keys}.", "unreadable"
            )
        return found, reply

    @cached_property
    def _thinking(self) -> int:
        return self._backend.thinking_tokens(self.endpoint)


def raise_if_unusable(reply: Reply) -> None:
    failure = unusable(reply)
    if failure:
        raise CallError(failure["error"], failure["status"])


def endpoint(section: ModelSection, label: str, study: StudyContext) -> Endpoint:
    """`label` is the section's place in arena.toml, such as "judges.strong"."""
    connection = {name: value for name, value in section.params.items() if is_connection_param(name)}
    if section.api_base:
        connection["api_base"] = section.api_base
    model, concurrency = section.model, section.concurrency
    if model.startswith(LOCAL):
        path = (study.path or Path.cwd()) / model.removeprefix(LOCAL)
        if path.is_dir():
            model = f"{LOCAL}{path}"
    if backend_for(model).in_process and "concurrency" not in section.model_fields_set:
        concurrency = _LOCAL_CONCURRENCY
    return Endpoint(
        label,
        model,
        concurrency=concurrency,
        rpm=section.rpm,
        tpm=section.tpm,
        attempts=section.attempts,
        timeout=connection.pop("timeout", section.timeout),
        price=Price(**section.price.model_dump()) if section.price else None,
        api_key_env=section.api_key_env,
        connection=connection,
        base_model=section.params.get("base_model"),
        service_tier=section.params.get("service_tier"),
    )


def request_params(params: Mapping[str, Any]) -> dict[str, Any]:
    """The part of `params` that goes in a `Request`."""
    return {name: value for name, value in params.items() if not is_connection_param(name)}


def identity(model: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that identify a model. They hold no secret, and do not depend on where it is served."""
    return {"model": model, "params": _canonical(without_secrets(request_params(params)))}


def _canonical(value: Any) -> Any:
    """`temperature = 0` and `temperature = 0.0` are one judge. TOML's dates become text."""
    if isinstance(value, Mapping):
        return {name: _canonical(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(inner) for inner in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float | None) else str(value)
