"""The parameters that really go to one model: those asked for, fitted to what it takes."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from arena._models.call import CAPS, AnyRequest, EmbeddingRequest, Endpoint, Request, above_thinking
from arena._models.faults import Unsuitable, refused_param
from arena._models.served import catalog
from arena._models.served.client import load_litellm

#: OpenAI's reasoning models spend a few tokens before the first that shows, and refuse a cap that ends there.
_LEAST_REASONING_CAP = 16
_AZURE_LOGPROBS = 5
_LOGPROBS_LIMIT = re.compile(
    r"logprobs.{0,80}?(?:less than or equal to|greater than max allowed:|<=) ?(\d+)", re.IGNORECASE
)
_CAP_TOO_LOW = re.compile(r"max_tokens or model output limit was reached|max_output_tokens.*below minimum")
#: litellm's own options that change where a call goes, or copy it elsewhere.
_REROUTING = re.compile(
    r"custom_llm_provider|azure|deployment_id|model_list|use_litellm_proxy|\w*(callback|fallback)\w*"
)
_CACHE_OPTIONS = "prompt_cache_options"
_TEMPLATE_OPTIONS = "chat_template_kwargs"

#: With less room than this, a reply would only be cut off.
_LEAST_ROOM = 64

_MINUTE = re.compile(r"too large.*?\(TPM\): Limit (\d+), Requested (\d+)", re.IGNORECASE | re.DOTALL)
_CEILING = re.compile(
    r"supports at most (\d+) completion tokens|max_tokens: \d+ > (\d+)"
    r"|max_(?:completion_)?tokens`? must be less than or equal to `?(\d+)"
)
_CONTEXT = re.compile(r"maximum context length is (\d+)|context length is only (\d+)")
_PROMPT = re.compile(r"(\d+) (?:in (?:the|your) (?:messages|prompt)|input tokens|of text input)")
_CAP_ALONE = re.compile(r"max_(?:completion_)?tokens=\d+ cannot be greater than max_model_len\D*(\d+)")


class Params:
    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        #: The highest cap on a reply that the provider takes, once it has named one.
        self.ceiling: int | None = None
        self._endpoint = endpoint
        self._notify = notify
        self._provider, self._name = catalog.provider_of(endpoint)
        self._is_claude = catalog.is_claude(endpoint)
        self._entry = catalog.entry_of(endpoint)
        self._breakpoints = catalog.caches_at_breakpoints(endpoint)
        reasons = self._provider in ("openai", "azure") and catalog.thinking_tokens(endpoint)
        self._least_cap = _LEAST_REASONING_CAP if reasons else 1
        self._most_logprobs = _AZURE_LOGPROBS if self._provider == "azure" else None
        self._told_of_thinking = self._told_of_room = False
        self._refused: set[str] = set()
        self._checked: set[str] = set()

    def of(self, request: AnyRequest) -> dict[str, Any]:
        """As OpenAI names them. Raises `Unsuitable` if the model cannot do what is asked."""
        params = dict(request.params)
        for name in filter(_REROUTING.fullmatch, params):
            raise Unsuitable(
                f"{name} would send texts or a key somewhere that model and api_base do not show. "
                "Remove it from params."
            )
        if isinstance(request, EmbeddingRequest):
            return params
        if request.top_logprobs:
            self._ask_for_logprobs(params, request)
        if self._provider == "azure" and not self._entry and "reasoning_effort" in params:
            # litellm cannot tell what a deployment with a name of its own takes, so Azure is left to say.
            params.setdefault("allowed_openai_params", ["reasoning_effort"])
        if request.route == "chat" and self._provider not in catalog.OLLAMA:
            self._check(params)
        if self._is_claude:
            self._fit_claude(params)
        if self._breakpoints and request.route == "chat":
            # Otherwise each whole prompt is written to the cache, at a higher price, and never read.
            params.setdefault(_CACHE_OPTIONS, {"mode": "explicit"})
        if self._provider == "openrouter":  # or it drops the middle of a prompt that does not fit
            params["transforms"] = []
        if self.ceiling:
            params |= {name: min(params[name], self.ceiling) for name in CAPS.intersection(params)}
        if "max_tokens" in self._refused & params.keys():
            params.setdefault("max_completion_tokens", params["max_tokens"])
        if self._refused & {"logprobs", "top_logprobs"}:
            raise Unsuitable(self._why_no_logprobs(params))
        return {name: value for name, value in params.items() if name not in self._refused}

    def messages(self, request: Request) -> list[dict[str, Any]]:
        """Claude and OpenAI's later models cache a prompt's start only up to a mark. Others need none."""
        mark: dict[str, Any] = {}
        if self._is_claude:
            mark = {"cache_control": {"type": "ephemeral"}}
        elif self._breakpoints and _CACHE_OPTIONS not in self._refused:
            mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        if not (mark and request.shared):
            return [{"role": "user", "content": request.prompt}]
        start, rest = request.prompt[: request.shared], request.prompt[request.shared :]
        marked = {"type": "text", "text": start, **mark}
        return [{"role": "user", "content": [marked, {"type": "text", "text": rest}]}]

    def native(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters as the provider names them."""
        found = load_litellm().utils.get_optional_params(
            model=self._name.removeprefix("responses/"),
            custom_llm_provider=self._provider,
            drop_params=False,
            **params,
        )
        return dict(found)

    def learn(self, error: Exception, params: Mapping[str, Any]) -> bool:
        """Keep to a limit that the error states, or drop a parameter that it refuses. False if neither."""
        limit = _LOGPROBS_LIMIT.search(str(error))
        if limit and 0 < int(limit[1]) < params.get("top_logprobs", params.get("logprobs", 0)):
            self._most_logprobs = int(limit[1])
            return True
        tight = any(params[name] < _LEAST_REASONING_CAP for name in CAPS.intersection(params))
        if tight and "top_logprobs" in params and _CAP_TOO_LOW.search(str(error)):
            self._least_cap = _LEAST_REASONING_CAP
            return True
        name = refused_param(error, params)
        if getattr(error, "status_code", None) in (400, 422):
            # These are ours, and older servers refuse them in many wordings.
            own = {"prompt_cache": _CACHE_OPTIONS, _TEMPLATE_OPTIONS: _TEMPLATE_OPTIONS}
            name = next((own[word] for word in own if word in str(error) and own[word] in params), name)
        if name:
            self._refuse(name)
        return name is not None

    def room_for_reply(self, error: Exception, cap: int | None, *, again: bool) -> int | None:
        """A lower cap under which a request that was too large may be taken. None if its prompt is too long.

        Some providers count the cap against the context, or against the tokens that they allow in a minute.
        If it has been lowered before, it is at least halved: the cap may not be what the provider counts.
        """
        stated = _stated_room(str(error), cap) if cap else None
        if not (cap and stated):
            return None
        room, lasting = (cap // 2, False) if again and stated[0] > cap // 2 else stated
        if not _LEAST_ROOM <= room < cap:
            return None
        if lasting:
            self.ceiling = room
        if not self._told_of_room:
            self._told_of_room = True
            self._notify(
                f"{self._endpoint.label}: {self._endpoint.model} had no room for so long a reply, so "
                f"max_tokens is lowered where needed, first to {room:,}. No prompt is cut."
            )
        return room

    def _ask_for_logprobs(self, params: dict[str, Any], request: Request) -> None:
        """As many as the provider gives, from a model that does not think first."""
        count = min(request.top_logprobs, self._most_logprobs or request.top_logprobs)
        if request.route == "text":
            params["logprobs"] = count
            return
        params |= {"logprobs": True, "top_logprobs": count}
        params |= {name: max(params[name], self._least_cap) for name in CAPS.intersection(params)}
        thinks = self._entry.get("default_reasoning_effort") != "none"
        if thinks and self._entry.get("supports_none_reasoning_effort"):
            params.setdefault("reasoning_effort", "none")
        if self._provider == "hosted_vllm" and _TEMPLATE_OPTIONS not in params.get("extra_body", ()):
            params.setdefault(_TEMPLATE_OPTIONS, {"enable_thinking": False})

    def _why_no_logprobs(self, params: Mapping[str, Any]) -> str:
        lack = f"{self._endpoint.model} gives no token probabilities"
        thinks = params.get("reasoning_effort", "none") != "none"
        if thinks and self._entry.get("supports_none_reasoning_effort"):
            return f"{lack} while it thinks. Remove reasoning_effort from its params."
        if self._endpoint.label.startswith("scorers."):
            return f'{lack}. Name another model, or have it answer and use metric = "choice".'
        return f'{lack}. Name another model, or set mode = "pairwise".'

    def _check(self, params: Mapping[str, Any]) -> None:
        """Ask litellm which parameters it knows this model to refuse: its `drop_params` would not say."""
        for name in sorted(params.keys() - self._checked):
            self._checked.add(name)
            # Whether a model takes a parameter can depend on these, as with temperature.
            deciding = ("reasoning_effort", "allowed_openai_params", "base_model")
            others = {key: params[key] for key in deciding if key in params}
            if name in others or not self._accepts(others):
                others.pop("reasoning_effort", None)
            if not self._accepts({**others, name: params[name]}):
                self._refuse(name)

    def _accepts(self, params: Mapping[str, Any]) -> bool:
        try:
            self.native(params)
        except Exception as error:  # any other fault shows in the call itself
            return not isinstance(error, load_litellm().UnsupportedParamsError)
        return True

    def _fit_claude(self, params: dict[str, Any]) -> None:
        """Claude refuses some parameters only beside others, which litellm does not know."""
        thinking = params.get("thinking")
        asked_to_think = isinstance(thinking, Mapping) and thinking.get("type") != "disabled"
        if asked_to_think or params.get("reasoning_effort") not in (None, "none"):
            for name in sorted(params.keys() & {"temperature", "top_k", "top_p"}):
                self._refuse(name, " while it thinks")
        budget = catalog.thinking_budget(self._endpoint, params)
        for name in CAPS.intersection(params):
            if params[name] <= budget and not self._told_of_thinking:
                self._told_of_thinking = True
                self._notify(
                    f"{self._endpoint.label}: {self._endpoint.model} needs {name} above its thinking budget, "
                    f"so that budget of {budget:,} is added."
                )
            params[name] = above_thinking(params[name], budget)
        if {"temperature", "top_p"} <= params.keys() - self._refused:
            self._refuse("top_p", " beside temperature")
        # A stop of white space is refused too. Critiques and answers are cut at it afterwards.
        stops = [stop for stop in stop_texts(params) if stop.strip()]
        params.pop("stop", None)
        if stops:
            params["stop"] = stops

    def _refuse(self, name: str, when: str = "") -> None:
        if name not in self._refused and "logprobs" not in name:
            outcome = "is sent as max_completion_tokens" if name == "max_tokens" else "is not sent"
            label, model = self._endpoint.label, self._endpoint.model
            self._notify(f"{label}: {model} refuses {name}{when}, so it {outcome}.")
        self._refused.add(name)


def stop_texts(params: Mapping[str, Any]) -> list[str]:
    stops = params.get("stop") or []
    return [stops] if isinstance(stops, str) else list(stops)


def _stated_room(message: str, cap: int) -> tuple[int, bool] | None:
    """The tokens left for a reply, and whether that holds for the model's other prompts too."""
    minute = _MINUTE.search(message)
    if minute:
        limit, requested = int(minute[1]), int(minute[2])
        left = limit - (requested - cap)
        # Half the limit, so that most later prompts fit at the first try.
        return (limit // 2, True) if limit // 2 < min(left, cap) else (left, False)
    ceiling = _number(_CEILING, message)
    if ceiling:
        return ceiling, True
    whole = _number(_CAP_ALONE, message)
    if whole:
        return whole // 2, True
    context, prompt = _number(_CONTEXT, message), _number(_PROMPT, message)
    if not (context and prompt):
        return None
    # vLLM stops counting at the first token that does not fit, so the prompt may be much longer.
    uncounted = "at least" in message or context - prompt == cap - 1
    return min(context - prompt, cap // 2) if uncounted else context - prompt, False


def _number(pattern: re.Pattern[str], message: str) -> int | None:
    found = pattern.search(message)
    return int(next(filter(None, found.groups()))) if found else None
