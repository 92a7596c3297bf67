"""The entry point: arguments in, a `Project` method called, a summary and an exit status out."""

import json
import os
import signal
import sys
from argparse import Namespace
from contextlib import nullcontext
from typing import Any

from er_pipeline.cli.arguments import build_parser
from er_pipeline.cli.progress import showing_progress
from er_pipeline.cli.startup import quick_process
from er_pipeline.cli.stopping import INTERRUPTED, STOPPED, stopping_promptly
from er_pipeline.cli.wording import WORDINGS
from er_pipeline.errors import InputError, failed_write

DONE, FAILED, BAD_INPUT = 0, 1, 2
SERVERS = ("ui", "review")


def main() -> None:
    arguments = build_parser().parse_args()
    # The servers have processes of their own to end.
    with nullcontext() if arguments.command in SERVERS else stopping_promptly(), quick_process():
        status = execute(arguments)
    sys.exit(status)


def execute(parsed: Namespace) -> int:
    """Run one command and return its exit status."""
    arguments = dict(vars(parsed))
    command, as_json = arguments.pop("command"), arguments.pop("json")
    try:
        with showing_progress():
            summary = _call(command, arguments, as_json=as_json)
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        print(STOPPED, file=sys.stderr)
        return DONE if command in SERVERS else INTERRUPTED
    except Exception as error:
        if not (cause := failed_write(error)):
            raise
        print(f"The project cannot be written: {cause}. Make room, and run the command again.", file=sys.stderr)
        return FAILED
    _report(command, summary, as_json=as_json)
    return DONE


def _call(command: str, arguments: dict[str, Any], *, as_json: bool) -> Any:
    from er_pipeline.api.project import Project

    project = Project(arguments.pop("project"))
    if command in SERVERS:
        # Also where a shell has started us in the background with SIGINT ignored, which Dagster would inherit.
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, signal.default_int_handler)
        arguments["on_ready"] = lambda summary: _report(command, summary, as_json=as_json)
    if command == "match":
        return project.match_file(**arguments)
    if command == "label":
        given = arguments.keys() - {"who"}
        if given not in ({"file"}, {"left", "right", "verdict"}):
            raise InputError("Write either `er label A B same|different|unsure|withdraw` or `er label --from FILE`.")
        return project.label_from(**arguments) if "file" in given else project.label(**arguments)
    method = project.refresh if command == "run" else getattr(project, command)
    return method(*arguments.pop("sources", ()), **arguments)


def _report(command: str, summary: dict[str, Any], *, as_json: bool) -> None:
    # The answer to a question can be piped; the rest are messages.
    stream = sys.stdout if as_json or command in ("status", "evaluate", "explain", "simulate", "tune") else sys.stderr
    try:
        print(json.dumps(summary) if as_json else "\n".join(WORDINGS[command](summary)), file=stream, flush=True)
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
