"""The entry point: parse, run, and print a user's error as one line."""

import argparse
import io
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from dwm.cli import by_hand, options, paper, paper_scale, study
from dwm.core import extensions
from dwm.core.errors import DwmError, UnknownError
from dwm.core.processes import end_with_dvc


class _FirstTry(argparse.ArgumentParser):
    """What it cannot parse may be a command or a flag of another package's."""

    def error(self, message: str) -> NoReturn:
        raise UnknownError(message)


def _run(
    arguments: Sequence[str], kind: type[argparse.ArgumentParser], more: Iterable[Callable] = ()
) -> None:
    parser = kind("dwm", description="Train, plan with and compare LeWM and DWM.")
    parser.set_defaults(settings=options.settings, study=options.study)
    commands: Any = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for group in (study, paper_scale, by_hand, paper):
        group.add_commands(commands)
    for extend in more:
        extend(parser, commands)
    args = parser.parse_args(arguments)
    if getattr(args, "cpu", False):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    args.run(args)


def _run_with_any_package(arguments: Sequence[str]) -> None:
    """By ourselves; or, if that meets a name that we lack, with what other packages add."""
    if not arguments or {"-h", "--help"} & set(arguments):
        return _run(arguments, argparse.ArgumentParser, extensions.installed("commands"))
    try:
        return _run(arguments, _FirstTry)
    except UnknownError as error:
        more = extensions.for_unknown("commands", error)
    return _run(arguments, argparse.ArgumentParser, more)


def _left_out_of_the_copy(message: str) -> str:
    """A temporary or queued experiment runs in a copy, which has only the files that git knows."""
    checkout = os.environ.get("DVC_ROOT")
    if not checkout or os.path.samefile(checkout, "."):
        return ""
    listing = ["git", "-C", checkout, "ls-files", "-z", "--others", "--exclude-standard"]
    untracked = os.fsdecode(subprocess.run(listing, capture_output=True).stdout).split("\0")
    words = set(re.findall(r"[\w-]+", message))
    wanted = [name for name in untracked if Path(name.removesuffix("/__init__.py")).stem in words]
    if not wanted:
        return ""
    return f". An experiment has only the files that git knows: run `git add {shlex.join(wanted)}`"


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have any character or byte
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    end_with_dvc()
    try:
        _run_with_any_package(sys.argv[1:] if arguments is None else arguments)
    except (DwmError, OSError) as error:
        sys.exit(f"dwm: {error}{_left_out_of_the_copy(str(error))}")
    except KeyboardInterrupt:
        print("dwm: stopped; run the same command to go on from here", file=sys.stderr)
        sys.exit(130)
