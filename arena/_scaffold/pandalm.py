"""PandaLM's test set (Wang et al. 2023, Apache-2.0), read from the files that its authors published."""

import json
from pathlib import Path
from typing import Any

import httpx
import pandas as pd

from arena._core.errors import ArenaError

REPOSITORY = "https://raw.githubusercontent.com/WeOpenML/PandaLM/main/data"

_PAIRS = "testset-v1.json"
_PEOPLE = ("annotator1", "annotator2", "annotator3")
#: Each judge's file is named after it, and has its verdicts under this key.
_JUDGES = {"gpt-3.5-turbo": "gpt_result", "pandalm-7b": "pandalm_result"}
_WINNERS = {"1": "a", "2": "b", "0": "tie", "tie": "tie"}


def pandalm_verdicts(source: str) -> pd.DataFrame:
    """People's and judges' verdicts, with no texts. `source` is a folder, or the address of one."""
    items: dict[tuple[str, str], str] = {}
    pairs, rows = {}, []
    try:
        for pair in _read(source, _PAIRS):
            item_id = items.setdefault((pair["instruction"], pair["input"]), f"pl-{len(items)}")
            critic_a, critic_b = pair["cmp_key"].split("_")
            pairs[pair["idx"]] = {"item_id": item_id, "critic_a": critic_a, "critic_b": critic_b}
            rows += [_verdict(pairs[pair["idx"]], person, "human", pair[person]) for person in _PEOPLE]
        for judge, key in _JUDGES.items():
            published = _read(source, f"{judge}-{_PAIRS}")
            rows += [_verdict(pairs[row["idx"]], judge, "judge", row[key]) for row in published]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArenaError(f"The files in {source} are not as PandaLM published them ({error!r}).") from None
    return pd.DataFrame(rows)


def _verdict(pair: dict[str, str], rater: str, kind: str, said: object) -> dict[str, str]:
    """Some of one judge's replies name no winner, and are published as "garbage"."""
    return {**pair, "winner": _WINNERS.get(str(said).lower(), "invalid"), "rater": rater, "rater_kind": kind}


def _read(source: str, name: str) -> Any:
    try:
        if source.startswith(("http://", "https://")):
            reply = httpx.get(f"{source.rstrip('/')}/{name}", follow_redirects=True, timeout=60)
            return reply.raise_for_status().json()
        return json.loads(Path(source, name).read_bytes())
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(".")
        raise ArenaError(
            f"{name} could not be read from {source}: {cause}. Name a folder that holds the files under "
            "data/ in github.com/WeOpenML/PandaLM: arena demo --pandalm --from FOLDER"
        ) from None
