"""Models that earlier releases stored, and that only the extras can open."""

import pytest
import torch
from helpers import ROOT
from shipped import EXTRAS

from dwm import Checkpoint, Policy, Results
from dwm.analysis.records import MAIN
from dwm.viewing.recorded import evaluation_of

STORED = EXTRAS / "tests/release"


def test_compact_with_moments_and_no_stored_planner_still_plans():
    planner = Policy.load(STORED / "compact.safetensors").planner
    test = evaluation_of(Results(ROOT), MAIN | {"task": "tworoom_w", "protocol": "strict"})
    rows = test.run(planner.agent(test.task), {"method": ""}, 1, 16)
    assert sum(row["success"] for row, _ in rows) >= 12


@pytest.mark.parametrize(
    ("name", "expected"),
    [("adapted_dwm", [1.8154, 1.4765, 1.3498]), ("adapted_compact", [-5.3165, 5.7951, 5.9264])],
)
def test_an_adapted_model_of_version_2_predicts_what_it_did(name, expected):
    model = Checkpoint.load(STORED / f"{name}.safetensors").model
    z = torch.linspace(-1, 1, 3 * 8).view(1, 3, 8)
    predicted = model.predict(z, torch.linspace(0, 1, 30).view(1, 3, 10))[0, -1, :3]
    assert predicted.tolist() == pytest.approx(expected, abs=2e-4)
