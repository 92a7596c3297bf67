"""Keeping a spreadsheet from running a CSV file's cells as formulas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from er_pipeline.arrays import text_bytes
from er_pipeline.formats.sheets import TEXT

FORMULA = r"^\s*[=+\-@]"
FIRST_BYTES = np.frombuffer(b"=+-@ \t\n\f\r", np.uint8)  # with which FORMULA can start
SIGNED_NUMBER = r"[+\-]\s*[\d(.,\p{Sc}](?:[\pL\pN\pZ\s\p{Sc}\p{Pd}().,;:/#%']|[eE]\+|[,;/]\s*\+)*"  # or phone numbers
HANDLES = r"@[\pL\pN\pM_.@,\s/\-]*"
DASHES = r"[+\-\s]*"
HARMLESS = rf"^\s*(?:{SIGNED_NUMBER}|{HANDLES}|{DASHES})$"
FUNCTION_CALL = r"\pL[\pN.]*\s*\("


def defused(texts: pa.Array) -> pa.Array:
    """The large_string array, with an apostrophe before each formula."""
    starts, data = text_bytes(texts)
    if not len(data) or not np.isin(data.take(starts[:-1], mode="clip"), FIRST_BYTES, kind="table").any():
        return texts
    harmless = pc.and_not(pc.match_substring_regex(texts, HARMLESS), pc.match_substring_regex(texts, FUNCTION_CALL))
    runs = pc.and_not(pc.match_substring_regex(texts, FORMULA), harmless)
    return pc.if_else(runs, pc.binary_join_element_wise(pa.scalar("'", TEXT), texts, pa.scalar("", TEXT)), texts)
