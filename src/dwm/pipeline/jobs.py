"""A job: one call of a function in `dwm.jobs`, and the key of all that decides its result."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from dwm.pipeline.fingerprint import code_digests, digest

# For a digest of today's code, that of earlier code whose numbers it was found to give.
ACCEPTED = Path(__file__).with_name("accepted.json")
code_at_start = cache(code_digests)


@dataclass(eq=False)
class Job:
    name: str
    stage: str  # of dvc.yaml
    folder: str  # below the output root
    run: Callable[..., None]
    settings: dict[str, Any]
    inputs: dict[str, "Job"] = field(default_factory=dict)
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
    def modules(self) -> tuple[str, ...]:
        return (self.run.__module__, *self.sources)

    @cached_property
    def code_now(self) -> tuple[str, dict[str, str]]:
        return code_at_start(self.modules)

    @cached_property
    def code(self) -> str:
        return json.loads(ACCEPTED.read_bytes()).get(self.code_now[0], self.code_now[0])

    def key_after(self, inputs: Mapping[str, str]) -> str:
        return digest(self.kind, self.settings, self.code, self.code_now[1], inputs)

    @cached_property
    def key(self) -> str:
        return self.key_after({role: job.key for role, job in self.inputs.items()})


def with_inputs(jobs: list[Job]) -> list[Job]:
    """The jobs in their order, each after those that it needs."""
    return list(
        dict.fromkeys(j for job in jobs for j in (*with_inputs([*job.inputs.values()]), job))
    )
