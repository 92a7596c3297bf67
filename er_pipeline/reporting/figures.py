"""The look that all plots share, and saving them. Nothing here touches pyplot or the caller's matplotlib settings."""

import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from er_pipeline.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Without these entries a file would carry the date, and differ each time that it is made.
FORMATS: dict[str, dict[str, Any]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
GREY = "#8a93a1"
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


# The browser sets the text, since it has fonts for every script.
EMBEDDED: dict[str, Any] = {"svg.fonttype": "none", "axes.axisbelow": True, "axes.edgecolor": GREY}


@contextmanager
def _styled(width: float, height: float, more: dict[str, Any]) -> Iterator[Figure]:
    from matplotlib import rcsetup, style
    from matplotlib.figure import Figure

    with style.context(["default", STYLE | more | {"axes.prop_cycle": rcsetup.cycler(color=COLOURS)}]):
        yield Figure((width, height))


class Drawing:
    """A `figure` of this many inches to draw on in a with block. Afterwards `uri` holds it, as SVG."""

    def __init__(self, width: float, height: float) -> None:
        self._inches, self._held, self.uri = (width, height), ExitStack(), ""

    def __enter__(self) -> Drawing:
        self._held.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        self.figure = self._held.enter_context(_styled(*self._inches, EMBEDDED))
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._held:
            if failure is None:
                image = BytesIO()
                self.figure.savefig(image, format="svg", metadata=FORMATS[".svg"])
                self.uri = f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"

    @staticmethod
    def count_up(axes: Axes) -> None:
        """Label a logarithmic y axis with plain counts. Its own labels are formulas, which STYLE turns off."""
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.grid(visible=False, axis="x")


@contextmanager
def figure_at(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure of this many inches to draw on. It is saved once the block ends, in the format that `path` names."""
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: the extension decides the plot's format. Use one of {', '.join(FORMATS)}.")
    image = BytesIO()
    with _styled(width, height, {}) as figure:
        yield figure
        figure.savefig(image, format=suffix[1:], metadata=FORMATS[suffix])
    try:
        path.write_bytes(image.getvalue())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
