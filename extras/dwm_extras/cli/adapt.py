"""`dwm adapt`: a trained model and a little experience of a changed world, to a new checkpoint."""

import contextlib
from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli.options import add_settings, command, positive
from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm_extras.cli.options import settings

CLIPS = 32
USUAL_FILE = Path("runs/adapted/model.safetensors")


def _is_adapted(path: Path) -> bool:
    from dwm.core.arrays import read_arrays

    with contextlib.suppress(DwmError):
        return bool(read_arrays(path, "checkpoint")[0]["recipe"].get("adapted"))
    return False


def adapt(args: Namespace) -> None:
    """Fit a trained model to a changed world, from a simulated shift or from a recording."""
    params = settings(args)
    if args.to is None and USUAL_FILE.exists():
        raise DwmError(f"{USUAL_FILE} holds an earlier model; give --to that file, or another")
    args.to = args.to or USUAL_FILE
    if args.to.suffix != ".safetensors":
        raise DwmError(f"{args.to} must end in .safetensors")
    if args.to.resolve() == args.model.resolve():
        raise DwmError(f"--to would overwrite {args.model}; name another file")
    if args.idle and args.episodes:
        raise DwmError("--idle contradicts --episodes; use --clips")
    from dwm.core.documents import merge
    from dwm.core.files import atomic, copy_file, sha256
    from dwm.core.layout import head_file
    from dwm.model.device import reproducible
    from dwm.tasks.registry import build_environment, is_external
    from dwm.training.checkpoint import Checkpoint
    from dwm_extras.adaptation import experience, methods
    from dwm_extras.adaptation.recorded import recorded
    from dwm_extras.cameras.repair import repaired
    from dwm_extras.recipe import extended
    from dwm_extras.recordings.environment import External

    run = Checkpoint.load(args.model, reproducible())
    task, size, count = run.recipe.task, run.model.image_size, args.episodes or args.clips
    own, head = params.tasks.get(task.name), args.model.with_name(head_file(run.recipe.seed))
    if args.to.exists() and not _is_adapted(args.to):
        raise DwmError(f"--to would overwrite {args.to}, which is no adapted model; name another")
    beside = args.to.with_name(head.name)
    same_head = head.exists() and beside.exists() and sha256(head) == sha256(beside)
    others = set(args.to.parent.glob("*.safetensors")) - {
        args.to,
        *args.to.parent.glob("success_head_*"),
    }
    if head.exists() and beside.exists() and not same_head and others:
        raise DwmError(f"{beside} is another model's, as {min(others)} may be; name another folder")
    if args.recording:
        source = External.parse(task.options) if is_external(task) else External()
        null = source.idle_action(run.model.architecture.action_dim)
        idle = args.idle or args.clips is not None
        source = source.but(
            recording=str(args.recording), columns=source.columns.but(state=None), reset_option=None
        )
        # Where actions are targets, the recording's own are what keeps the position.
        clips = recorded(
            source, size, null if idle and not extended(run.recipe).holds else None, count
        )
        if not is_external(task):  # the model knows its background exactly
            clips = (clip._replace(frames=repaired(run.model, clip.frames)) for clip in clips)
    else:
        if own is None or args.shift not in own.shifts:
            known = list(own.shifts if own else ())
            raise DwmError(f"tasks.{task.name}.shifts: {unknown('shift', args.shift, known)}")
        task = task.but(options=merge(task.options, own.shifts[args.shift]))
        idle = not args.episodes
        world = build_environment(task)
        clips = experience.simulated(world, count or CLIPS, idle, own.data.hold, size, task.name)

    way, data = args.way, experience.transitions(run.model, clips)
    if way == methods.AUTO:
        choice = methods.choose(run, data)
        print(choice)
        way, new = choice.method, choice.run
    else:
        new = methods.adapt(run, data, way)
    with atomic(args.to) as draft:  # so that neither is replaced unless both can be written
        Checkpoint(new.recipe.but(task=task), new.model, new.objective).save(draft)
        if head.exists() and not same_head:
            copy_file(head, beside)
    before, after = (data.error(model) for model in (run.model, new.model))
    if way:
        print(
            f"By `{way}`, on {len(data.z)} windows: their one-step error went from {before:.3g} "
            f"to {after:.3g} of that of no change."
        )
    print(f"wrote {args.to}")


def add_commands(commands: Any) -> None:
    parser = command(commands, "adapt", adapt)
    parser.add_argument("model", type=Path, help="a model.safetensors")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--shift", help="a key of tasks.TASK.shifts, to simulate")
    source.add_argument("--recording", type=Path, help="in any format that `dwm inspect` reads")
    amount = parser.add_mutually_exclusive_group()
    amount.add_argument(
        "--clips", type=positive, help=f"in which nobody acts (a shift's default: {CLIPS})"
    )
    amount.add_argument("--episodes", type=positive, help="with actions (a recording's: all)")
    parser.add_argument("--idle", action="store_true", help="nobody acts in the recording")
    parser.add_argument(
        "--way",
        choices=("auto", "tune", "push", "world"),
        default="auto",
        help="default: the best on held-out experience, or none",
    )
    parser.add_argument("--to", type=Path, help=f"default: {USUAL_FILE}, unless that is there")
    add_settings(parser)
    parser.set_defaults(with_shifts=True)
