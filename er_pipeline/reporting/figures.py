"""The look that all plots share, and saving them. Nothing here touches pyplot or the caller's matplotlib settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from er_pipeline.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without these entries a file would carry the date, and differ each time that it is made.
FORMATS: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "font.size": 9,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 110,
    "svg.hashsalt": "er-pipeline",
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.markersize": 4,
}


@contextmanager
def figure_at(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of this many inches to draw on. It is saved once the block ends, in the format that `path` names."""
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: the extension decides the plot's format. Use one of {', '.join(FORMATS)}.")
    from matplotlib import rcsetup, style
    from matplotlib.figure import Figure

    image = BytesIO()
    with style.context(["default", STYLE | {"axes.prop_cycle": rcsetup.cycler(color=COLOURS)}]):
        figure = Figure((width, height))
        yield figure
        figure.savefig(image, format=suffix[1:], metadata=FORMATS[suffix])
    try:
        path.write_bytes(image.getvalue())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
