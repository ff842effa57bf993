"""Result tables from arrays or rows, with the same columns and types however little is in them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena._analysis.evidence import Evidence


def named(evidence: Evidence) -> NDArray[Any]:
    """The critics' names, to be indexed by arrays of codes."""
    return np.array(evidence.critics, dtype=object)


def joined(parts: Iterable[Mapping[str, Any]], types: Mapping[str, Any]) -> pd.DataFrame:
    """Each part has an array for each column, or one value that fills it."""
    columns: dict[str, list[NDArray[Any]]] = {name: [] for name in types}
    for part in parts:
        values = (np.array(part[name], dtype=object) if types[name] is str else part[name] for name in types)
        for column, array in zip(columns.values(), np.broadcast_arrays(*values), strict=True):
            column.append(np.atleast_1d(array))
    return pd.DataFrame(
        {
            name: pd.Series(np.concatenate(columns[name] or [np.empty(0)])).astype(types[name])
            for name in types
        }
    )


def from_rows(rows: Sequence[Sequence[Any] | Mapping[str, Any]], types: Mapping[str, Any]) -> pd.DataFrame:
    """A row that is a mapping may leave columns out."""
    return pd.DataFrame(rows, columns=list(types)).astype(types)
