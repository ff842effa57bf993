"""Token counts before a call is made. They are guesses: each model has a tokenizer of its own."""

from dataclasses import replace

from arena._models.call import AnyRequest, EmbeddingRequest, Request

_BYTES_PER_TOKEN = 4
_CHAT_OVERHEAD = 8

#: The length of a reply from a model that has yet to give one.
USUAL_REPLY = 200
#: Few replies are longer, whatever their cap.
LONG_REPLY = 4096

#: The names of the parameter that limits a reply's tokens.
CAPS = frozenset({"max_tokens", "max_completion_tokens"})


def prompt_tokens(request: AnyRequest) -> int:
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
