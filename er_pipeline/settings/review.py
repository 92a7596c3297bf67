"""The `[review]` section."""

from typing import Annotated, Literal

from pydantic import Field

from er_pipeline.settings.section import Section


class ReviewSettings(Section):
    queue_size: Annotated[int, Field(ge=1, le=1000)] = 50
    """How many questions `label_queue` holds."""
    choice: Literal["active", "random"] = "active"
    """How questions are chosen. "random" is the baseline that active learning is measured against."""
    quiet_seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 60
    """Under `er ui`, new judgements retrain the model once there has been no further one for this long."""
    retries: Annotated[int, Field(ge=0)] = 2
    """How often such a run is tried again if it fails."""
