"""A job: one call of a function in `dwm.jobs`, and the key of all that decides its result."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from dwm.pipeline.fingerprint import Code, code_digests, digest

# For a digest of today's code, that of earlier code whose numbers it was found to give.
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

    @property
    def modules(self) -> tuple[str, ...]:
        return (self.run.__module__, *self.sources)

    @cached_property
    def code_now(self) -> Code:
        return code_at_start(self.modules)

    @cached_property
    def code(self) -> str:
        """The digest of our code, or of the code that it was accepted as equal to."""
        return json.loads(ACCEPTED.read_bytes()).get(self.code_now.ours, self.code_now.ours)

    def key_after(self, inputs: Mapping[str, str]) -> str:
        return digest(self.kind, self.settings, self.code, self.code_now.theirs, inputs)

    @cached_property
    def key(self) -> str:
        return self.key_after({role: job.key for role, job in self.inputs.items()})


def with_inputs(jobs: Iterable[Job]) -> list[Job]:
    """The jobs in their order, each after those that it needs."""
    ordered = []
    for job in jobs:
        ordered += [*with_inputs(job.inputs.values()), job]
    return list(dict.fromkeys(ordered))
