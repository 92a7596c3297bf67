"""Gzipped files, which the readers of text take for plain ones."""

import gzip
import zlib
from pathlib import Path

from er_pipeline.errors import InputError
from er_pipeline.formats.limits import check_unpacked

PIECE_BYTES = 1 << 20
TRUSTED_BYTES = 1 << 29  # beyond this, a file is measured before any more of it is kept


class Gzipped(Path):
    """A path whose bytes are the unpacked ones."""

    def read_bytes(self) -> bytes:
        pieces, size = [], 0
        try:
            with gzip.open(self) as file:
                while piece := file.read(PIECE_BYTES):
                    check_unpacked(size := size + len(piece), self)
                    if size <= TRUSTED_BYTES:
                        pieces.append(piece)
                if size <= TRUSTED_BYTES:
                    return b"".join(pieces)
                pieces.clear()
                file.seek(0)
                return file.read()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self} cannot be unpacked: {error}. Copy or export it again.") from None
