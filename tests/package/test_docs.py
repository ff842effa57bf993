import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from arena._analysis.table_list import TABLE_SPECS
from arena._cli.main import build_parser
from docs import generate

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "data" / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))


def test_the_manual_builds_and_its_links_and_anchors_lead_somewhere(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_the_generated_reference_is_that_of_the_code():
    stale = [path.name for path, text in generate.pages().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `make docs`"


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md", "data/README.md"])
def test_links_from_outside_the_manual_lead_somewhere(name):
    page = CHECKOUT / name
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        found = page.parent / target if target else page
        assert found.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", found.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


@each_page
def test_commands_in_code_blocks_are_accepted(page):
    for block in re.findall(r"(?s)```(?:sh|bash)\n(.*?)```", page.read_text(encoding="utf-8")):
        for line in re.findall(r"(?m)^\s*(?:\w+=\S+ )*arena (.*)", block.replace("\\\n", " ")):
            words = shlex.split(re.split(r" [>|&]", line)[0], comments=True)
            assert build_parser(words[0]).parse_args(words).command == words[0]


def test_every_table_is_in_the_manual():
    page = (CHECKOUT / "docs" / "reference" / "tables.md").read_text(encoding="utf-8")
    assert [name for name in TABLE_SPECS if f"`{name}`" not in page] == []


def test_the_architecture_page_lists_exactly_the_packages_there_are():
    page = (CHECKOUT / "docs" / "architecture.md").read_text(encoding="utf-8")
    section = page.partition("## Layers\n")[2].partition("\n## ")[0]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| (`[^|]*)", section)))
    found = [path.stem for path in (CHECKOUT / "arena").iterdir() if path.suffix == ".py" or path.is_dir()]
    assert sorted(listed) == sorted(name for name in found if not name.startswith("__"))
