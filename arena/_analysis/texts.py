"""The two critiques behind each comparison."""

import numpy as np

from arena._analysis.comparisons import find
from arena._files.views import SHOWN_CRITIQUES
from arena._stats.arrays import IntArray

#: A table of `key` and `critique`, with the one that raters are shown for each item and critic.
TEXTS = f"""(
    SELECT i.code << 16 | c.code AS key, critique
    FROM ({SHOWN_CRITIQUES}) JOIN item_codes i USING (item_id) JOIN critic_codes c USING (critic)
)"""


def find_texts(comparison_keys: IntArray, text_keys: IntArray) -> IntArray:
    """Where the critic's text stands among sorted keys of `TEXTS`, and below it the opponent's; or -1."""
    opponents = (comparison_keys >> 32) << 16 | (comparison_keys & 0xFFFF)
    return find(np.stack([comparison_keys >> 16, opponents]), text_keys)
