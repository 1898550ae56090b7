"""Running one spec: check its inputs, run its stage, and publish the output whole or not at all."""

import importlib
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from threadpoolctl import threadpool_limits

from dwm.core.errors import DwmError
from dwm.core.files import atomic_folder, remove, sha256, write_json, write_text
from dwm.core.layout import SCRATCH
from dwm.core.records import PROVENANCE, checksums, verified
from dwm.pipeline.fingerprint import fingerprint
from dwm.pipeline.spec import Spec

PACKAGES = ("dm_control", "mujoco", "numpy", "pymunk", "timm", "torch")


def cpu_type() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
    except OSError:
        lines = []
    facts = {
        key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)
    }
    if "model name" not in facts:
        return platform.processor() or platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def _gpu_type() -> str | None:
    torch = sys.modules.get("torch")
    return torch.cuda.get_device_name() if torch and torch.cuda.is_initialized() else None


def _check_code(spec: Spec) -> None:
    now = fingerprint(spec.code)
    if changed := [name for name, digest in spec.code.items() if now[name] != digest]:
        raise DwmError(
            f"{', '.join(changed)} changed after the `prepare` stage ran, so {spec.name} would "
            "record a result that is not its code's; run the pipeline again"
        )


def _lineage(spec: Spec, root: Path) -> dict[str, str]:
    """The digest of every spec that led to this stage's inputs, and of its own."""
    lineage: dict[str, str] = {}
    for folder in spec.inputs:
        for name, digest in verified(root / folder)["lineage"].items():
            if lineage.setdefault(name, digest) != digest:
                raise DwmError(f"{root / folder} comes from another run of {name}; make it again")
    return lineage | {spec.name: spec.digest}


def execute(spec: Spec, root: Path) -> None:
    out, locks = root / spec.out, root / SCRATCH / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with FileLock(locks / f"{spec.name}.lock"):
        for draft in out.parent.glob(f".draft-*-{out.name}"):  # left by a run that was killed
            remove(draft)
        if spec.skip:
            with atomic_folder(out) as draft:
                write_text(draft / "SKIPPED.txt", f"{spec.name}: {spec.skip}\n")
            return

        _check_code(spec)
        lineage = _lineage(spec, root)
        inputs = {folder: sha256(root / folder / PROVENANCE) for folder in spec.inputs}
        stage = importlib.import_module(f"dwm.stages.{spec.kind}")
        with atomic_folder(out) as draft, threadpool_limits(1):
            stage.run(stage.Job.parse(spec.job), root, draft)
            _check_code(spec)
            provenance = {
                "stage": spec.name,
                "cpu": cpu_type(),
                "gpu": _gpu_type(),
                "versions": {name: version(name) for name in PACKAGES},
                "inputs": inputs,
                "files": checksums(draft),
                "lineage": lineage,
            }
            write_json(draft / PROVENANCE, "provenance", provenance)
