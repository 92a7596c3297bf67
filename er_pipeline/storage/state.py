"""The `state/` folder, which cannot be rebuilt, and its format version."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from er_pipeline.errors import InputError

FORMAT = 1
VERSION_FILE = "format.json"  # plain text, so that any release can read it whatever the other files have become


def state_folder(project: Path) -> Path:
    """Where the project's state is, or will be. State of a later release is refused before anything opens it."""
    folder = project / "state"
    path = folder / VERSION_FILE
    try:
        version = int(json.loads(path.read_bytes())["format"])
    except FileNotFoundError:
        return folder
    except ValueError, KeyError, TypeError:
        raise InputError(f"{path} is damaged. Restore {folder} from a backup.") from None
    if version > FORMAT:
        raise InputError(
            f"{folder} has format {version}, and this release of er-pipeline reads up to format {FORMAT}.\n"
            "Upgrade er-pipeline. The state has not been changed."
        )
    return folder


@contextmanager
def creating_state(project: Path) -> Iterator[None]:
    """Make the folder and its version file, unless they exist, and keep others from creating files there meanwhile."""
    # Not the project's lock, for which a judgement would have to wait until a run has ended.
    with FileLock(project / ".state.lock"):
        path = state_folder(project) / VERSION_FILE
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            temporary = path.with_suffix(".tmp")
            temporary.write_text(json.dumps({"format": FORMAT}) + "\n")
            flush(temporary)
            temporary.replace(path)
        flush(project)
        yield


def project_id(project: Path) -> str:
    """Tells this project from any other, wherever its folder is moved. Made when it is first asked for."""
    path = state_folder(project) / "project_id"
    if not path.exists():
        with creating_state(project):
            if not path.exists():
                temporary = path.with_suffix(".tmp")
                temporary.write_text(uuid.uuid4().hex + "\n")
                flush(temporary)
                temporary.replace(path)
                flush(path.parent)
    return path.read_text().strip()


def flush(path: Path) -> None:
    """Make a file's content, or a folder's names, outlast a power cut."""
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
