"""What the workbook's reader does not tell: how far a sheet reaches, and which numbers show leading zeros."""

import re
from collections.abc import Iterator
from functools import reduce
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from er_pipeline.errors import InputError
from er_pipeline.formats.limits import MAX_SHEET_CELLS

DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]')
HEAD_BYTES = 4096  # the dimension comes before the cells
PADDING = re.compile(r"[+(]*0[0 ()\-]*0")  # as for postcodes (00000) and phone numbers (000-000-0000)


def sheet_part(archive: ZipFile, name: str) -> str:
    """The name in the archive of the sheet's XML."""
    sheets = {sheet.get("name"): sheet for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")}
    link = next(value for key, value in sheets[name].items() if key.endswith("}id"))
    target = {part.get("Id"): part.attrib["Target"] for part in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    return target[link][1:] if target[link].startswith("/") else f"xl/{target[link]}"


def check_extent(archive: ZipFile, part: str, where: str) -> None:
    """One stray cell in a far corner would have the reader allocate all the cells before it."""
    with archive.open(part) as file:
        stated = DIMENSION.search(file.read(HEAD_BYTES))
    if stated and _column(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
        return
    # The stated extent also counts cells that are only formatted.
    letters, last = {b"A"}, 0
    for cell in FILLED_CELL.finditer(archive.read(part)):
        letters.add(cell[1])
        last = max(last, int(cell[2]))
    if _column(widest := max(letters, key=_column)) * last > MAX_SHEET_CELLS:
        raise InputError(
            f"{where} reaches to column {widest.decode()} and row {last:,}, and the limit is {MAX_SHEET_CELLS:,} "
            "cells.\nDelete any stray cells outside the table, or save it as CSV."
        )


def padded_numbers(archive: ZipFile, part: str) -> Iterator[tuple[int, int, str]]:
    """Row, column and text of each whole number whose format fills it up with zeros."""
    if not (layouts := _padding_styles(archive)):
        return
    pattern = rb'<c r="([A-Z]+)(\d+)" s="(%b)"(?: t="n")?>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>(\d+)(?:\.0)?</v>'
    for cell in re.finditer(pattern % b"|".join(layouts), archive.read(part)):
        layout = layouts[cell[3]]
        digits = cell[4].decode().zfill(places := layout.count("0"))
        first = len(digits) - places + 1  # the first place takes the digits that are over
        yield int(cell[2]) - 1, _column(cell[1]) - 1, layout.replace("0", "{}").format(digits[:first], *digits[first:])


def _padding_styles(archive: ZipFile) -> dict[bytes, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = {
        entry.get("numFmtId"): re.sub(r'[\\"]', "", entry.get("formatCode", ""))
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: code for number, code in enumerate(used) if PADDING.fullmatch(code)}


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0)
