"""Writes the list of kernels to compile ahead, from a run of the example. An argument names another file for it."""

import sys
import tempfile
from pathlib import Path

from numba.core.dispatcher import Dispatcher

from er_pipeline import Project
from er_pipeline.compiling.signatures import LIST, line_for

EXAMPLE = Path(__file__).parents[2] / "data" / "customers.csv"


def record(target):
    lines, first_call = [], Dispatcher._compile_for_args

    def recording(kernel, *arguments):
        lines.append(line_for(kernel.py_func, map(kernel.typeof_pyval, arguments)))
        return first_call(kernel, *arguments)

    Dispatcher._compile_for_args = recording
    with tempfile.TemporaryDirectory() as folder:
        Project(folder).refresh(EXAMPLE)
    target.write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)), encoding="utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]) if sys.argv[1:] else LIST)
