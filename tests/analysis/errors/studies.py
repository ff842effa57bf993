"""Simulated readings of critiques, whose true F1 is known."""

import numpy as np
import pandas as pd


def read(random, items, critics, *, reader="r", most_errors=4, spread=1.0):
    """`errors` and `points`. `critics` gives each one's recall, and its mean false points on an item.

    An item's errors are easy or hard together, and some items draw more false points than others.
    """
    count = random.integers(1, most_errors + 1, items)
    item, number = np.repeat(np.arange(items), count), np.concatenate([np.arange(n) for n in count])
    errors = pd.DataFrame({"item_id": item.astype(str), "error_id": number.astype(str), "error": "e"})
    noise, parts = random.gamma(2, 0.5, items), []
    for critic, (recall, false_points) in critics.items():
        ease = (
            random.beta(recall * 3 / spread, (1 - recall) * 3 / spread, items)
            if 0 < recall < 1
            else np.full(items, recall)
        )
        hits = errors[random.random(len(item)) < ease[item]]
        false = pd.DataFrame(
            {"item_id": np.repeat(np.arange(items), random.poisson(false_points * noise)).astype(str)}
        )
        made = pd.concat([hits[["item_id", "error_id"]], false]).assign(point="p")
        silent = pd.DataFrame({"item_id": pd.Index(np.arange(items).astype(str)).difference(made.item_id)})
        parts.append(pd.concat([made, silent]).assign(critic=critic, reader=reader))
    points = pd.concat(parts, ignore_index=True)
    return {"errors": errors, "points": points.assign(entry=points.groupby(["item_id", "critic"]).cumcount())}


def true_f1(recall, false_points, most_errors=4):
    known = (1 + most_errors) / 2
    return 2 * recall * known / (known + recall * known + false_points)
