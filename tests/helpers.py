"""Copies of the project to run commands in, and models with no weight left at zero."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import torch

from dwm.cli.main import main
from dwm.config.documents import override, read_document
from dwm.config.recipes import recipe
from dwm.config.scales import dump, switch_scale
from dwm.core.files import sha256
from dwm.core.names import TASK_LABELS
from dwm.training.checkpoint import Checkpoint

ROOT = Path(__file__).parents[1]
RELEASES = ROOT / "tests/release"
RELEASE = RELEASES / "90769ff"  # the first
SOURCES = (
    "src",
    "plugins",
    "recordings",
    "dvc.yaml",
    "paper_scale/data",
    "requirements.txt",
    ".dvcignore",
    ".gitignore",
    ".dvc/config",
    ".dvc/.gitignore",
)
# The paper's methods and experiments, with small latents and few seeds.
PAPER_ALONE = (
    *("study.methods=[lewm, dwm]", "study.seeds=[0, 1, 2]"),
    "study.experiments=[ablation, zero_action, search]",
    *(f"tasks.{task}.encoder.latent=16" for task in TASK_LABELS),
    *(f"tasks.{task}.every_seed=false" for task in TASK_LABELS if not task.endswith("_w")),
)
ENV = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": "src",
    "DVC_NO_ANALYTICS": "1",
    **{
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    },
}


def shell(folder, command, check=True):
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=ENV,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == check, done.stdout
    return done.stdout


def copy_files(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.egg-info"))
        else:
            shutil.copyfile(ROOT / name, folder / name)


def set_params(folder, *assignments):
    document = read_document(folder / "params.yaml", "rt")
    for assignment in assignments:
        override(document, assignment)
    (folder / "params.yaml").write_text(dump(document))


def smoke_project(folder, *assignments):
    """A git repository with the project's sources at smoke scale, and no results."""
    copy_files(folder, SOURCES)
    switch_scale(folder / "params.yaml", "smoke")
    set_params(folder, *PAPER_ALONE, *assignments)
    shell(folder, "git init -q && git add -A && git commit -qm sources")
    return folder


def dwm(folder, *arguments):
    """The command in this process, which saves importing torch again. Returns what it printed."""
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as said:
        main(arguments)
    return said.getvalue()


def run_study(folder):
    """Every job of its study. Returns what that printed."""
    return dwm(folder, "run", "index")


def ran(output, kind=""):
    return {name for name in re.findall(r"(\S+): ran in", output) if name.startswith(kind)}


def hashes(folder):
    files = (p for p in folder.rglob("*") if p.is_file())
    return {
        str(p.relative_to(folder)): sha256(p)
        for p in files
        if not {".scratch", ".gitignore"} & set(p.relative_to(folder).parts)
    }


def assert_has_pictures(notebook):
    """As git keeps it, which is with no warning."""
    committed = notebook.read_text()
    assert committed.count('"image/png"') >= 2 and len(committed) < 1e6
    assert '"stderr"' not in committed


def assert_exports(notebook, folder):
    """As `make notebooks` runs it, in this new folder."""
    folder.mkdir()
    copy = Path(shutil.copy(notebook, folder))
    shell(folder, f"PYTHONPATH='{ROOT}/src' python -m nbconvert --to html --execute {copy.name}")
    assert copy.with_suffix(".html").read_text().count("data:image/png;base64") >= 2


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def lively(params, task="tworoom_w", method="dwm"):
    """An untrained model with a latent of 8, shaken so that AdaLN's gates are not zero."""
    planned = recipe(params, task, method, 0)
    run = Checkpoint.untrained(planned.but(encoder=planned.encoder.but(latent=8)))
    for module in (run.model, run.objective):
        module.eval().requires_grad_(False)
        for parameter in module.parameters():
            parameter.add_(0.2 * torch.randn_like(parameter))
    run.model.action_mean.fill_(0.1)
    run.model.action_std.fill_(0.5)
    return run
