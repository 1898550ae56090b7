"""A copy of the project in which part of the study runs without touching the committed one."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from dvc.repo import Repo
from filelock import FileLock, Timeout

from dwm.config.documents import read_document
from dwm.config.load import load_params
from dwm.config.scales import dump
from dwm.core.errors import DwmError
from dwm.core.files import remove, write_text


def _fill(folder: Path, task: str, seed: int) -> None:
    for name in ("src", "plugins"):
        remove(folder / name)
        shutil.copytree(name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    document = read_document(Path("params.yaml"), "rt")
    document["study"].update(tasks=[task], seeds=[seed])
    document.update(output="study", variants={})
    write_text(folder / "params.yaml", dump(document))
    if not (folder / ".dvc").exists():
        Repo.init(str(folder), no_scm=True).close()
    write_text(folder / ".dvc/config", "[core]\n    no_scm = true\n    analytics = false\n")
    for name in ("dvc.yaml", ".dvcignore"):
        shutil.copyfile(name, folder / name)


@contextlib.contextmanager
def task_workspace(task: str) -> Iterator[None]:
    """Work in runs/<task>: that task alone, the first seed and no variants. It keeps its cache."""
    params = load_params(overrides=[f"study.tasks=[{task}]"])
    folder = Path("runs", task).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise DwmError(f"another run is using runs/{task}; wait for it to end") from None
    with lock:
        _fill(folder, task, params.study.seeds[0])
        with contextlib.chdir(folder):
            yield
