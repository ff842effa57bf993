"""The examples of docs/guides/python.md, run as they are written."""

import re
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "guides" / "python.md"


@pytest.mark.slow
def test_the_python_pages_examples_run(provider, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-the-test")
    provider.reply = lambda call: "[[A]]" if "[[A]]" in call.prompt else "Wrong: it is 42."
    names = {"items_frame": pd.DataFrame({"question": ["1 + 1?", "2 + 2?"], "answer": "Ten."})}
    for block in re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text()):
        # The mock's model has no price, which a budget needs.
        exec(block.replace("http://127.0.0.1:8000/v1", provider.url).replace("max_cost=5", ""), names)
    assert names["text"] == "Wrong: it is 42."
    assert set(names["study"].status().work.name) == {"mine", "rule", "strong"}
