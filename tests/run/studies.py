"""Small studies for tests of runs."""

import json
import re
import signal
import sys
import time

from arena._cli.main import main
from arena._core.records import CRITIQUES
from arena._folder import StudyFolder
from arena._store.participants import register
from arena._store.rows import save
from tests.forks import start_process


def make_study(path, toml, *, items=3, critiques=None, answers=True):
    """`critiques` gives, for each imported critic, its texts by item number. None is one for each item."""
    path.mkdir(exist_ok=True)
    configure(path, toml)
    database = StudyFolder(path).database
    with database.write() as writing:
        writing.execute_many(
            "INSERT INTO items (item_id, ordinal, question, answer) VALUES (?, ?, ?, ?)",
            [(f"i{n}", n, f"Question {n}?", f"Answer {n}." if answers else None) for n in range(items)],
        )
        for name, texts in (critiques or {}).items():
            critic = register(writing, "critic", name)
            for n, text in (texts or {n: f"Text {name}{n}." for n in range(items)}).items():
                save(
                    writing,
                    CRITIQUES,
                    {"item_id": f"i{n}", "critic": critic, "critique": text, "status": "ok"},
                )
    database.close()
    return path


def configure(path, toml):
    (path / "arena.toml").write_text(toml, encoding="utf-8")


def write_prompt(path, name, text):
    (path / "prompts").mkdir(exist_ok=True)
    (path / "prompts" / f"{name}.md").write_text(text, encoding="utf-8")


def short_judge_prompt(path):
    """For tests of sizes and costs, which must not depend on the length of the shipped prompt."""
    texts = "{{ question }} {{ critique_a }} {{ critique_b }}"
    write_prompt(
        path, "pairwise", '{% set params = {"max_tokens": 2048} %}' + "Weigh each claim. " * 45 + texts
    )
    return path


def query(path, sql):
    database = StudyFolder(path).database
    with database.read() as reading:
        rows = reading.rows(sql)
    database.close()
    return [tuple(row) for row in rows]


def shown(call):
    """The imported critics whose texts a judge was sent, in order, and the item's number."""
    found = re.findall(r"Text ([a-z]+)(\d+)\.", call.prompt)
    return *(name for name, _ in found), int(found[0][1])


def messages(finished):
    """The lines of standard error, without those that name where calls go."""
    return [line for line in finished.err.splitlines() if not line.startswith("Calls ")]


def start_run(path, *flags):
    """`arena run` in a process of its own."""
    return start_process(_run, str(path), *flags)


def _run(path, *flags):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    sys.exit(main(["run", "--study", path, *flags]))


def exit_code(process):
    process.join(300)
    return process.exitcode


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def report(cli, path):
    finished = cli("report", "--study", path, "--format", "json")
    assert finished.code == 0, finished.err
    return json.loads(finished.out)


def verdicts(path, columns="winner, status"):
    """Each verdict's item, critics in the order shown, and `columns`."""
    return query(
        path,
        f"SELECT item_id, a.name, b.name, {columns} FROM verdicts JOIN participants a ON a.id = critic_a "
        "JOIN participants b ON b.id = critic_b ORDER BY 1, 2, 3",
    )


def imported(names):
    return dict.fromkeys(names)
