"""The output of `dwm evaluate`: a copy of the committed results, and each agent's records.

Records are written under a new name, and study.json, which lists them, is then replaced. That one
rename is all that changes what a reader sees, so a kill leaves the old scores or the new.
"""

import shutil
from itertools import count
from pathlib import Path

import numpy as np

from dwm.analysis.results import Results
from dwm.core import layout
from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.files import atomic, atomic_folder, read_json, remove, sha256, write_json
from dwm.core.processes import remove_abandoned_drafts
from dwm.core.records import PROVENANCE, Row, checksums, verified
from dwm.core.seeds import seed_for
from dwm.planning.records import Planned, read_actions, write_planned
from dwm_extras.agents.benchmark import version_of
from dwm_extras.cameras.clutter import CLUTTER

COMMITTED = Path(__file__).with_name("committed")
SAME_TRIAL = ("task", "protocol", "shift", "variant")
VIEWS = {name: {name: value} for name, value in CLUTTER.items()}  # options, by a row's `variant`
AGENTS = "agents"  # the folder of their records


def check_output(root: Path) -> None:
    """It must hold no results, or else a copy of the committed ones with earlier agents'."""
    folder = root / layout.RESULTS
    if folder.exists():
        if verified(folder).get("scored_beside") != sha256(COMMITTED / PROVENANCE):
            raise DwmError(
                f"{folder} holds another study or benchmark version, which this would overwrite; "
                "choose another output"
            )
    elif (root / layout.NUMBERS).exists():
        raise DwmError(f"this would remove {root / layout.NUMBERS}; choose another output")


def _begin(folder: Path) -> None:
    with atomic(folder) as draft:
        shutil.copytree(COMMITTED, draft, copy_function=shutil.copyfile)
        study = read_json(draft / layout.STUDY_FILE, "study")
        study |= {
            "benchmark": version_of(Results(folder=COMMITTED)),
            "agents": [],
            "sources": {},
            "scores": {},
        }
        study["views"] = VIEWS
        write_json(draft / layout.STUDY_FILE, "study", study)
        files = checksums(draft)
        del files[layout.STUDY_FILE]
        origin = {"stage": "evaluate", "scored_beside": sha256(COMMITTED / PROVENANCE)}
        write_json(draft / PROVENANCE, "provenance", origin | {"files": files})


def _key(row: Row, name: str) -> str:
    return f"{seed_for(*(row[column] for column in SAME_TRIAL), name):016x}"


def _is_free(folder: Path, study: Document, name: str, source: str, planned: list[Planned]) -> bool:
    """Whether the row is nobody's or this agent's. One with no `source` is told by its actions."""
    if study["sources"].get(name, source) != source:
        return False
    earlier = study["scores"].get(_key(planned[0][0], name))
    if source or earlier is None:
        return True
    recorded = np.concatenate(read_actions(folder / earlier["records"]))
    return np.array_equal(recorded, np.concatenate([actions for _, actions in planned]))


def add_score(root: Path, planned: list[Planned], source: str, named: bool) -> str:
    """Add an agent's records, and return the name of its row. Call it with `root` locked.

    Unless the user has `named` that row, a number keeps it apart from another agent's.
    """
    check_output(root)
    folder = root / layout.RESULTS
    remove_abandoned_drafts(folder.parent)
    remove_abandoned_drafts(folder)
    if not folder.exists():
        _begin(folder)
    study = read_json(folder / layout.STUDY_FILE, "study")

    first_row = planned[0][0]
    name = first_row["method"]
    numbered = (f"{first_row['method']}-{number}" for number in count(2))
    while not (named or _is_free(folder, study, name, source, planned)):
        name = next(numbered)

    key = _key(first_row, name)
    take = 1 + study["scores"].get(key, {}).get("take", 0)
    records = f"{AGENTS}/{key}-{take}"
    with atomic_folder(folder / records) as draft:
        write_planned(draft, [({**row, "method": name}, actions) for row, actions in planned])
        write_json(draft / PROVENANCE, "provenance", {"files": checksums(draft)})

    study["scores"][key] = {"records": records, "take": take}
    study["sources"][name] = source
    study["agents"] = sorted(study["sources"])
    remove(root / layout.NUMBERS)  # first, or a kill could leave them beside newer records
    write_json(folder / layout.STUDY_FILE, "study", study)

    listed = {folder / score["records"] for score in study["scores"].values()}
    for replaced in set((folder / AGENTS).iterdir()) - listed:
        remove(replaced)
    return name
