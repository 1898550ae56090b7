"""Commands on a recording: a look before any training, and what its models have learned."""

import contextlib
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwm.cli import paper
from dwm.cli.options import add_output, add_settings, command, use_one_thread
from dwm.core.errors import DwmError
from dwm.core.files import read_json
from dwm.core.layout import RESULTS, STUDY_FILE
from dwm.core.ownership import picture_path, refuse_foreign
from dwm_extras.cli.options import add_task, named, settings
from dwm_extras.recordings.names import GYMNASIUM_ID

if TYPE_CHECKING:
    from dwm_extras.viewing.learned import Learned

TEXT = Path(__file__).parents[1] / "viewing/recording.typ"
RANGE_EPISODES, SHOWN, SIDE = 100, 6, 192


def inspect(args: Namespace) -> None:
    """Say what a recording holds and how it would be used, and draw a few of its frames."""
    path = picture_path(args.to, "inspect.png")
    if path.suffix.lower() != ".png":
        raise DwmError(f"{path} must end in .png")
    params = settings(args, task=args.task)
    import numpy as np
    import torch

    from dwm.config.recipes import task_component
    from dwm.core.files import write_bytes
    from dwm.core.layout import SCRATCH
    from dwm.tasks.registry import build_environment
    from dwm.viewing.film import strip
    from dwm_extras.recordings.decoded import DecodedVideos
    from dwm_extras.recordings.dimensions import dimensions_table
    from dwm_extras.recordings.intake import Intake, worded
    from dwm_extras.recordings.recording import Recording, Stretch

    use_one_thread()
    (name,) = params.study.tasks
    model = params.model_of(name)
    task, own = build_environment(task_component(params, name)), params.tasks[name]
    if not getattr(task, "recording", None):
        raise DwmError(f"{name} is not a recording")
    proprio = [key for key in own.encoder.proprio if isinstance(key, str)]
    decoded = DecodedVideos(args.output / SCRATCH)
    with Recording(task, proprio, decoded_videos=decoded, quick=True) as recording:
        intake = Intake(recording, own.data, model.history, model.stride)
        used = list(intake.splits)[:: 1 + (len(intake.splits) - 1) // RANGE_EPISODES]
        actions = [recording.read(stretch, None)["actions"][:-1] for stretch in used]
        ends = np.concatenate(actions).min(0), np.concatenate(actions).max(0)
        notes = intake.notes(*ends)
        if len(used) < len(intake.splits):
            notes["actions"] += f". Ranges are of {len(used)} of the episodes"
        print(worded({"name": name} | notes), end="\n\n")
        names = recording.names.get(recording.action or "", [])
        print(dimensions_table(actions, names, intake.nulls(*ends)), end="\n\n")
        episode, first, end = used[0]
        steps = np.unique(np.linspace(first, end - 1, SHOWN).astype(int))

        def frames(size: int) -> Any:
            read = (recording.read(Stretch(episode, t, t + 1), size)["frames"] for t in steps)
            return torch.from_numpy(np.concatenate(list(read)))

        rows = {f"the model's {own.encoder.image_size}²": frames(own.encoder.image_size)}
        recording.decoded_videos = None  # no training needs the large frames
        for camera in recording.cameras[:4]:
            recording.camera = camera
            with contextlib.suppress(DwmError):  # one that is not used may not have been fetched
                rows[camera.replace(".", ".\n").replace("/", "/\n")] = frames(SIDE)
    write_bytes(path, strip(rows, [f"row {t}" for t in steps]).png(small=False))
    print(f"wrote {path}")


def _learned(args: Namespace, method: str | None = None, seed: int | None = None) -> "Learned":
    from dwm_extras.recordings.origins import refuse_changed
    from dwm_extras.recordings.settings import named_source
    from dwm_extras.viewing.learned import Learned, trained_root

    name, recording = named(args.task)
    source = named_source(args.task[0])
    if source:  # which comes before a folder of that name
        name, recording = args.task[0], source.get("recording")
    root = trained_root(name, recording, args.output)
    refuse_changed(root, name)
    use_one_thread()
    return Learned(root, name, method, seed)


def write_report(learned: "Learned", path: Path, numbers_path: Path) -> None:
    from dwm.core.files import atomic, write_json
    from dwm.report.typeset import as_json, typeset

    refuse_foreign(numbers_path, '"format": "assessment"', "move it")
    numbers = learned.numbers()
    files = [(f"{name}.png", content) for name, content in learned.pictures().items()]
    files += [("numbers.json", as_json(numbers)), (TEXT.name, TEXT.read_bytes())]
    with atomic(path) as draft:  # so that neither is replaced unless both can be written
        draft.write_bytes(typeset(TEXT.name, files)[0])
        write_json(numbers_path, "assessment", numbers)
    print(*(model.assessment.line(model.label) for model in learned.models), sep="\n")


def report(args: Namespace) -> None:
    """Of a recording: what its models have learned."""
    if not args.task:
        if args.to:
            raise DwmError("--to is for a recording's report; the study's is paper/report.pdf")
        return paper.report(Namespace(output=args.output or Path()))
    if args.to and args.to.suffix.lower() != ".pdf":
        raise DwmError(f"{args.to} must end in .pdf")
    learned = _learned(args)
    numbers_path = learned.root / "reports" / f"{learned.name}.json"
    path = args.to or numbers_path.with_suffix(".pdf")
    if not args.to and path.exists() and not numbers_path.exists():
        raise DwmError(f"{path} is there, and is not known to be this command's; give --to")
    write_report(learned, path, numbers_path)
    print(f"wrote {path} and {numbers_path}")


def _study_to_replay(task: list[str], output: Path | None) -> Path | None:
    """The root of the study that planned this task; or None if it has held-out episodes alone."""
    from dwm_extras.recordings.settings import named_source

    name, recording = named(task)
    source = named_source(task[0])
    if recording and not source:
        return None
    for root in [output] if output else [Path(), Path("runs", name, "study")]:
        file = root / RESULTS / STUDY_FILE
        facts = read_json(file, "study")["tasks"].get(name) if file.exists() else None
        if facts:
            options = facts["component"]["options"]
            return None if "recording" in options and "environment" not in options else root
    if source or GYMNASIUM_ID.search(task[0]):
        return None
    by_hand = (output or Path("runs/manual")) / "data/episodes" / name
    return None if (by_hand / "frames.npy").exists() else output or Path()


def rollout(args: Namespace) -> None:
    """Of a recording, or an environment that no study has planned in, it shows a held-out episode
    beside what each model imagines of its actions."""
    path = picture_path(args.to, "rollout.gif")
    from dwm.core.settings import ROLLOUT
    from dwm.viewing.film import strip
    from dwm.viewing.rollouts import save_either
    from dwm_extras.recordings.origins import refuse_changed

    if root := _study_to_replay(args.task, args.output):
        name = named(args.task)[0]
        refuse_changed(root, name)
        return paper.replay_to_file(args, root, name)
    learned = _learned(args, args.method, args.train_seed)
    which = args.case, args.start, ROLLOUT
    save_either(path, lambda: learned.animation(*which), lambda: strip(*learned.film(*which)))
    print(f"Held-out episode {args.case}, beside the nearest training frames to what is imagined.")
    print(f"wrote {path}")


def add_commands(commands: Any) -> None:
    parser = command(commands, "inspect", inspect)
    add_task(parser, "a recording: a file, a folder, a glob, or several")
    parser.add_argument("--to", type=Path, help="a .png file (default: inspect.png)")
    add_settings(parser)
    add_output(parser, "runs/manual")
