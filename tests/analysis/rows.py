"""Short ways to write verdicts, and to read a table."""

import pandas as pd

import arena


def verdict(item, a, b, winner, **more):
    return {"item_id": str(item), "critic_a": a, "critic_b": b, "winner": winner, **more}


def series(a, b, wins, losses=0, ties=0, start=0, **more):
    """One verdict on each of as many items, with `a` shown first."""
    winners = ["a"] * wins + ["b"] * losses + ["tie"] * ties
    return [verdict(item, a, b, winner, **more) for item, winner in enumerate(winners, start)]


def shuffled(a, b, wins, losses=0, ties=0, start=0, **more):
    """As `series`, with each critic shown first in turn."""
    other = {"a": "b", "b": "a", "tie": "tie"}
    return [
        row | {"critic_a": b, "critic_b": a, "winner": other[row["winner"]]} if place % 2 else row
        for place, row in enumerate(series(a, b, wins, losses, ties, start, **more))
    ]


def row(table, **keys):
    """The one row that has these values."""
    (found,) = table[(table[list(keys)] == pd.Series(keys)).all(axis=1)].itertuples(index=False)
    return found


def warned(found, *words):
    """Whether a warning or a note of a `Report` or an `Evidence` has all these words."""
    return any(all(word in sentence for word in words) for sentence in remarks(found))


def remarks(found):
    if isinstance(found, arena.Report):
        return list(found.notes.note)
    return [sentence for _, sentence in found.remarks.worst_first()]


def report(options=None, **tables):
    """`arena.analyze` on rows or DataFrames. A verdict with no rater is by the judge `judge`."""
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
    verdicts = frames["verdicts"] = frames["verdicts"].copy()
    for column, default in {"rater": "judge", "rater_kind": "judge"}.items():
        verdicts[column] = verdicts[column].fillna(default) if column in verdicts else default
    return arena.analyze(*frames.values(), **(options or {}))
