"""Searching all of a study's texts for whole words, whatever their case, accents and kind of quote."""

import re
import unicodedata
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from arena._analysis.browse.catalog import Catalog
from arena._analysis.browse.index import Index
from arena._analysis.comparisons import critics_of, find, item_of, key_of
from arena._core.markup.scripts import UNSPACED
from arena._stats.arrays import BoolArray, IntArray

_MOST_TERMS = 12
_MOST_KEPT = 64
#: Stands for both critics in the key of an item's own texts.
_NOBODY = 0x7FFF
_QUOTES = '"“”„«»「」'
_TERM = re.compile(f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]|([^\\s{_QUOTES}]+)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
#: Arabic and Hebrew join "the" and "and" to the start of a word.
_PREFIXING = re.compile("[\u0590-\u06ff]")


def _folded(text: str) -> str:
    return f"strip_accents(lower(replace(replace({text}, '_', ' '), '’', '''')))"


#: A text is its item's, one critic's (who is named twice), or a comparison's.
_TEXTS = f"""
    CREATE TABLE searched AS
    SELECT item_id, least(one, other) AS one, greatest(one, other) AS other, {_folded("words")} AS words
    FROM (
        SELECT item_id, '' AS one, '' AS other,
               concat_ws(chr(10), item_id, category, question, answer, context, reference_answer,
                         reference_critique, answer_model, json_extract_string(metadata, '$.*')) AS words
        FROM every_item LEFT JOIN items USING (item_id)
        UNION ALL SELECT item_id, '', '', error FROM errors
        UNION ALL SELECT item_id, critic, critic, critique FROM critiques
        UNION ALL SELECT item_id, critic, critic, point FROM points
        UNION ALL SELECT item_id, critic, critic, revision FROM revisions
        UNION ALL SELECT item_id, critic, critic, reason FROM scores
        UNION ALL SELECT item_id, '', '', reason FROM answer_scores
        UNION ALL SELECT item_id, critic_a, critic_b, reason FROM verdicts
    )
    WHERE words <> ''
"""


class Search:
    """Every term must occur somewhere, in any order.

    A term is a word, or a phrase in double quotes. With a star at its end, it may go on: `rat*`.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        catalog.rows(_TEXTS)
        query = "SELECT item_id, one, other FROM searched ORDER BY rowid"
        self._owners = catalog.connection().db.execute(query).df().astype("category")
        self._item_of_row = _codes(self._owners["item_id"], catalog.item_ids)
        self._keys = WeakKeyDictionary[Index, tuple[IntArray, IntArray]]()
        # Stepping through the results asks for the same terms again and again.
        self._holding = lru_cache(_MOST_KEPT)(self._scan)

    def items(self, words: str) -> BoolArray:
        """For each item of the catalog."""
        matches = np.ones(len(self._catalog.item_ids), dtype=bool)
        for term in _terms(words):
            matches &= np.bincount(self._item_of_row[self._holding(term)], minlength=len(matches)) > 0
        return matches

    def comparisons(self, index: Index, words: str, key: IntArray) -> BoolArray:
        """A comparison's texts are its item's, its two critiques and revisions, and the reasons given."""
        keys, key_of_row = self._keys_in(index)
        item, nobody = item_of(key), np.full(len(key), _NOBODY)
        places = find(
            np.stack([key, *(key_of(item, side, side) for side in (*critics_of(key), nobody))]), keys
        )
        matches = np.ones(len(key), dtype=bool)
        for term in _terms(words):
            holds = np.bincount(key_of_row[self._holding(term)], minlength=len(keys) + 1) > 0
            matches &= holds[places].any(axis=0)
        return matches

    def _keys_in(self, index: Index) -> tuple[IntArray, IntArray]:
        """The texts' distinct keys, and the place of each text's. A name with no code gives a key below 0."""
        if index not in self._keys:
            item = _codes(self._owners["item_id"], index.item_ids)
            one, other = (_codes(self._owners[side], index.critics) for side in ("one", "other"))
            is_items_own = (self._owners["one"] == "").to_numpy()
            key = key_of(item, *(np.where(is_items_own, _NOBODY, side) for side in (one, other)))
            self._keys[index] = np.unique(key, return_inverse=True)
        return self._keys[index]

    def _scan(self, term: str) -> IntArray:
        """The rows of the texts that hold the term."""
        db = self._catalog.connection().db
        [(folded,)] = db.execute(f"SELECT {_folded('?::TEXT')}", [term.removesuffix("*")]).fetchall()
        before, after = _edges(term)
        edge = rf"[^\pL\pN]|[{UNSPACED}]"
        spelled = r"\s+".join(map(re.escape, folded.split()))
        whole = f"(?:^|{edge})" * before + spelled + f"(?:$|{edge})" * after
        query = "SELECT rowid FROM searched WHERE contains(words, ?) AND regexp_matches(words, ?)"
        found = db.execute(query, [max(folded.split(), key=len, default=""), whole]).fetchnumpy()
        return np.asarray(found["rowid"])


def matches_in(text: str, words: str) -> list[tuple[int, int]]:
    """Where a search for these words matches the text: each match's start and end, in order."""
    letters = [_fold(character) for character in text]
    origin = [place for place, folded in enumerate(letters) for _ in folded] + [len(text)]
    found = _pattern(words).finditer("".join(letters))
    return [(origin[match.start()], origin[match.end()]) for match in found if match[0]]


@lru_cache(_MOST_KEPT)
def _pattern(words: str) -> re.Pattern[str]:
    letter = f"[^\\W{UNSPACED}]"
    forms = []
    for term in sorted(_terms(words), key=len, reverse=True):
        before, after = _edges(term)
        spelled = r"\s+".join(map(re.escape, "".join(map(_fold, term.removesuffix("*"))).split()))
        forms.append(f"(?<!{letter})" * before + spelled + f"(?!{letter})" * after)
    return re.compile("|".join(forms))


@lru_cache(4096)
def _fold(character: str) -> str:
    """As `_folded` does in SQL."""
    parts = unicodedata.normalize("NFD", {"_": " ", "’": "'"}.get(character, character).lower())
    return "".join(part for part in parts if not unicodedata.category(part).startswith("M"))


def _edges(term: str) -> tuple[bool, bool]:
    """Whether a match must start, and whether it must end, at the edge of a word."""
    first, last = (end.isalnum() and not _UNSPACED.match(end) for end in (term[0], term[-1]))
    return first and not _PREFIXING.match(term), last


def _terms(words: str) -> list[str]:
    found = [(phrase or word).strip() for phrase, word in _TERM.findall(words)]
    return [term for term in found if term][:_MOST_TERMS]


def _codes(column: "pd.Series[str]", names: list[str]) -> IntArray:
    """The place of each value among the names, or -1."""
    return np.asarray(pd.Index(names).get_indexer(column.cat.categories)[column.cat.codes], dtype=np.int64)
