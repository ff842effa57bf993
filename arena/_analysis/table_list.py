"""Every report table. To add one, add a `TableSpec` to its topic's `specs.py`, and see `table_functions`."""

from arena._analysis.agreement.specs import SPECS as AGREEMENT
from arena._analysis.calibrated.specs import SPECS as CALIBRATED
from arena._analysis.correctness.specs import SPECS as CORRECTNESS
from arena._analysis.errors.specs import SPECS as ERRORS
from arena._analysis.judges.specs import SPECS as JUDGES
from arena._analysis.layout import Layout, text
from arena._analysis.panel.specs import SPECS as PANEL
from arena._analysis.rankings.specs import SPECS as RANKINGS
from arena._analysis.scores.specs import SPECS as SCORES
from arena._analysis.spec import TableSpec

NOTES = TableSpec(
    "notes",
    "Every remark on the data and the tables, worst first. The first three may be the report's warnings.",
    {"level note": str},
    Layout("Notes", "", [text("level"), text("note")]),
    section="notes",
    unfolded=0,
    overview="never",
)

#: In the order of the HTML report, within each of its sections. `notes` is on the others, so it is last.
SPECS_BY_TOPIC = [*CALIBRATED, *RANKINGS, *ERRORS, *CORRECTNESS, *SCORES, *AGREEMENT, *JUDGES, *PANEL, NOTES]
TABLE_SPECS = {spec.name: spec for spec in sorted(SPECS_BY_TOPIC, key=lambda spec: spec not in RANKINGS)}
