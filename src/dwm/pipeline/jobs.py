"""A job: one call of a function in `dwm.jobs`, and the key of all that decides its result."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any

from dwm.core.layout import RESULTS
from dwm.core.opened import changed_files
from dwm.pipeline.fingerprint import Code, code_digests, digest, plain

# For a digest of today's code, those of earlier code whose numbers it was found to give.
ACCEPTED = Path(__file__).with_name("accepted.json")
code_at_start = cache(code_digests)


def records_of(stage: str) -> str:
    """A stage's output in dvc.yaml, below data/results."""
    return f"main/{stage}" if "@" in stage else stage


@dataclass(eq=False)
class Job:
    name: str
    stage: str  # of dvc.yaml
    folder: str  # which has all its files, below the output root
    run: Callable[..., None]
    settings: dict[str, Any]  # keyword arguments of `run`
    inputs: dict[str, "Job"] = field(default_factory=dict)  # more of them, as other jobs' results
    sources: tuple[str, ...] = ()  # modules and plug-ins that `run` loads by name
    after: list["Job"] = field(default_factory=list)  # which show whether it is worth running
    baseline: "Job | None" = None  # whose result is printed beside its own
    reads: tuple[Path, ...] = ()  # files of the user's, whose checksum is among its settings
    tell: Callable[[Path], None] | None = None  # prints what its folder has to say
    accepted: Path = ACCEPTED

    @property
    def kind(self) -> str:
        return self.run.__name__

    @property
    def task(self) -> str:
        return self.inputs.get("episodes", self).settings["task"].name

    @property
    def records(self) -> str:
        """The folder in which git keeps its records, below data/results."""
        return f"{records_of(self.stage)}/{self.name}"

    def kept(self, root: Path) -> Path:
        """That folder, under an output root."""
        return root / self.folder if self.kind == "showcase" else root / RESULTS / self.records

    @property
    def modules(self) -> tuple[str, ...]:
        set_up = ["dwm.model.device.reproducible"] if self.inputs else []  # which `execute` calls
        return (self.run.__module__, *set_up, *self.sources)

    @cached_property
    def code_now(self) -> Code:
        return code_at_start(self.modules)

    @cached_property
    def accepted_codes(self) -> list[str]:
        return json.loads(self.accepted.read_bytes()).get(self.code_now.ours, [])

    @cached_property
    def plain_settings(self) -> dict[str, Any]:
        return plain(self.settings)

    def key_of(self, code: str, lineage: Mapping[str, str]) -> str:
        """Of a result that this code made, from inputs with these keys."""
        return digest(self.kind, self.plain_settings, code, self.code_now.theirs, lineage)

    @cached_property
    def key(self) -> str:
        """Of a result that today's code made, with all its inputs."""
        return self.key_of(self.code_now.ours, {role: job.key for role, job in self.inputs.items()})

    @cached_property
    def keys(self) -> set[str]:
        """That one, and each that it has if accepted code made it or some of its inputs."""
        return {
            self.key_of(code, dict(zip(self.inputs, lineage, strict=True)))
            for code in (self.code_now.ours, *self.accepted_codes)
            for lineage in product(*(job.keys for job in self.inputs.values()))
        }

    def made(self, provenance: Mapping[str, Any]) -> bool:
        """Whether that is of a result of this job, as its settings, code and files now are."""
        return provenance.get("key") in self.keys and not changed_files(provenance)


def with_inputs(jobs: Iterable[Job]) -> list[Job]:
    """The jobs in their order, each after those that it needs."""
    ordered = []
    for job in jobs:
        ordered += [*with_inputs(job.inputs.values()), job]
    return list(dict.fromkeys(ordered))
