"""Ctrl-C at the moments when a library turns it into another error. Timing alone would rarely hit them."""

import subprocess
import sys

import pytest

PRELUDE = """
import os, signal, threading, duckdb

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it

def in_a_query(*arguments, **options):
    query = duckdb.connect().sql("SELECT sum(hash(range)) FROM range(50_000_000)")
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    while True:  # and not one endless query, since DuckDB may let a worker finish before it reports the signal
        query.fetchall()

def in_an_import(*arguments, **options):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        pass
    raise ImportError("initialization failed")

def not_at_all(*arguments, **options):
    raise ImportError("initialization failed")
"""


def python(code):
    return subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True, text=True, timeout=120)


def status_command(moment):
    return python(f"""
import sys, er_pipeline
from er_pipeline.cli.main import main
er_pipeline.Project.status = {moment}
sys.argv = ["er", "status"]
main()
""")


@pytest.mark.parametrize("moment", ["in_a_query", "in_an_import"])
def test_a_command_says_only_that_it_stopped(moment):
    done = status_command(moment)
    assert (done.returncode, set(done.stderr.splitlines())) == (130, {"Stopped."})


def test_a_fault_without_ctrl_c_is_shown():
    done = status_command("not_at_all")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "ImportError: initialization failed")


@pytest.mark.parametrize("place", ["__init__", "materialize"])
def test_a_run_from_python_raises_keyboard_interrupt(workplace, place):
    done = python(f"""
from er_pipeline import Project
from er_pipeline.orchestration.workbench import Workbench
Workbench.{place} = in_a_query
try:
    Project().refresh("customers.csv")
except KeyboardInterrupt:
    print("interrupted")
""")
    assert done.stdout == "interrupted\n", done.stderr


def test_ctrl_c_while_the_history_closes_leaves_no_traceback(project):
    done = python("""
import sqlalchemy
from pathlib import Path
from er_pipeline.orchestration.instance import open_instance
try:
    with open_instance(Path("er_project")) as instance:
        instance.get_runs()
        sqlalchemy.engine.default.DefaultDialect.do_close = lambda *_: signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("interrupted")
""")
    assert (done.stdout, done.stderr) == ("interrupted\n", "")
