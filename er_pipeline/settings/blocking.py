"""The `[blocking]` and `[pruning]` sections."""

from er_pipeline.settings.section import Section


class BlockingSettings(Section):
    pass


class PruningSettings(Section):
    pass
