"""What all sections of arena.toml have in common."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

#: The keys that stand above every section. TOML puts one that is typed lower down into the section above it.
TOP_KEYS = ("database", "compare", "truth", "pairing", "baseline", "pairs_per_item", "retired")
#: What people most often mean for a model's `params`.
_PARAMS = (
    *("temperature", "top_p", "top_k", "min_p", "max_tokens", "max_completion_tokens", "seed", "stop"),
    *("reasoning_effort", "thinking", "think", "verbosity", "response_format", "service_tier", "logit_bias"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty", "num_ctx", "api_version"),
    *("extra_body", "extra_headers"),
)


class Section(BaseModel):
    """A table of arena.toml. A validator raises ValueError with a sentence for the user."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(_why_unknown(key, cls.model_fields))
        return table


def misplaced(key: str) -> str:
    return f'"{key}" is a setting of the whole study. Move it to the top of the file, above every section.'


def dotted_name(name: str, table: Any) -> str | None:
    """The whole name, if TOML has split a section's name at a dot, as it does with [critics.gpt-5.4]."""
    for key, inner in table.items() if isinstance(table, Mapping) else ():
        if isinstance(inner, Mapping) and key not in ("params", "embedder"):
            whole = f"{name}.{key}"
            found = whole if inner.keys() & {"model", "function", "metric"} else dotted_name(whole, inner)
            if found:
                return found
    return None


def _why_unknown(key: str, known: Collection[str]) -> str:
    if key in TOP_KEYS:
        return misplaced(key)
    if key in _PARAMS and "params" in known:
        return f'"{key}" goes to the model, so it belongs in params. Write params = {{ {key} = ... }}.'
    # Swapped letters come first: "modle" is "model", though "mode" scores higher.
    nearest = [each for each in known if sorted(each) == sorted(key.lower())]
    nearest += difflib.get_close_matches(key.lower(), known, n=1)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return f'unknown key "{key}".{hint} The keys here are: {", ".join(known)}.'
