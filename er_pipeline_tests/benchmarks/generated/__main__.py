"""Write one table of each kind, with moderate noise and duplication."""

import argparse
from pathlib import Path

from . import KINDS, generate, write
from .plan import MODERATE

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="gets one subfolder per kind")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--rows", type=int, default=3000)
arguments = parser.parse_args()
for name, kind in KINDS.items():
    write(generate(name, arguments.seed, arguments.rows, **MODERATE | kind.usual), arguments.folder / name)
