import subprocess
import sys

MODULE = """
from er_pipeline.kernels import kernel

@kernel
def twice(number):
    return 2 * number
"""
CALLER = """
from doubling import twice
print(flush=True)
input()
print(twice(21), twice.stats.cache_misses.total())
"""


def test_of_two_processes_only_one_compiles_a_kernel(tmp_path):
    (tmp_path / "doubling.py").write_text(MODULE)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    callers = [subprocess.Popen([sys.executable, "-c", CALLER], cwd=tmp_path, **pipes) for _ in range(2)]
    for caller in callers:
        caller.stdout.readline()
    for caller in callers:
        print(file=caller.stdin, flush=True)
    assert sorted(caller.communicate()[0] for caller in callers) == ["42 0\n", "42 1\n"]
