"""The entry point: parse, run, and print a user's error as one line."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from dwm.cli import adapt, benchmark, by_hand, paper, paper_scale, recordings, study
from dwm.core.errors import DwmError
from dwm.core.processes import end_with_dvc


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "dwm", description="Train, plan with and compare LeWM, DWM and Compact."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for group in (study, paper_scale, recordings, by_hand, adapt, benchmark, paper):
        group.add_commands(commands)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have any character or byte
        sys.stdout.reconfigure(errors="backslashreplace")
    args = parser.parse_args(arguments)
    if getattr(args, "cpu", False):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    end_with_dvc()
    try:
        args.run(args)
    except (DwmError, OSError) as error:
        sys.exit(f"dwm: {error}")
    except KeyboardInterrupt:
        print("dwm: stopped; run the same command to go on from here", file=sys.stderr)
        sys.exit(130)
