"""One call to a model, guesses at its tokens, and the `Backend` interface that makes it."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, ClassVar, Literal

from arena._core.records import Status

LOCAL = "local/"
#: The files of a LoRA adapter's folder, as peft names them.
ADAPTER_FILE, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
#: The key of `params` that asks an embedded entailment model whether the prompt supports its value.
HYPOTHESIS = "hypothesis"


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens."""

    input: float
    output: float
    #: For a prompt's tokens that are read from the provider's cache, or written to it. None is as `input`.
    cached_input: float | None = None
    cache_write: float | None = None

    def of(self, prompt_tokens: float, completion_tokens: float, cached: int = 0, written: int = 0) -> float:
        """`prompt_tokens` includes `cached` and `written`."""
        total = prompt_tokens * self.input + completion_tokens * self.output
        if self.cached_input is not None:
            total += cached * (self.cached_input - self.input)
        if self.cache_write is not None:
            total += written * (self.cache_write - self.input)
        return total / 1e6

    def halved(self) -> "Price":
        """The price in a batch, at every provider that has batches."""
        prices: list[Any] = [None if amount is None else amount / 2 for amount in astuple(self)]
        return Price(*prices)


@dataclass(frozen=True, eq=False)
class Endpoint:
    """A model, and how to reach it. Only `model` and `base_model` affect a result."""

    label: str  # its section of arena.toml, such as "judges.strong"
    model: str  # a litellm name; or "local/", then a hub name or an absolute path
    concurrency: int = 8
    rpm: float | None = None
    tpm: float | None = None
    attempts: int = 8
    timeout: float = 300
    price: Price | None = None
    api_key_env: str | None = None
    #: These two are copies of its params: the model that a deployment serves, and "flex" or "priority".
    base_model: str | None = None
    service_tier: str | None = None
    #: Addresses, headers and keys, as litellm names them. They are never stored or printed.
    connection: Mapping[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Request:
    prompt: str
    #: "chat" sends the prompt as one user message. "text" asks the model to continue it.
    route: Literal["chat", "text"] = "chat"
    #: As OpenAI names them: max_tokens, temperature, top_p, stop, seed and so on.
    params: Mapping[str, Any] = field(default_factory=dict)
    #: How many of the likeliest tokens to return for each position of the reply.
    top_logprobs: int = 0
    #: How many of the prompt's first characters other calls share, and a provider may cache.
    shared: int = 0


@dataclass(frozen=True)
class EmbeddingRequest:
    texts: Sequence[str]
    params: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    text: str  # "" if none came
    finish_reason: str  # "stop", "length" or "content_filter"
    sent: Mapping[str, Any]  # the settings that really went to the model, never a key
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cost: float | None = None  # dollars; None if the price is unknown
    #: For each position of the reply, the likeliest tokens' text and log-probability, best first.
    top_logprobs: tuple[tuple[tuple[str, float], ...], ...] = ()
    #: For an `EmbeddingRequest`, one vector per text.
    vectors: Sequence[Sequence[float]] = ()
    #: Whether the text is the model's own refusal. Its finish reason is then "content_filter".
    declined: bool = False


AnyRequest = Request | EmbeddingRequest
Call = tuple[Endpoint, AnyRequest]

#: Makes one call, with rate limits, retries and the budget. It raises `CallError` if no reply came.
Ask = Callable[[Endpoint, AnyRequest], Awaitable[Reply]]


class Backend:
    """A way to call models. A run makes one instance of each that it uses. The static methods need none."""

    #: Whether its models use this machine's processor. Their calls skip rate limits, retries and the budget.
    in_process: ClassVar[bool]
    #: The most tokens whose probabilities a request may ask for.
    max_logprobs: ClassVar[int]

    def __init__(self, notify: Callable[[str], None]) -> None:
        """`notify` gets notices for the user."""

    @staticmethod
    def price(endpoint: Endpoint) -> Price | None:
        """None if it is unknown."""
        return Price(0, 0)

    @staticmethod
    def thinking_tokens(endpoint: Endpoint) -> int:
        """The tokens to allow for a reasoning model's thinking, on top of its reply. 0 for other models."""
        return 0

    @staticmethod
    def thinking_budget(endpoint: Endpoint, params: Mapping[str, Any]) -> int:
        """The tokens that these params set aside for thinking, where the reply's cap must exceed them."""
        return 0

    @staticmethod
    def longest_reply(endpoint: Endpoint) -> int:
        """The most tokens that a call with no cap may write."""
        return 0

    @staticmethod
    def cache_minimum(endpoint: Endpoint) -> int | None:
        """The shortest start of a prompt, in tokens, that costs less when sent again. None if none does."""
        return None

    @staticmethod
    def warnings(endpoint: Endpoint) -> list[str]:
        """What the user should know before the model is called."""
        return []

    @staticmethod
    def check(endpoint: Endpoint) -> None:
        """Raise an `ArenaError` for a mistake that shows without a call, such as a missing key."""

    @staticmethod
    def identity(endpoint: Endpoint) -> dict[str, str]:
        """What decides the replies besides the model's name. It becomes part of the stored settings."""
        return {}

    def counted_cap(self, endpoint: Endpoint, cap: int) -> int | None:
        """The tokens that a reply's cap takes from a minute's limit. None if only those written count."""
        return None

    @abstractmethod
    async def send(self, endpoint: Endpoint, request: AnyRequest) -> Reply:
        """Make one attempt. Raises `TransientError`, `CallError` or `StopError`."""

    def release(self, model: str) -> None:
        """Free what is held for a model that the run no longer needs."""

    def stop(self) -> None:
        """Fail the requests that have not started, with `StopError`."""

    async def close(self) -> None:
        """Called once, when the run ends."""


class CallError(Exception):
    """One request got no reply. Other requests to the same model may still succeed."""

    def __init__(self, message: str, status: Status = "error") -> None:
        super().__init__(message)
        self.status = status


class UnfitPrompt(CallError):
    """A prompt cannot be filled in for one item. Other items may have what this one lacks."""


def unusable(reply: Reply) -> Mapping[str, Any] | None:
    """The failure, if a reply was stopped by a filter, hit its token cap or has no text."""
    if reply.declined:
        return {"status": "refused", "error": f"The model refused: {reply.text}"}
    if reply.finish_reason == "content_filter":
        return {"status": "refused", "error": "A content filter stopped the reply."}
    if reply.finish_reason == "length":
        remedy = "Raise max_tokens in its params: a reasoning model needs thousands."
        return {"status": "cut_off", "error": f"The reply hit its token cap, or began to loop. {remedy}"}
    if not reply.text.strip():
        return {"status": "empty", "error": "The reply had no text."}
    return None


_BYTES_PER_TOKEN = 4
_CHAT_OVERHEAD = 8

#: The length of a reply from a model that has yet to give one.
USUAL_REPLY = 200
#: Few replies are longer, whatever their cap.
LONG_REPLY = 4096

#: The names of the parameter that limits a reply's tokens.
CAPS = frozenset({"max_tokens", "max_completion_tokens"})


def prompt_tokens(request: AnyRequest) -> int:
    """A guess: each model has a tokenizer of its own."""
    texts = request.texts if isinstance(request, EmbeddingRequest) else [request.prompt]
    size = sum(len(text.encode(errors="replace")) for text in texts)
    return size // _BYTES_PER_TOKEN + _CHAT_OVERHEAD


def reply_cap(request: AnyRequest) -> int | None:
    if isinstance(request, EmbeddingRequest):
        return 0
    cap = request.params.get("max_completion_tokens", request.params.get("max_tokens"))
    return cap if isinstance(cap, int) else None


def capped(request: Request, cap: int) -> Request:
    names = CAPS.intersection(request.params) or {"max_tokens"}
    return replace(request, params={**request.params, **dict.fromkeys(names, cap)})


def above_thinking(cap: int, budget: int) -> int:
    """A cap that a thinking budget would fill is taken to be for the reply alone."""
    return cap if cap > budget else cap + budget


def placeholder_text(length: float | None) -> str:
    """Text of about this many characters, or a usual reply's, as a placeholder for text not yet written."""
    return "Some text. " * max(1, round((length or USUAL_REPLY * _BYTES_PER_TOKEN) / 11))
