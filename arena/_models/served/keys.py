"""Where a provider's key is, and whether a model has what it needs to sign in."""

import importlib.util
import os

from arena._core.errors import ArenaError
from arena._models.call import Endpoint
from arena._models.served.catalog import OLLAMA, PLAIN_PREFIXES, provider_of
from arena._models.served.client import load_litellm

#: The variables in which litellm looks. It is asked about other providers, which is slower.
_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "text-completion-openai": ("OPENAI_API_KEY",),
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "groq": ("GROQ_API_KEY",),
    "openrouter": ("OR_API_KEY", "OPENROUTER_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
    "ollama_chat": ("OLLAMA_API_KEY",),
}
_TOKENS = {"anthropic": "anthropic_auth_token", "azure": "azure_ad_token"}
_KEYLESS = ("hosted_vllm", *OLLAMA)


def key_of(endpoint: Endpoint) -> str:
    """The key, or "" if it has none."""
    if endpoint.api_key_env:
        return _variable(endpoint.api_key_env)
    found = [_variable(name) for name in _VARIABLES.get(provider_of(endpoint)[0], ())]
    return str(endpoint.connection.get("api_key") or next(filter(None, found), ""))


def token_of(endpoint: Endpoint) -> str:
    """The bearer token that Anthropic and Azure take in place of a key, or ""."""
    name = _TOKENS.get(provider_of(endpoint)[0])
    return str(endpoint.connection.get(name) or _variable(name.upper())) if name else ""


def variables_sent(endpoint: Endpoint) -> list[str]:
    """The environment variables whose values sign in this model's calls."""
    if endpoint.api_key_env:
        return [endpoint.api_key_env]
    if endpoint.connection.get("api_key"):
        return []
    provider = provider_of(endpoint)[0]
    names = [*_VARIABLES.get(provider, [f"{provider.upper()}_API_KEY"]), _TOKENS.get(provider, "").upper()]
    if provider not in (*_VARIABLES, *PLAIN_PREFIXES):
        litellm = load_litellm()
        key = litellm.get_llm_provider(endpoint.model, api_base=endpoint.connection.get("api_base"))[2]
        names += [name for name, value in os.environ.items() if key and value == key]
        if not key and provider in (*litellm.openai_compatible_providers, "custom_openai"):
            names.append("OPENAI_API_KEY")  # litellm falls back on it
    return [name for name in names if _variable(name)][:1]


def azure_token(endpoint: Endpoint) -> str:
    """From Azure AD, as litellm gets it for other calls."""
    load_litellm()
    from litellm.llms.azure.common_utils import get_azure_ad_token
    from litellm.types.router import GenericLiteLLMParams

    return get_azure_ad_token(GenericLiteLLMParams(**endpoint.connection)) or ""


def check(endpoint: Endpoint) -> None:
    """Raise if a key or a package is missing."""
    provider, _ = provider_of(endpoint)
    if provider.startswith("vertex_ai"):
        _require(endpoint, "Vertex AI", "google.auth", "litellm[google]")
    if key_of(endpoint) or (not endpoint.api_key_env and token_of(endpoint)):
        return
    if provider == "azure" and not endpoint.api_key_env and _variable("AZURE_CLIENT_ID"):
        _require(endpoint, "Signing in with Azure AD", "azure.identity", "azure-identity")
        return
    name = endpoint.api_key_env or _missing_variable(endpoint, provider)
    if name:
        raise ArenaError(
            f"{endpoint.label}: {name} is not set. Set it in the environment or the study's .env."
        )


def _missing_variable(endpoint: Endpoint, provider: str) -> str | None:
    # These may hold the credentials in another form.
    signs_in = any(name.endswith(("headers", "secret", "token")) for name in endpoint.connection)
    if provider in _KEYLESS or provider.startswith("vertex_ai") or signs_in:
        return None
    if provider in _VARIABLES:
        return _VARIABLES[provider][-1]
    litellm = load_litellm()
    if litellm.get_llm_provider(endpoint.model, api_base=endpoint.connection.get("api_base"))[2]:
        return None
    missing = litellm.validate_environment(endpoint.model)["missing_keys"]
    return next((name for name in missing if name.endswith("_API_KEY")), None)


def _require(endpoint: Endpoint, purpose: str, module: str, package: str) -> None:
    if not (importlib.util.find_spec(module.partition(".")[0]) and importlib.util.find_spec(module)):
        raise ArenaError(
            f'{endpoint.label}: {purpose} needs a package that is not installed. Run: pip install "{package}"'
        )


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
