"""The `label_queue` stage: a session's first questions, by the ids that a user knows."""

import numpy as np
import pyarrow as pa

from er_pipeline.entities.tables import LabelQueue, Questions
from er_pipeline.formats.lookup import source_names
from er_pipeline.formats.records import RawRecords
from er_pipeline.formats.sheets import TEXT
from er_pipeline.learning.session import Session


def queue_questions(session: Session, raw: RawRecords, count: int) -> LabelQueue:
    asked = session.questions(count)
    left, right = np.array([(question.left, question.right) for question in asked], np.int32).reshape(-1, 2).T
    return LabelQueue(
        Questions(
            left_source=source_names(raw, raw.records.source[left]),
            left_id=raw.records.record_id.take(left),
            right_source=source_names(raw, raw.records.source[right]),
            right_id=raw.records.record_id.take(right),
            probability=np.array([question.probability for question in asked], np.float32),
            reason=pa.array([question.reason for question in asked], TEXT),
        )
    )
