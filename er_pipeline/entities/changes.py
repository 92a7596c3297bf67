"""`er export changes`: what has become of each record and entity since an earlier run."""

from pathlib import Path

import pyarrow as pa

from er_pipeline.entities.ledger import load_ledger, redirects
from er_pipeline.errors import InputError
from er_pipeline.storage.database import connect
from er_pipeline.storage.transfer import fetch_table

EARLIER = """
CREATE TABLE earlier AS SELECT source, record_id AS old_record_id, record_id, entity_id AS old_entity_id FROM (
    SELECT source, record_id, entity_id FROM placements WHERE since_run <= $since
    UNION ALL SELECT source, record_id, entity_id FROM history WHERE since_run <= $since AND $since < until_run
)
"""
# An edit may give a row the id of one that was removed before, which is not thereby back.
DISPLACED = """
UPDATE earlier SET record_id = NULL FROM edits
WHERE run = $run AND earlier.source = edits.source AND earlier.record_id = edits.record_id
"""
EDITED = """
UPDATE earlier SET record_id = edits.record_id FROM edits
WHERE run = $run AND earlier.source = edits.source AND earlier.record_id = edits.old_record_id
"""
CHANGES = """
WITH paired AS (
    SELECT source, now.record_id, old_record_id, old_entity_id, entity_id
    FROM earlier FULL JOIN placements AS now USING (source, record_id)
), fates AS (
    SELECT old_entity_id, CASE
        WHEN old_entity_id IN (SELECT old_entity_id FROM redirects SEMI JOIN placements USING (entity_id)) THEN 'merged'
        WHEN old_entity_id NOT IN (SELECT entity_id FROM placements) THEN 'gone'
        WHEN bool_or(entity_id != old_entity_id) THEN 'split'
        ELSE 'kept' END AS old_entity_status
    FROM paired WHERE old_entity_id IS NOT NULL GROUP BY old_entity_id
)
SELECT source, coalesce(record_id, old_record_id) AS record_id, old_record_id, old_entity_id, entity_id,
    CASE
        WHEN old_entity_id IS NULL THEN 'added'
        WHEN entity_id IS NULL THEN 'removed'
        WHEN entity_id != old_entity_id THEN 'moved'
        ELSE 'kept' END AS record_status,
    old_entity_status,
    CASE WHEN entity_id > ? THEN 'new' WHEN entity_id IS NOT NULL THEN 'kept' END AS entity_status
FROM paired LEFT JOIN fates USING (old_entity_id)
ORDER BY source, length(coalesce(paired.record_id, old_record_id)), 2, old_entity_id
"""


def changes_table(folder: Path, since: int | None = None) -> pa.Table:
    """One row per record of the last run or of run `since`: by default the run before, and 0 is before the first."""
    ledger = load_ledger(folder)
    last = len(ledger.runs)
    since = last - 1 if since is None else since
    if not 0 <= since <= last:
        raise InputError(f"--since {since}: there is no such run. The last is {last}, and 0 means before the first.")
    with connect() as connection:
        for name in "placements", "history", "edits":
            connection.register(name, getattr(ledger, name))
        connection.register("redirects", redirects(ledger))
        connection.execute(EARLIER, {"since": since})
        for (run,) in connection.execute("SELECT DISTINCT run FROM edits WHERE run > ? ORDER BY 1", [since]).fetchall():
            connection.execute(DISPLACED, {"run": run})
            connection.execute(EDITED, {"run": run})
        last_id = ledger.runs[since - 1].last_entity_id if since else 0
        return fetch_table(connection, CHANGES, [last_id])
