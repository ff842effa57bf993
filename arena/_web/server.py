"""Starting the site."""

import errno
import gc
import socket
import sys
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress

import uvicorn

from arena._core.errors import ArenaError, UsageError
from arena._folder import DATABASE_VARIABLE, StudyFolder
from arena._store.database import SQLite
from arena._web.access import PASSWORD_VARIABLE, Access, is_loopback
from arena._web.play.routes import DEFAULT_MAX_COST, Play
from arena._web.site import Site
from arena._web.tunnel import open_tunnel
from arena._web.voting.service import VoteService

_DEFAULT_PORTS = range(7860, 7880)
#: The variables by which hosted services make themselves known.
_WIPED_AT_RESTART = {"SPACE_ID": "a Hugging Face Space", "DYNO": "Heroku", "K_SERVICE": "Cloud Run"}


def serve(
    folder: StudyFolder,
    host: str = "127.0.0.1",
    port: int | None = None,
    open_browser: bool = False,
    *,
    announce: Callable[[str], None] = print,
    new_token: bool = False,
    new_password: bool = False,
    share: bool = False,
    play: bool = False,
    max_cost: float = DEFAULT_MAX_COST,
) -> None:
    """Serve until Ctrl-C. With no port, take the first free one from 7860. Port 0 is any free one.

    `play` adds the live arena, which may spend `max_cost` dollars in this study, over all its starts.
    """
    public_url = folder.config.voting.public_url
    if share and public_url:
        raise UsageError(
            "--share makes a link of its own. Leave it out, or remove public_url from arena.toml."
        )
    if folder.config.voting.verify_prolific and not (share or public_url):
        raise ArenaError("verify_prolific needs the site's public address. Set public_url, or add --share.")
    _require_lasting_store(folder)
    with _listen(host, port) as listener, ExitStack() as stack:
        address, port = listener.getsockname()[:2]
        access = Access(folder, public=share or bool(public_url) or not is_loopback(address))
        service = VoteService(folder)
        live = Play(folder, max_cost) if play else None
        if live:
            stack.callback(live.stop)
        here = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        base = (open_tunnel(address, port) if share else public_url or here).rstrip("/")
        site = Site(folder, service, access, base, live)
        # Last, so that no fault comes between making a password and showing it.
        access.make_secrets(new_token=new_token, new_password=new_password)
        token = f"?token={access.token}" if access.public else ""
        link, play_link = f"{base}/{token}", f"{base}/play/{token}"
        results = f"{base}/results?key={access.results_key}" if access.results_key else f"{base}/results"
        notes = _notes(folder, service, access, here, share)
        lines = [f"Vote:     {link}", f"Results:  {results}"]
        lines += [f"Play:     {play_link}", *notes, *live.notes] if live else notes
        announce("\n".join([*lines, "Press Ctrl-C to stop."]))
        sys.stdout.flush()
        if open_browser:
            webbrowser.open(play_link if live else link)
        # A vote waits for the GIL after each of its queries. The default wait of 5 ms is too long.
        sys.setswitchinterval(0.0005)
        # Garbage collection would stall votes while it walks everything that Gradio has loaded.
        gc.freeze()
        config = uvicorn.Config(
            site,
            log_level="warning",
            access_log=False,  # it would hold IP addresses and Prolific ids
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _require_lasting_store(folder: StudyFolder) -> None:
    for variable, service in _WIPED_AT_RESTART.items():
        if variable in folder.environment and isinstance(folder.database.engine, SQLite):
            raise ArenaError(
                f"{variable} is set, so this is {service}, which wipes its disk at each restart. The votes "
                f"in study.db would go with it. Move the study to PostgreSQL, and set {DATABASE_VARIABLE}."
            )


def _notes(
    folder: StudyFolder, service: VoteService, access: Access, here: str, share: bool
) -> Iterator[str]:
    voting = folder.config.voting
    if access.new_password:
        yield f"Password: {access.new_password}  (for the results, with any user name; it is shown only now)"
    if access.results_key:
        yield "The address of the results holds their key: keep it from voters. --new-password replaces it."
    else:
        yield f"The results need the password in {PASSWORD_VARIABLE}, with any user name."
    if share:
        yield f"This link goes through Gradio's servers to {here}. It ends when you stop, or within a week."
    elif voting.public_url:
        yield f"Point your proxy at {here}"
    elif access.public:
        yield "To print the link under your site's own address, set public_url under [voting] in arena.toml."
    else:
        yield "Open to this machine only. For a public link, add --share. Behind a proxy, set public_url."
    if service.pool.empty:
        needed = f"two {folder.config.compare}" if voting.task != "label" else "a text to label"
        yield (
            f"There is nothing to vote on yet: no item has a question and {needed}. "
            "What `arena run` or `arena import` adds will show with no restart."
        )
        if (voting.task, voting.label, folder.config.compare) == ("label", "critique", "critiques"):
            yield 'To label the items\' own answers, set label = "answer" under [voting].'
    if voting.strategy == "active":
        yield 'strategy = "active" is gone, as it did worse than random draws. Remove it from arena.toml.'


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in _DEFAULT_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=2048)
        except (OSError, OverflowError, TypeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                continue
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
            raise ArenaError(
                f"Cannot serve on {host}, port {candidate}: {cause}. Check --host and --port."
            ) from None
        # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    taken = f"Ports {_DEFAULT_PORTS[0]} to {_DEFAULT_PORTS[-1]} are" if port is None else f"Port {port} is"
    raise ArenaError(f"{taken} in use on {host}. Choose another with --port.")
