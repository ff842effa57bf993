"""The tables of one analysis, each computed on first use."""

import dataclasses
import json
from functools import cached_property
from typing import Any

import pandas as pd

from arena._analysis.data_warnings import warn_of_data
from arena._analysis.evidence import Evidence
from arena._analysis.options import Options
from arena._analysis.table_functions import table_function
from arena._analysis.table_list import NOTES, TABLE_SPECS
from arena._core.errors import UsageError, did_you_mean
from arena._core.observations import Observations
from arena._core.version import VERSION


class Tables:
    def __init__(self, observations: Observations, options: Options) -> None:
        self.evidence = Evidence(observations, options)
        self.options = options
        self._computed: dict[tuple[object, bool], pd.DataFrame] = {}

    def get(self, name: str, *, overall: bool = False, abridged: bool = False) -> pd.DataFrame:
        """A table. Under `by` it has a row per group, unless `overall` is asked for."""
        if not isinstance(name, str) or name not in TABLE_SPECS:
            raise UsageError(f'There is no table "{name}". {did_you_mean(str(name), TABLE_SPECS)}')
        if name == NOTES.name:
            self._others()
        split = self.is_split(name) and not overall
        compute = table_function(name, abridged=abridged)
        if (compute, split) not in self._computed:
            if split:
                from arena._analysis.groups import grouped

                table = grouped(self.evidence, compute)
            else:
                table = self.evidence.once(compute)
            self._computed[compute, split] = table
        return self._computed[compute, split]

    def is_split(self, name: str) -> bool:
        return self.options.by is not None and TABLE_SPECS[name].split_by_group

    def whole(self) -> dict[str, pd.DataFrame]:
        """The tables of a whole report."""
        return self._others() | {NOTES.name: self.get(NOTES.name)}

    def _others(self) -> dict[str, pd.DataFrame]:
        specs = (spec for spec in TABLE_SPECS.values() if spec.included(self.options) and spec is not NOTES)
        return {spec.name: self.get(spec.name, abridged=True) for spec in specs}

    def warnings(self) -> list[str]:
        """The worst few remarks on the data, and on the tables that have been computed so far."""
        self.evidence.once(warn_of_data)
        return self.evidence.remarks.warnings()

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that is needed to say how the numbers were made."""
        configured = self.evidence.observations.rows(
            "SELECT role, name, version, settings FROM participants WHERE settings IS NOT NULL ORDER BY name"
        )
        settings: dict[str, Any] = {"version": VERSION, **dataclasses.asdict(self.options)}
        settings |= {"confidence": 0.95, "clustered_by": "item", "critics": {}, "raters": {}, "answerers": {}}
        for role, name, version, stored in configured:
            settings.setdefault(f"{role}s", {})[name] = {**json.loads(stored), "version": version}
        return settings
