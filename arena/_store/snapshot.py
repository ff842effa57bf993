"""One moment of a study, copied into memory for analysis or export."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from arena._core.observations import Observations
from arena._core.records import PARTICIPANTS, TABLES, Table
from arena._store.database import Database, Transaction
from arena._store.participants import Participant, participants

#: No analysis reads these, and they are most of a study's bytes.
_RAW = ("reply", "sent")


def snapshot(database: Database, *, raw: bool = False) -> Observations:
    """Every observation. Only `raw` gives replies, the settings that were sent, and criteria's wordings."""
    with database.read() as reading:
        return copy_study(reading, participants(reading), {}, raw=raw)


def copy_study(
    reading: Transaction, everyone: Sequence[Participant], criteria: Mapping[str, str], *, raw: bool
) -> Observations:
    """A snapshot with these participants, and with the criteria in `criteria` under their new names."""
    observations = Observations()
    named = [
        {**asdict(participant), "name": participant.shown_name, "excluded": int(participant.excluded)}
        for participant in everyone
        if raw or participant.role != "criterion"
    ]
    for wording in (row for row in named if row["role"] == "criterion"):
        wording["name"] = criteria.get(wording["name"], wording["name"])
    observations.stage("stored_participants", {"id": "BIGINT", **PARTICIPANTS.columns}, named)
    observations.add_query(PARTICIPANTS, "FROM stored_participants")
    for table in TABLES:
        if table is not PARTICIPANTS:
            _copy(reading, table, observations, criteria, raw)
    return observations


def _copy(
    reading: Transaction, table: Table, observations: Observations, criteria: Mapping[str, str], raw: bool
) -> None:
    wanted = [column for column in table.columns if raw or column not in _RAW]
    filled = ["nullif(criterion, '')" if column == "criterion" else column for column in wanted]
    counts = reading.rows(f"SELECT {', '.join(f'count({value})' for value in filled)} FROM {table.name}")[0]
    # Most columns of an imported table are empty throughout, and fetching them is not free.
    columns = [column for column, count in zip(wanted, counts, strict=True) if count]
    if not columns:
        return
    stored = f"stored_{table.name}"
    types = {name: "BIGINT" if name in table.participants else table.columns[name] for name in columns}
    db = observations.db
    observations.stage(stored, types, [])
    for batch in reading.batches(f"SELECT {', '.join(columns)} FROM {table.name}"):
        observations.append_rows(stored, batch)
    if "criterion" in columns:
        for old, new in criteria.items():
            db.execute(f"UPDATE {stored} SET criterion = ? WHERE criterion = ?", (new, old))
    selected = ", ".join(
        f"{column}_is.name AS {column}" if column in table.participants else f"{stored}.{column}"
        for column in columns
    )
    joins = " ".join(
        f"JOIN stored_participants {column}_is ON {column}_is.id = {stored}.{column}"
        for column in table.participants
    )
    observations.add_query(table, f"SELECT {selected} FROM {stored} {joins}")
