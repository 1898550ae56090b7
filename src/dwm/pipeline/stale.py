"""Which committed results today's code and parameters did not produce. It needs no cache."""

from collections.abc import Iterator
from pathlib import Path

from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.records import verified
from dwm.pipeline.driver import locked_repo
from dwm.pipeline.spec import Spec

KEPT_IN_GIT = (layout.RESULTS, layout.CHECKPOINTS, layout.SHOWCASE)
FROM_RECORDS = ("stats", "figures", "tables", "report")


def _stale_records(specs: dict[str, Spec], root: Path) -> Iterator[str]:
    """Each folder's provenance has the digest of every spec that led to it."""
    for folder in KEPT_IN_GIT:
        try:
            lineage = verified(root / folder)["lineage"]
        except DwmError as error:
            yield str(error)
            continue
        for name, digest in lineage.items():
            if name not in specs or specs[name].digest != digest:
                yield f"{root / folder}: made with other code or settings of {name}"


def _stale_paper() -> Iterator[str]:
    """These stages read only files that git keeps, so dvc.lock can be checked in full."""
    with locked_repo() as repo:
        for stage in repo.index.stages:
            if stage.name in FROM_RECORDS:
                changed = [
                    str(file) for file in (*stage.deps, *stage.outs) if file.workspace_status()
                ]
                changed += ["its command"] if stage.cmd_changed else []
                if changed:
                    outs = ", ".join(map(str, stage.outs))
                    yield f"{outs}: dvc.lock does not match {', '.join(changed)}; run `make paper`"


def stale_results(specs: dict[str, Spec], root: Path) -> list[str]:
    return [*_stale_records(specs, root), *_stale_paper()]
