"""The process that makes the pages, and the server's hold on it.

They exchange pickles over its standard input and output. It ends when its input does, as when the server is
killed. It is no `multiprocessing` child, since that would run a user's script again.
"""

import gc
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

from arena._core.errors import ArenaError
from arena._web.results.messages import Answer, is_quick, view_of

_STOPPED = "The page could not be made. Reload it, or run `arena report` on the server to see why."
_PROGRAM = "from arena._web.results.worker import main; main()"


class PageMaker:
    """It starts at the first request, and again if it has died. Safe to share between threads."""

    def __init__(self, study: Path) -> None:
        self._study = study
        self._starting = threading.Lock()
        self._running: _Process | None = None

    def ask(self, query: str) -> Answer:
        with self._starting:
            if self._running is None or self._running.has_ended:
                self._running = _Process(self._study)
                weakref.finalize(self, self._running.stop)
            answer = self._running.send(query)
        return answer.result()

    def stop(self) -> None:
        if self._running:
            self._running.stop()


class _Process:
    def __init__(self, study: Path) -> None:
        command = [sys.executable, "-c", _PROGRAM, str(study)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[3])
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Answer]] = {}
        self._sending = threading.Lock()
        self._is_silent = False
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def has_ended(self) -> bool:
        """The listener may not have heard yet."""
        return self._is_silent or self._process.poll() is not None

    def send(self, query: str) -> Future[Answer]:
        assert self._process.stdin
        with self._sending:
            if self.has_ended:
                raise ArenaError(_STOPPED)
            number, answer = next(self._numbers), Future[Answer]()
            self._waiting[number] = answer
            with suppress(OSError):  # it has just died, which the listener is about to tell
                pickle.dump((number, query), self._process.stdin)
                self._process.stdin.flush()
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process:
            try:
                while True:
                    number, answer = pickle.load(self._process.stdout)
                    self._waiting.pop(number).set_result(answer)
            finally:
                with self._sending:
                    self._is_silent = True
                for waiting in self._waiting.values():
                    waiting.set_exception(ArenaError(_STOPPED))


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # voters come first
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    sys.setswitchinterval(0.001)  # a quick page waits for the GIL after each query
    # What a study's own code prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from arena._web.results.pages import Pages

    gc.freeze()  # so that collecting an old snapshot does not walk every library
    pages, writing = Pages(Path(sys.argv[1])), threading.Lock()
    lanes = {True: ThreadPoolExecutor(1), False: ThreadPoolExecutor(1)}

    def answer(number: int, query: str) -> None:
        made = pages.answer(query)
        with writing:
            pickle.dump((number, made), answers)
            answers.flush()

    with suppress(EOFError):
        while True:
            number, query = pickle.load(sys.stdin.buffer)
            lanes[is_quick(view_of(dict(parse_qsl(query, keep_blank_values=True))))].submit(
                answer, number, query
            )
    os._exit(0)  # with no wait for a page that nobody will read
