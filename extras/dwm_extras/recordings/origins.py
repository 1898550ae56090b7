"""Which recording or environment the episodes under an output root were made from."""

from collections.abc import Iterable
from pathlib import Path

from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.files import read_json, write_json
from dwm.core.layout import SCRATCH
from dwm.data.store import Store
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.jobs import Job
from dwm_extras.recordings.names import real_paths
from dwm_extras.recordings.sources import checksum, files, is_there


def _source(options: Document) -> list[str]:
    recording = options.get("recording")
    return real_paths(recording) if recording else [options["environment"]]


def _note(root: Path, key: str) -> Path:
    return root / SCRATCH / "sources" / f"{key}.json"


def _remembered(root: Path, episodes: Path) -> Document:
    note = _note(root, provenance_of(episodes).get("key", ""))
    return read_json(note, "source") if note.exists() else {}


def remember_sources(jobs: Iterable[Job], root: Path) -> None:
    """A job's key has its recording's checksum, but cannot give it back."""
    for job in jobs:
        if job.settings.get("checksum"):
            source = _source(job.settings["task"].options)
            content = {"source": source, "checksum": job.settings["checksum"]}
            write_json(_note(root, job.key), "source", content)


def refuse_namesake(collection: Job, root: Path, advice: str) -> None:
    """Two paths or ids can give one name, and the second must not take the first one's models."""
    episodes = root / collection.folder
    trained = root / "data/models" / collection.task
    if "checksum" not in collection.settings or not (trained.exists() and episodes.exists()):
        return
    remembered = _remembered(root, episodes)
    if remembered.get("checksum") == collection.settings["checksum"]:  # it may have been moved
        return
    earlier = remembered.get("source") or _source(Store(episodes).task.options)
    if earlier != _source(collection.settings["task"].options):
        raise DwmError(
            f"{trained} holds models of {', '.join(earlier)}, which is also named "
            f"{collection.task}; {advice}"
        )


def _has_changed(root: Path, episodes: Path, recording: str | list[str]) -> bool:
    remembered = _remembered(root, episodes)
    if remembered:
        return checksum(recording) != remembered["checksum"]
    read_at = (episodes / "manifest.json").stat().st_mtime
    return any(file.stat().st_mtime > read_at for file in files(recording))


def refuse_changed(root: Path, name: str) -> None:
    """What was learned of a recording is not shown for a later one. One that is gone may be."""
    episodes = root / "data/episodes" / name
    if not episodes.exists():  # as in a clone, which has the records alone
        return
    recording = Store(episodes).task.options.get("recording") or []
    if not is_there(recording):
        return
    said = f"{', '.join(real_paths(recording))} has changed since its models were trained"
    try:
        changed = _has_changed(root, episodes, recording)
    except DwmError as error:
        raise DwmError(f"{said}: {error}") from error
    if changed:
        raise DwmError(f"{said}; run `dwm train` on it again")
