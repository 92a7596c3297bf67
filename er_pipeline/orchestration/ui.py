"""The Dagster webserver and daemon, on one project."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from er_pipeline.errors import InputError
from er_pipeline.orchestration.history import dagster_home

HOST = "127.0.0.1"
POLL_SECONDS = 0.1


def serve(folder: Path, port: int, on_ready: Callable[[str], object]) -> NoReturn:
    """Until interrupted, which stops every process that it started. `on_ready` gets the URL once that answers."""
    port = _free_port(port)
    home = dagster_home(folder)
    # Unlike a signal, a message on this pipe waits until Dagster is ready to stop in order.
    listen, tell = os.pipe()
    command = [sys.executable, "-m", "dagster", "dev", "--host", HOST, "--port", str(port), "--log-level", "warning"]
    command += ["--module-name", "er_pipeline.orchestration.location", "--shutdown-pipe", str(listen)]
    environment = os.environ | {"DAGSTER_HOME": str(home), "ER_PROJECT": str(folder), "PYTHONWARNINGS": "ignore"}
    # In its own session, so that Ctrl-C reaches only this process, which then stops the others in order.
    process = subprocess.Popen(command, cwd=home, env=environment, stdout=2, pass_fds=[listen], start_new_session=True)
    try:
        while not _answers(port):
            if process.poll() is not None:
                raise ChildProcessError("The Dagster UI did not start. Its messages are above.")
            time.sleep(POLL_SECONDS)
        on_ready(f"http://{HOST}:{port}")
        process.wait()
        raise ChildProcessError("The Dagster UI stopped by itself. Its messages are above.")
    finally:
        os.write(tell, b"SHUTDOWN\n")
        try:
            process.wait()
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            os.close(tell)
            os.close(listen)


def _free_port(port: int) -> int:
    """`port` itself, or for 0 one that the system chooses."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used: {error}. Choose another with --port.") from None


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
