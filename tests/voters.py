"""A study served on loopback by a real `arena serve`, and scripted people who vote on it over HTTP."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx


class Server:
    """`url` is where it listens, and `printed` is what it said at its start."""

    def __init__(self, study, *flags, env=None, port=0, command=("-m", "arena", "serve")):
        self.process = subprocess.Popen(
            [sys.executable, *command, "--study", str(study), "--port", str(port), *flags],
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, **(env or {})},
        )
        self.printed = ""
        while "Ctrl-C" not in self.printed:
            line = self.process.stdout.readline()
            assert line, f"the server stopped with {self.process.wait()}"
            self.printed += line
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)", self.printed)[1])
        self.key = next(iter(re.findall(r"key=(\w+)", self.printed)), None)
        self.url = f"http://127.0.0.1:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@contextmanager
def served(study, env=None):
    server = Server(study, env=env)
    try:
        yield server.url
    finally:
        server.kill()


class Voter:
    """Each action returns the next screen, a dict, and keeps it in `screen`. `task` is None at the end."""

    def __init__(self, url, name=None, **link):
        self.url, self.screen = url, {}
        self.link = {"annotator": name, **link} if name else link
        self._client = httpx.Client(trust_env=False, verify=False, timeout=60)

    @property
    def task(self):
        return self.screen.get("task")

    def post(self, verb, **fields):
        return self._client.post(f"{self.url}/act", params=self.link, json={"verb": verb, **fields})

    def act(self, verb, **fields):
        self.screen = self.post(verb, **fields).raise_for_status().json()
        return self.screen

    def start(self):
        return self.act("start")

    def vote(self, answer, comment=""):
        return self.act("answer", task=self.task, answer=answer, comment=comment)
