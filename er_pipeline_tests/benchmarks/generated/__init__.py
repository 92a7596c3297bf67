"""Seeded, labelled tables of many kinds, to fit and test what should hold for any table."""

from .tables import KINDS, Generated, Source, generate, write

__all__ = ["KINDS", "Generated", "Source", "generate", "write"]
