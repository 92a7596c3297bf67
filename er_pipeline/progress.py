"""Where long work says what it is doing. The command line shows it; a library user may attach a handler."""

import logging

log = logging.getLogger("er_pipeline")
