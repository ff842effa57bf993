"""Ways to get scores: one straight from a metric, or a whole study's through the command line."""

import asyncio
import json
import sqlite3
from contextlib import closing

from arena._config.scorers import ScorerSection
from arena._scorers import catalog
from arena._scorers.catalog import ScorerResources
from arena._scorers.sample import Sample

RESOURCES = ScorerResources()


def measure(metric, output, *references, **keys):
    section = ScorerSection(metric=metric, **keys)
    scorer = catalog.computed(section, RESOURCES, keys.get("model", ""))
    return asyncio.run(scorer.score(Sample("q", None, output, references), None)).value


class Study:
    def __init__(self, path, cli):
        self.path, self._cli = path, cli
        self.configure("")

    def configure(self, toml):
        self.write("arena.toml", toml)

    def write(self, name, text):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def add(self, rows):
        self.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        finished = self.command("import", self.path / "rows.jsonl")
        assert finished.code == 0, finished.err

    def add_items(self, *items):
        self.add([{"item_id": f"i{n}", "question": "Why?", **item} for n, item in enumerate(items, 1)])

    def add_critiques(self, **texts):
        self.add(
            [
                {"item_id": f"i{n}", "critic": critic, "critique": text}
                for critic, own in texts.items()
                for n, text in enumerate(own, 1)
            ]
        )

    def command(self, *words):
        return self._cli(*words, "--study", self.path)

    def run(self, code=0):
        finished = self.command("run")
        assert finished.code == code, finished.out + finished.err
        return finished

    def report(self, table="scores", *words):
        finished = self.command("report", "--format", "json", "--table", table, *words)
        assert finished.code == 0, finished.err
        return json.loads(finished.out)

    def stored(self, table="answer_scores"):
        with closing(sqlite3.connect(self.path / "study.db")) as connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(f"SELECT * FROM {table} ORDER BY rater, item_id")]
