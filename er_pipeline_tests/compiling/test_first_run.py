import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from er_pipeline.cli.progress import showing_progress
from er_pipeline.compiling.signatures import line_for, listed, read_line
from er_pipeline.progress import log

ONE_KERNEL = """
import logging, pyarrow as pa
from er_pipeline.formats.hashing import _fnv1a, hash_texts
logging.basicConfig(level="INFO")
hash_texts(pa.array(["a"], pa.large_string()))
print(_fnv1a.stats.cache_misses.total(), flush=True)
"""
# Even root cannot make a folder under a file, so this stands in for a folder that is read-only.
NOWHERE = f"{os.devnull}/folder"
READ_ONLY = f"""
from numba.core.caching import InTreeCacheLocator
InTreeCacheLocator.get_cache_path = lambda self: {NOWHERE!r}
"""


def test_the_list_is_that_of_a_run(tmp_path):
    subprocess.run([sys.executable, "-m", "er_pipeline_tests.compiling.record", tmp_path / "list"], check=True)
    used = (tmp_path / "list").read_text().splitlines()
    assert set(used) == set(listed()), "Renew it with: python -m er_pipeline_tests.compiling.record"


def test_each_kernel_is_listed_once_and_reads_back():
    read = [read_line(line) for line in listed()]
    assert [line_for(kernel.py_func, signature) for kernel, signature in read] == listed()
    assert len({kernel for kernel, _ in read}) == len(read)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_second_process_compiles_the_last_kernels_and_ends_with_the_first(tmp_path, ending):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHON_CPU_COUNT": "2"}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    last, first = (read_line(listed()[at])[0].__name__ for at in (-1, 0))
    with subprocess.Popen([sys.executable, "-c", f"{ONE_KERNEL}input()"], env=environment, **pipes) as run:
        run.stdout.readline()
        [second] = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        wait_until(lambda: any(tmp_path.rglob(f"*.{last}-*.nbc")))
        run.send_signal(ending)
        assert b"Later runs skip this" in run.communicate()[1]
    wait_until(lambda: not is_running(second))
    assert not any(tmp_path.rglob(f"*.{first}-*.nbc"))


def run_without_a_home(temporary):
    places = {"NUMBA_CACHE_DIR": "", "HOME": NOWHERE, "XDG_CACHE_HOME": NOWHERE, "TMPDIR": str(temporary)}
    environment = os.environ | places | {"PYTHON_CPU_COUNT": "1"}
    command = [sys.executable, "-c", READ_ONLY + ONE_KERNEL]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_a_read_only_installation_without_a_home_compiles_once(tmp_path):
    first, second = (run_without_a_home(tmp_path) for _ in range(2))
    assert (first.stdout, second.stdout, second.stderr) == ("1\n", "0\n", "")


def test_a_temporary_folder_that_is_open_to_others_is_not_used(tmp_path):
    folder = tmp_path / f"er-pipeline-{os.getuid()}"
    folder.mkdir()
    folder.chmod(0o777)
    assert "set NUMBA_CACHE_DIR" in run_without_a_home(tmp_path).stderr
    assert not any(folder.iterdir())


def test_the_reason_for_waiting_outlasts_later_steps(monkeypatch, capsys):
    monkeypatch.setattr("er_pipeline.cli.progress.PATIENCE_SECONDS", 3600)
    with showing_progress():
        log.info("Reading")
        log.info("Compiling", extra={"lasting": True})
        log.info("Profiling")
        log.info("Cleaning")
        log.handlers[-1].wake()
    assert capsys.readouterr().err == "Compiling\nCleaning\n"
