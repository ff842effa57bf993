"""The sections that name a model, and how a run treats them."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from arena._config.section import TOP_KEYS, Section, misplaced
from arena._core.text import listed
from arena._prompts.judge_modes import JUDGE_MODES
from arena._prompts.markers import SCORE

#: A run sets these itself. In `params` they would replace the prompt or change the form of the reply.
_RESERVED_PARAMS = (
    *("model", "messages", "prompt", "input", "stream", "n", "logprobs", "top_logprobs"),
    *("num_retries", "max_retries", "fallbacks", "drop_params", "mock_response"),
)
#: All that the section of a critic or judge may hold, if it names a function.
_FUNCTION_KEYS = ("function", "family", "concurrency", "repeats", "only")


def checked_params(params: dict[str, Any]) -> dict[str, Any]:
    """Check the params of a section or of a prompt. Raises ValueError, with a sentence for the user."""
    for name in _RESERVED_PARAMS:
        if name in params:
            raise ValueError(f'a run sets "{name}" itself. Remove it from params')
    for name in TOP_KEYS:
        if name in params:  # it would go to the provider, and a database's address holds its password
            raise ValueError(misplaced(name).removesuffix("."))
    if not isinstance(params.get("base_model", ""), str):
        raise ValueError("base_model should be the name of a model")
    for name in ("max_tokens", "max_completion_tokens"):
        if name in params and (type(params[name]) is not int or params[name] < 1):
            raise ValueError(f"{name} should be a whole number, 1 or more")
    if "timeout" in params and (type(params["timeout"]) not in (int, float) or not params["timeout"] > 0):
        raise ValueError("timeout should be a number of seconds, above 0")
    stops = params.get("stop", [])
    if not isinstance(stops, str | list | tuple) or not all(isinstance(stop, str) for stop in stops):
        raise ValueError('stop should be a list of texts, such as ["###"]')
    return params


class PriceSection(Section):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(None, ge=0)


class CallingSection(Section):
    """How a model is reached and paced. Changing these keys makes no new version of a critic or judge."""

    #: The server's address, if it is not the provider's own.
    api_base: str | None = None
    #: The variable that holds the key, if it is not the provider's usual one, such as `OPENAI_API_KEY`.
    api_key_env: str | None = None
    #: Calls at once. For an embedded model it is the size of a batch, and 16 by default.
    concurrency: int = Field(8, ge=1)
    #: Requests a minute, spaced evenly. Sections with the same model, address and key share the lowest.
    rpm: float | None = Field(None, gt=0)
    #: Tokens a minute, shared as `rpm` is.
    tpm: float | None = Field(None, gt=0)
    #: Tries of one call, for transient errors.
    attempts: int = Field(8, ge=1)
    #: Seconds for one try.
    timeout: float = Field(300, gt=0)
    #: `{ input = X, output = Y }` in dollars per million tokens, and perhaps `cached_input`. The default is
    #: from litellm's table.
    price: PriceSection | None = None

    @field_validator("api_base")
    @classmethod
    def _check_address(cls, address: str | None) -> str | None:
        if address is not None and not address.startswith(("http://", "https://")):
            raise ValueError("it should start with http:// or https://")
        return address

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str | None) -> str | None:
        # Upper case only, so that a key pasted here is refused and never shows in a message.
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError(
                "it should be the upper-case name of an environment variable, such as MY_KEY, "
                "not the key itself. Put the key in the study's .env file"
            )
        return name


class ModelSection(CallingSection):
    #: A litellm name such as `openai/gpt-5.4`, or `local/NAME` for an embedded model. A section with a
    #: `function`, or with a metric that needs no model or has a default one, may leave it out.
    model: str = Field(min_length=1)
    #: The model that a deployment or a proxy serves under a name of its own, such as `gpt-5.4`.
    base_model: str | None = Field(None, min_length=1)
    #: Sent with each call, over the prompt's own: `temperature`, `max_tokens`, `seed` and so on.
    params: dict[str, Any] = Field(default_factory=dict, validate_default=True)

    @field_validator("params")
    @classmethod
    def _check_params(cls, params: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        base_model = info.data.get("base_model")
        return checked_params({**params, "base_model": base_model} if base_model else params)


def checked_function(address: str | None) -> str | None:
    if address is not None and not re.fullmatch(r".+\.py:\w+", address):
        raise ValueError('write function as "file.py:name", with a file in the study.')
    return address


class ModelOrFunction(ModelSection):
    model: str  # empty for a function
    #: `file.py:name`, a Python function that takes the place of `model`.
    function: str | None = None
    #: Its model family, for the self-preference probe. The default comes from `model`.
    family: str | None = None
    _given: Callable[..., object] | None = PrivateAttr(None)

    @property
    def given(self) -> Callable[..., object] | None:
        """The function, if it was given in Python and so has no file."""
        return self._given

    @classmethod
    def of_function(cls, function: Callable[..., object], keys: Mapping[str, Any]) -> Self:
        section = cls.model_validate({**keys, "function": "memory.py:given"})
        section._given = function
        return section

    @model_validator(mode="before")
    @classmethod
    def _allow_no_model(cls, table: Any) -> Any:
        if not isinstance(table, dict) or "function" not in table:
            return table
        if "model" in table:
            raise ValueError("give model or function, not both.")
        unused = sorted((table.keys() & cls.model_fields.keys()) - set(_FUNCTION_KEYS))
        if unused:
            keys = ", ".join(key for key in _FUNCTION_KEYS if key in cls.model_fields)
            raise ValueError(f"a function does not take {listed(unused)}. Its keys are: {keys}.")
        return {"model": "", "concurrency": 1, **table}  # few functions are safe on several threads

    @model_validator(mode="after")
    def _check_model_or_function(self) -> Self:
        if checked_function(self.function) is None and not self.model.strip():
            raise ValueError("model is empty. Name one, or give a function.")
        return self


class CriticSection(ModelOrFunction):
    #: A prompt's name or path. The default is `critique`, or `answer` in a study that compares answers.
    prompt: str | None = None


class AnswererSection(ModelSection):
    #: A prompt's name or path.
    prompt: str = "answer"


class ReviserSection(ModelSection):
    #: A prompt's name or path.
    prompt: str = "revise"


class PlanterSection(ModelOrFunction):
    #: A prompt's name or path. The default is `plant`, or `embedded_plant` for an embedded model.
    prompt: str | None = None


class MarkersSection(Section):
    """What a judge writes in place of [[A]], [[B]] and [[C]], or of [[N]]."""

    a: list[str] = Field(default_factory=list)
    b: list[str] = Field(default_factory=list)
    tie: list[str] = Field(default_factory=list)
    score: list[str] = Field(default_factory=list)

    @field_validator("*", mode="before")
    @classmethod
    def _as_list(cls, markers: Any) -> Any:
        return [markers] if isinstance(markers, str) else markers

    @model_validator(mode="after")
    def _check_texts(self) -> Self:
        texts = ["".join(text.split()).casefold() for text in (*self.a, *self.b, *self.tie, *self.score)]
        if not all(texts):
            raise ValueError("a marker is empty. Give its text.")
        if len(set(texts)) < len(texts):
            raise ValueError("two markers are the same but for case or spacing. Give each once.")
        if any(text.count(SCORE) != 1 for text in self.score):
            raise ValueError(
                f'a score\'s marker needs {SCORE} where the number stands, as in "Score: {SCORE}".'
            )
        return self


class JudgeSection(ModelOrFunction):
    #: Whether it names the better of two, gives its token probabilities for them, or scores each one.
    mode: Literal[*JUDGE_MODES] = "pairwise"  # type: ignore[valid-type]
    #: A prompt's name or path. The default has the mode's name.
    prompt: str | None = None
    #: Verdicts for each pair and order, or scores for each critique. Leave `seed` unset.
    repeats: int = Field(1, ge=1)
    #: Shows the item's `reference_answer`, where it has one.
    show_reference: bool = False
    #: What it writes in place of `[[A]]`: lists under `a`, `b` and `tie`, or under `score`. It is no part of
    #: the judge's version.
    markers: MarkersSection | None = None
    #: Judges only the pairs that people compared. It is no part of the judge's version.
    only: Literal["voted"] | None = None

    @model_validator(mode="after")
    def _check_markers(self) -> Self:
        if self.markers is None:
            return self
        given = {meaning for meaning, texts in self.markers.model_dump().items() if texts}
        if self.mode == "logprob":
            raise ValueError("a logprob judge replies with one letter, and takes no markers.")
        if self.mode == "likert" and given != {"score"}:
            raise ValueError(
                f'a likert judge has one kind of marker: markers = {{ score = "Score: {SCORE}" }}.'
            )
        if self.mode == "pairwise" and given - {"tie"} != {"a", "b"}:
            raise ValueError(
                'give markers for a and b, and maybe tie: markers = { a = "[[1]]", b = "[[2]]" }.'
            )
        return self


class RunSection(Section):
    #: Which pairs of critics are judged on an item: every pair, each critic against `baseline`, a random
    #: `pairs_per_item`, or that many where the ranking is least sure.
    pairing: Literal["all", "baseline", "sample", "adaptive"] = "all"
    #: The critic that every other one meets, with `pairing = "baseline"`.
    baseline: str | None = None
    #: How many pairs are judged on each item, where `pairing` takes only some.
    pairs_per_item: int | None = Field(None, ge=1)
    #: Critics that get no more work. What is stored about them stays.
    retired: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_pairing(self) -> Self:
        if self.pairing == "baseline" and self.baseline is None:
            raise ValueError('pairing = "baseline" needs the critic to compare with: add baseline = "NAME".')
        if self.pairing != "baseline" and self.baseline is not None:
            raise ValueError('baseline has no effect without pairing = "baseline". Add that, or remove it.')
        if self.pairing == "sample" and self.pairs_per_item is None:
            raise ValueError('pairing = "sample" needs a number of pairs: add pairs_per_item = N.')
        if self.pairing not in ("sample", "adaptive") and self.pairs_per_item is not None:
            raise ValueError('pairs_per_item needs pairing = "sample" or "adaptive". Add one, or remove it.')
        return self
