"""What a report says to people, before any format is chosen."""

from dataclasses import dataclass, field

from arena._analysis.claims.standing import leading_target
from arena._analysis.table_list import TABLE_SPECS
from arena._analysis.tables import Tables
from arena._report.arrange import grids
from arena._report.findings import findings
from arena._report.formats.data import records
from arena._report.grid import Grid
from arena._report.methods import methods, signature


@dataclass(frozen=True)
class Case:
    """One comparison, with each of its texts under a heading."""

    title: str
    texts: list[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Document:
    findings: list[str] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    #: One sentence for each judge, on whether it can stand in for people.
    conclusions: list[str] = field(default_factory=list)
    #: The tables that have rows but no grid here.
    left_out: list[str] = field(default_factory=list)
    #: Whether there is a longer report.
    is_short: bool = False
    methods: str = ""
    warnings: list[str]
    signature: str


def one_table(tables: Tables, name: str) -> Document:
    """The table for a paper comes with the paragraph on methods."""
    shown = grids(tables, name)
    paragraph = methods(tables) if name == "focus" else ""
    return Document(grids=shown, methods=paragraph, warnings=tables.warnings(), signature=signature(tables))


def overview(tables: Tables, *, most_rows: int, detail: bool) -> Document:
    """The main tables, and with `detail` the others too. One with more than `most_rows` is only named."""
    shown, left_out = [], []
    by_scores = leading_target(tables.evidence) is not None
    names = tables_with_rows(tables, trivial=detail)
    for name in sorted(names, key=lambda name: not (by_scores and TABLE_SPECS[name].section == "scores")):
        spec = TABLE_SPECS[name]
        found = grids(tables, name, brief=True) if detail or spec.overview != "never" else []
        rows = sum(len(grid.cells) for grid in found)
        if rows and (rows <= most_rows or spec.overview == "always"):
            shown += found
        else:
            left_out.append(name)
    return Document(
        findings=findings(tables),
        grids=shown,
        # These rest on the few items on which people happened to label two texts.
        conclusions=[] if by_scores else tables.get("conclusions").sentence.tolist(),
        left_out=left_out,
        methods=methods(tables),
        warnings=tables.warnings(),
        signature=signature(tables),
    )


def tables_with_rows(tables: Tables, *, trivial: bool = False) -> list[str]:
    """Their names. `conclusions` is not among them: it is shown as sentences."""
    names = []
    for name, table in tables.whole().items():
        is_trivial = TABLE_SPECS[name].layout.trivial
        if (
            name != "conclusions"
            and len(table)
            and (trivial or not is_trivial or not is_trivial(records(table)))
        ):
            names.append(name)
    return names
