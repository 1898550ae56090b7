"""Commands on a study that uses the extras."""

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from dwm.cli import paper
from dwm.cli.study import repro_study, run_all_jobs, study_of_task, tell_outcome, tell_summary
from dwm.core.errors import DwmError
from dwm_extras.cli import recordings
from dwm_extras.cli.options import is_by_path

if TYPE_CHECKING:
    from dwm.pipeline.study import Study

OWN_NAME = "give this one a name of its own, as in --task mine -S tasks.mine.recording=PATH"


def extras(args: Namespace) -> None:
    """Write the extras' numbers, tables and figure from a study's records."""
    from dwm_extras.report.write import write_extras

    write_extras(args.output)


def _with_compact(args: Namespace) -> None:
    """A task that needs the extras is run with their method too, unless the methods are given."""
    if not any(text.startswith("study.methods") for text in args.overrides):
        methods = args.settings(Namespace(**vars(args) | {"overrides": []})).study.methods
        args.overrides.insert(
            0, f"study.methods={json.dumps([*dict.fromkeys([*methods, 'compact'])])}"
        )


def _tell_outcome(study: "Study") -> None:
    from dwm.analysis.results import Results
    from dwm_extras.recordings.parts import describe_study

    root = Path(study.params.output)
    if any(task.capabilities == {"steps"} for task in study.tasks.values()):  # an environment
        print(f"\n{describe_study(Results(root))}")
    tell_outcome(root)


def _repro_study(args: Namespace) -> None:
    study = repro_study(args)
    root = Path(study.params.output)
    if study.lenders:  # then it has tables, and no report
        from dwm.analysis.baselines import compare

        print(f"\n{compare(root)}\nThe tables are in {root / 'paper/tables'}.")
    else:
        tell_summary(root)
        _tell_outcome(study)


def repro(args: Namespace) -> None:
    if args.task is None:
        if args.camera:
            raise DwmError("--camera needs --task")
        return _repro_study(args)
    if any(text.startswith("study.adapt") for text in args.overrides):
        raise DwmError("--task runs that task alone, with no variants or adaptation")
    from dwm_extras.analysis.numbers import shares
    from dwm_extras.recordings.origins import refuse_namesake
    from dwm_extras.report.write import write_extras
    from dwm_extras.viewing.learned import Learned

    _with_compact(args)
    study = study_of_task(args)
    root, (task,) = Path(study.params.output), study.tasks.values()
    if is_by_path(args.task, study.params):
        refuse_namesake(task.episodes, root, OWN_NAME)
    run_all_jobs(args, study)
    for stage in (paper.stats, paper.figures, paper.tables):
        stage(Namespace(output=root))
    print(f"\n{shares(write_extras(root))}")
    if "steps" in task.capabilities:
        paper.report(Namespace(output=root))
        return _tell_outcome(study)
    report = root / "paper/report.pdf"
    recordings.write_report(Learned(root, task.name), report, report.with_suffix(".json"))
    print(f"The report is {report}.")
