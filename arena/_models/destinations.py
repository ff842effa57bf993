"""Where calls send texts and keys, in words. The settings may be someone else's."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.request import getproxies_environment

from arena._core.text import listed, one_line
from arena._models.backends import backend_for
from arena._models.call import Endpoint
from arena._models.served.catalog import provider_of
from arena._models.served.keys import variables_sent

#: An address's user, password and query may be secret.
_PRIVATE_PARTS = re.compile(r"(?<=://)[^/?#]*@|[?#].*", re.DOTALL)


def destinations(endpoints: Iterable[Endpoint]) -> list[str]:
    """A sentence for each address and key. A study's .env must be exported."""
    sections: dict[tuple[str, str], list[str]] = defaultdict(list)
    for endpoint in endpoints:
        if not backend_for(endpoint.model).in_process:
            sections[_destination(endpoint)].append(endpoint.label)
    sentences = [
        f"Calls go to {address}, with {key}: {_all(labels)}." for (address, key), labels in sections.items()
    ]
    proxies = [_public(address) for scheme, address in getproxies_environment().items() if scheme != "no"]
    if sentences and proxies:
        sentences.append(f"Calls pass through the proxy {_all(proxies)}.")
    return [one_line(sentence) for sentence in sentences]


def _destination(endpoint: Endpoint) -> tuple[str, str]:
    """The address, and what signs the calls in."""
    provider = provider_of(endpoint)[0]
    addresses = [value for value in endpoint.connection.values() if str(value).startswith("http")]
    if not endpoint.connection.keys() & {"api_base", "base_url"}:
        maker = provider.removeprefix("text-completion-").removesuffix("_chat").upper()
        variable = re.compile(rf"{re.escape(maker)}_(\w+_)?(API_BASE|BASE_URL|ENDPOINT)")
        addresses += [value for name, value in os.environ.items() if value and variable.fullmatch(name)]
    in_settings = "the key in its params" if endpoint.connection.get("api_key") else "no key"
    address = _all(map(_public, addresses)) or f"the usual address of {provider}"
    return address, _all(variables_sent(endpoint)) or in_settings


def _public(address: str) -> str:
    return _PRIVATE_PARTS.sub("", address)


def _all(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return listed(distinct, most=len(distinct) or 1)
