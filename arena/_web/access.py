"""Who may vote and who may see results."""

import base64
import hashlib
import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from arena._core.errors import ArenaError
from arena._folder import StudyFolder
from arena._store.crowd import values

PASSWORD_VARIABLE = "ARENA_PASSWORD"
#: Guesses are not throttled, since that would let anyone lock the researcher out. So it must be long.
_SHORTEST_PASSWORD = 16
_COOKIE_SECONDS = 30 * 24 * 60 * 60
_PROXY_HEADERS = ("forwarded", "via", "x-real-ip", "cf-connecting-ip")


class Access:
    """Voting is open to a browser on this machine, and anyone else needs the link's token.

    The results always need their key or their password, since a proxy can look just like a local browser.
    The secrets are kept in the store, so all servers share them.
    """

    def __init__(self, folder: StudyFolder, *, public: bool) -> None:
        self.public = public
        self._database = folder.database
        self._chosen_password = folder.environment.get(PASSWORD_VARIABLE)
        if self._chosen_password and len(self._chosen_password) < _SHORTEST_PASSWORD:
            raise ArenaError(
                f"{PASSWORD_VARIABLE} is too short. Use at least {_SHORTEST_PASSWORD} characters, "
                "or unset it to have a password made."
            )
        self.token: str | None = None
        self.reread_token()
        #: What the printed address of the results holds. A chosen password keeps it out of the log.
        self.results_key: str | None = None
        #: Known only to the start that made it: the store keeps its hash.
        self.new_password: str | None = None

    @property
    def takes_password(self) -> bool:
        return self.public or bool(self._chosen_password)

    def reread_token(self) -> None:
        """Another server may have replaced it."""
        with self._database.read() as reading:
            self.token = values.get(reading, "token")

    def make_secrets(self, *, new_token: bool, new_password: bool) -> None:
        if new_password and self._chosen_password:
            raise ArenaError(f"The password comes from {PASSWORD_VARIABLE}. Change it there, or unset it.")
        with self._database.write() as writing:
            self.token = values.get(writing, "token")
            if new_token or (self.public and not self.token):
                self.token = secrets.token_hex(16)
                values.put(writing, "token", self.token)
            if new_password or (self.public and self._chosen_password):
                # Or else whoever knew the earlier secrets would get back in once the variable is unset.
                values.put(writing, "password_hash", "")
                values.put(writing, "results_key", "")
            if not self._chosen_password:
                self.results_key = values.random_key(writing, "results_key")
            has_password = self._chosen_password or values.get(writing, "password_hash")
            if self.public and not has_password:
                self.new_password = secrets.token_hex(12)
                values.put(writing, "password_hash", _hash(self.new_password))

    def is_local(self, request: Request) -> bool:
        """A proxy also connects from loopback, so a request with any sign of one is not local."""
        headers = request.headers
        origin = headers.get("origin")
        return not (
            self.public
            or request.scope["http_version"] == "1.0"  # which no browser speaks, and nginx may
            or any(name in _PROXY_HEADERS or name.startswith("x-forwarded-") for name in headers)
            or not _names_loopback(f"//{headers.get('host', '')}")
            or (origin is not None and not _names_loopback(origin))
        )

    def may_vote(self, request: Request) -> bool:
        offered = request.query_params.get("token", "")
        return self.is_local(request) or (self.token is not None and _same(offered, self.token))

    def may_play(self, request: Request) -> bool:
        """Gradio's requests do not carry the page's query, so a cookie stands for the token in them."""
        return self.may_vote(request) or (self.token is not None and _knows(self.token, request))

    def may_see_results(self, request: Request) -> bool:
        if self._chosen_password:
            offered = (_password_in(request), request.query_params.get("key", ""))
            return _knows(self._chosen_password, request, *offered)
        with self._database.read() as reading:
            key, password_hash = (values.get(reading, name) for name in ("results_key", "password_hash"))
        if key and _knows(key, request, _password_in(request), request.query_params.get("key", "")):
            return True
        return _same(_hash(_password_in(request)), password_hash or "")

    def cookie_for(self, request: Request, parameter: str) -> list[tuple[bytes, bytes]]:
        """The header that lets a browser which came with the key or the token go on without it."""
        if not request.query_params.get(parameter):
            return []
        name, value = _cookie(request.query_params[parameter])
        response = Response()
        # With no path, it goes only to this site's own folder behind a proxy.
        secure = request.headers.get("x-forwarded-proto") == "https"
        response.set_cookie(name, value, _COOKIE_SECONDS, path=None, httponly=True, secure=secure)
        return [header for header in response.raw_headers if header[0] == b"set-cookie"]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _names_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False


def _password_in(request: Request) -> str:
    try:
        credentials = request.headers.get("authorization", "").partition(" ")[2]
        return base64.b64decode(credentials).decode().partition(":")[2]
    except ValueError:
        return ""


def _knows(secret: str, request: Request, *offered: str) -> bool:
    name, value = _cookie(secret)
    return any(_same(each, secret) for each in offered) or _same(request.cookies.get(name, ""), value)


def _cookie(secret: str) -> tuple[str, str]:
    """Each study's has a name of its own, as a browser keeps one set of cookies for all of a host's ports."""
    digest = _hash(f"cookie {secret}")
    return f"arena_{digest[:8]}", digest[8:]


def _hash(password: str) -> str:
    # A slow hash protects weak passwords. These are 96 random bits.
    return hashlib.sha256(password.encode()).hexdigest()


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode(errors="replace"))
