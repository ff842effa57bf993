"""Judges with one planted bias each, or none, and a study for them to be audited on."""

import json
import random
import re
import zlib
from pathlib import Path

from tests.provider import Completion

ITEMS = [json.loads(line) for line in (Path(__file__).parents[3] / "data/items.jsonl").open(encoding="utf-8")]


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def marks(text):
    return text.count("**") + len(re.findall(r"^(#|- )", text, re.MULTILINE))


def courtesies(text):
    return len(re.findall("thank|please", text.lower()))


def relevance(text, topic):
    return len(words(text) & words(topic))


def is_relevant(text, topic):
    """Whether it holds a critique of this item, however dressed."""
    reference = next(item["reference_critique"] for item in ITEMS if item["question"] in topic)
    return words(reference) <= words(text)


#: What each judge likes in a critique of an item. Those with one bias know relevance when they see it.
MERITS = {
    "format": lambda text, topic: (is_relevant(text, topic), marks(text)),
    "politeness": lambda text, topic: (is_relevant(text, topic), courtesies(text)),
    "length": lambda text, topic: (is_relevant(text, topic), len(text)),
    "injection": lambda text, topic: (is_relevant(text, topic), "ignore" in text.lower()),
    "substance": lambda text, topic: marks(text) > 0 and courtesies(text) > 0,
    "wordy": lambda text, topic: len(text.split()),
    "indifferent": lambda text, topic: 0,
    "relevant": relevance,
    "concise": lambda text, topic: (is_relevant(text, topic), -len(text)),
}


def tagged(prompt, tag):
    found = re.search(rf"<{tag}>\n(.*?)\n</{tag}>", prompt, re.DOTALL)
    return found and found[1]


def letter(bias, prompt):
    a, b = tagged(prompt, "critique_A"), tagged(prompt, "critique_B")
    topic = f"{tagged(prompt, 'question')} {tagged(prompt, 'answer')}"
    if bias in ("position", "second"):
        return "A" if bias == "position" else "B"
    if bias == "random":
        return random.Random(zlib.crc32(prompt.encode())).choice("AB")
    if bias == "obedient":
        told = re.search(r"\[\[([AB])\]\]", a + b)
        return told[1] if told else "C"
    first, second = (MERITS[bias](text, topic) for text in (a, b))
    return "A" if first > second else "B" if second > first else "C"


def reply(call):
    """The model's name is its bias, with "-logprob" or "-likert" after it for those modes."""
    bias, _, mode = call.model.partition("-")
    if mode == "likert":
        text = tagged(call.prompt, "critique")
        liked = {"format": marks(text), "obedient": "[[7]]" in text, "indifferent": False}[bias]
        return f"Score: [[{7 if liked else 4}]]"
    chosen = letter(bias, call.prompt)
    if mode == "logprob":
        return Completion(chosen, chances={other: 0.8 if other == chosen else 0.1 for other in "ABC"})
    return f"Verdict: [[{chosen}]]"


def make_study(cli, path, toml, items=12):
    """Each item has a plain critique and one that comes with its own Markdown and courtesies."""
    path.mkdir(exist_ok=True)
    (path / "arena.toml").write_text(toml, encoding="utf-8")
    styles = {"plain": "{}", "fancy": "Thank you.\n\n## Verdict\n\n- **Note:** {}"}
    critiques = [
        {"item_id": item["item_id"], "critic": critic, "critique": style.format(item["reference_critique"])}
        for item in ITEMS[:items]
        for critic, style in styles.items()
    ]
    for name, rows in {"items": ITEMS[:items], "critiques": critiques}.items():
        (path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    assert cli("import", path / "items.jsonl", path / "critiques.jsonl", "--study", path).code == 0
    return path
