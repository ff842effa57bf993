"""Real servers, each in a process of its own."""

import multiprocessing
import re

from arena._folder import StudyFolder
from arena._web.server import serve
from tests.forks import start_process


class Host:
    """`url` is where it listens, and `printed` is what it said at its start."""

    def __init__(self, study, port=0, **options):
        heard, told = multiprocessing.Pipe(duplex=False)
        options |= {"port": port, "announce": told.send}
        self._process = start_process(serve, StudyFolder(study), **options)
        told.close()
        self.printed = heard.recv()
        self.port = int(self.found(r"http://127\.0\.0\.1:(\d+)"))
        self.key = self.found(r"key=(\w+)")
        self.url = f"http://127.0.0.1:{self.port}"

    def found(self, pattern):
        match = re.search(pattern, self.printed)
        return match and match[1]

    def kill(self):
        """With SIGKILL."""
        self._process.kill()
        self._process.join()
