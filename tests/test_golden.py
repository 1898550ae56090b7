"""The test behind `make accept`. Its tolerances are over twice the rounding between CPU types."""

import json

import numpy as np
import pytest
from golden import FILE, STUDIES, measure

from dwm.config.load import load_params
from dwm.pipeline.study import Study

RELATIVE = {"fitted": 0.05, ".png": 0.05, "seed0": 0.008, "gradients": 0.008, "": 0.002}  # by end
PLANNERS = ("lewm", "dwm", "compact", "simulator", "blind")


def assert_as_stored(task, measured, file):
    stored = {k: v for k, v in json.loads(file.read_text()).items() if k.startswith(f"{task}/")}
    found = {f"{task}/{name}": values for name, values in measured.items()}
    assert found.keys() == stored.keys()
    for name, values in found.items():
        if "planning.csv" in name and name.endswith(PLANNERS):
            # Rounding can swap two of CEM's candidates, which sends that one case elsewhere.
            assert np.isclose(values, stored[name], 0.01, 1e-6).mean() >= 0.75, name
        elif name.endswith("rates"):  # in percent, of which that one case is under 5
            np.testing.assert_allclose(values, stored[name], 0, 5, err_msg=name)
        elif name.endswith("r2"):  # which may be all but 0
            np.testing.assert_allclose(values, stored[name], 0.05, 0.002, err_msg=name)
        else:
            loose = next(share for end, share in RELATIVE.items() if name.endswith(end))
            np.testing.assert_allclose(values, stored[name], loose, 1e-4 * loose, err_msg=name)


def kinds_in(file):
    return {name.partition("provenance.json: ")[2] for name in json.loads(file.read_text())}


@pytest.mark.thorough
@pytest.mark.parametrize("task", STUDIES)
def test_no_number_has_moved(task, tmp_path):
    assert_as_stored(task, measure(task, tmp_path), FILE)


def test_it_runs_every_kind_of_job_that_it_vouches_for(in_checkout):
    assert {job.kind for job in Study(load_params()).jobs.values()} <= kinds_in(FILE)
