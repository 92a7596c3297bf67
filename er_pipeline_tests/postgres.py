"""A PostgreSQL server of the tests' own, on a free port of this machine."""

import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from os import geteuid
from pathlib import Path

BINARIES = max((path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None)


@contextmanager
def server():
    """Gives its URL and its password."""
    password = f"s3/cr@t:{secrets.token_hex(8)}"
    with tempfile.TemporaryDirectory(prefix="er-postgres-") as folder, socket.socket() as probe:
        owner = {"user": "postgres", "group": "postgres"} if geteuid() == 0 else {}  # it refuses to run as root
        if owner:
            shutil.chown(folder, **owner)

        def run(program, *arguments):
            command = [BINARIES / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, env={}, check=True, stdout=subprocess.DEVNULL, **owner)

        Path(folder, "password").write_text(password)
        Path(folder, "password").chmod(0o644)
        run("initdb", "--username=er", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql://er@127.0.0.1:{port}/postgres", password
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
