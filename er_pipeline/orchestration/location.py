"""The code location that `er ui` loads: the project that ER_PROJECT names."""

import os
from pathlib import Path

from er_pipeline.orchestration.definitions import build_definitions

defs = build_definitions(Path(os.environ["ER_PROJECT"]), alone=True)
