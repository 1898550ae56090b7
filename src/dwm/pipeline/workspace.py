"""A copy of the project in which part of the study runs without touching the committed one."""

import shutil
from pathlib import Path

from dvc.repo import Repo

from dwm.config.documents import read_document
from dwm.config.params import Params
from dwm.config.scales import dump
from dwm.core.files import remove, write_text


def task_workspace(params: Params, task: str) -> Path:
    """runs/<task>, set to that task alone, the first seed and no variants. It keeps its cache."""
    folder = Path("runs") / task
    for name in ("src", "plugins"):
        remove(folder / name)
        shutil.copytree(name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("dvc.yaml", ".dvcignore"):
        shutil.copyfile(name, folder / name)
    document = read_document(Path("params.yaml"), "rt")
    document["study"].update(tasks=[task], seeds=params.study.seeds[:1])
    document.update(output="study", variants={})
    write_text(folder / "params.yaml", dump(document))
    if not (folder / ".dvc").exists():
        Repo.init(str(folder), no_scm=True).close()
        shutil.copyfile(".dvc/config", folder / ".dvc/config")
    return folder
