import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena._cli.main import COMMANDS
from tests.needs import lacking

CHECKOUT = Path(__file__).parents[2]
HEAVY = ("litellm", "torch", "gradio", "choix", "pandas", "duckdb", "scipy", "matplotlib")


def python(*words, **options):
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_the_package_and_asking_for_help_load_nothing_heavy():
    program = f"""
import contextlib, sys, arena
from arena._cli.main import main
for command in [[], *([name] for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
    assert not set({HEAVY}) & set(sys.modules), (command, set({HEAVY}) & set(sys.modules))
"""
    assert python("-c", program).count("usage: arena") == len(COMMANDS) + 1


def test_the_public_names_are_few():
    assert [name for name in dir(arena) if getattr(arena, name)] == [
        "ArenaError",
        "Critic",
        "Judge",
        "Report",
        "Scorer",
        "Study",
        "analyze",
        "plan",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_tutorial_outside_the_checkout(tmp_path, source):
    from tests.provider import Provider

    pip = ["-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        python(*pip, "wheel", *alone, "--wheel-dir", tmp_path, CHECKOUT)
        (package,) = tmp_path.glob("*.whl")
    elif (CHECKOUT / ".git").exists():
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        lacking("a git checkout")
    site = tmp_path / "site"
    python(*pip, "install", *alone, "--no-compile", "--target", site, package)
    tutorial = (CHECKOUT / "docs" / "tutorial.md").read_text()
    (tmp_path / "items.csv").write_text(re.findall(r"(?s)```csv\n(.*?)```", tutorial)[0])
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", tutorial)).splitlines()
    commands = [shlex.split(line) for line in lines if not line.startswith("export")]

    def answer(call):
        if "[[A]]" not in call.prompt:
            return f"A {'blunt' if 'mini' in call.model else 'sharp'} critique."
        return "[[A]]" if call.prompt.index("A sharp critique") < call.prompt.index("A blunt") else "[[B]]"

    with Provider(answer) as provider:
        variables = {"PYTHONPATH": str(site), "OPENAI_API_KEY": "none", "OPENAI_BASE_URL": provider.url}
        outside = {"cwd": tmp_path, "env": {**os.environ, **variables}}
        program = f"""
import os
from arena._cli.main import main
from arena._core.assets import shipped
assert shipped("data").is_relative_to({str(site)!r}) and (shipped("data") / "items.jsonl").exists()
for program, *words in {commands}:
    assert not (os.chdir(*words) if program == "cd" else main(words)), words
"""
        python("-c", program, **outside)
    report = python(site / "bin" / "arena", "report", "--study", "my-study", "--format", "json", **outside)
    best = json.loads(report)["leaderboard"][0]
    assert (best["critic"], best["comparisons"]) == ("large", 12)
