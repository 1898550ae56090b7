"""Running one job: its folder appears in the cache whole, with its provenance, or not at all."""

import platform
from pathlib import Path

import torch
from filelock import FileLock
from threadpoolctl import threadpool_limits

from dwm.core.errors import DwmError
from dwm.core.files import remove, sha256, write_json
from dwm.core.layout import MODEL_FILE
from dwm.core.opened import watch
from dwm.core.records import PROVENANCE, checksums, verified
from dwm.data.store import Store
from dwm.model.device import cpu_facts, reproducible
from dwm.pipeline.cache import Cache, provenance_of
from dwm.pipeline.data_files import files_read, named_files, sources_of
from dwm.pipeline.fingerprint import code_digests, digest, versions
from dwm.pipeline.jobs import Job
from dwm.pipeline.stored_planner import with_own_planner
from dwm.training.checkpoint import Checkpoint


def cpu_type() -> str:
    facts = cpu_facts()
    if "model name" not in facts:
        return platform.processor() or platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def _opened(folders: dict[str, Path]) -> dict[str, object]:
    if not folders:
        return {}
    device = reproducible()
    opened: dict[str, object] = {**folders, "episodes": Store(folders["episodes"])}
    if "model" in folders:
        opened["model"] = Checkpoint.load(folders["model"] / MODEL_FILE, device)
    return opened


def execute(job: Job, folders: dict[str, Path], cache: Cache) -> Path:
    """Run `job` on these inputs, unless another process just has. Returns its folder."""
    inputs = {role: sha256(folder / PROVENANCE) for role, folder in folders.items()}
    lineage = {role: verified(f).get("key", inputs[role]) for role, f in folders.items()}
    key = job.key_of(job.code_now.ours, lineage)
    named = named_files(job)
    for source in sources_of(job):
        watch(source)
    out = cache.scratch / "resume" / digest(key, inputs, sorted(named.values()))
    out.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(out.with_suffix(".lock")):
        if done := cache.find({key}, inputs, whole=True):
            return with_own_planner(job, done, cache)
        remove(out)
        out.mkdir()
        torch.set_flush_denormal(False)  # as in a new process, whatever ran in this one before
        with threadpool_limits(1):
            job.run(out, **_opened(folders), **job.settings)
        if code_digests(job.modules) != job.code_now:
            raise DwmError("its code was edited while it ran, so its result is not kept")
        provenance = {
            "stage": job.kind,
            "key": key,
            "code": job.code_now.ours,
            "cpu": cpu_type(),
            "gpu": torch.cuda.get_device_name() if torch.cuda.is_initialized() else None,
            "versions": versions(),
            "inputs": inputs,
            "files": checksums(out),
            "lineage": lineage,
            "plugins": job.code_now.theirs,
        }
        read = files_read(job, named)
        for folder in folders.values():
            read |= provenance_of(folder).get("read", {})
        provenance |= {"read": read} if read else {}
        write_json(out / PROVENANCE, "provenance", provenance)
        return cache.take(out)
