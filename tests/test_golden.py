"""The test behind `make accept`. Its tolerances are over twice the rounding between CPU types."""

import json

import numpy as np
import pytest
from golden import FILE, STUDIES, measure

RELATIVE = {"fitted": 0.05, "seed0": 0.008, "gradients": 0.008, "": 0.002}  # by a name's end


@pytest.mark.thorough
@pytest.mark.parametrize("task", STUDIES)
def test_no_number_has_moved(task, tmp_path):
    stored = {k: v for k, v in json.loads(FILE.read_text()).items() if k.startswith(f"{task}/")}
    found = {f"{task}/{name}": values for name, values in measure(task, tmp_path).items()}
    assert found.keys() == stored.keys()
    for name, values in found.items():
        if "planning.csv" in name and name.endswith(
            ("lewm", "dwm", "compact", "simulator", "blind")
        ):
            # Rounding can swap two of CEM's candidates, which sends that one case elsewhere.
            assert np.isclose(values, stored[name], 0.01, 1e-6).mean() >= 0.75, name
        else:
            loose = next(share for end, share in RELATIVE.items() if name.endswith(end))
            np.testing.assert_allclose(values, stored[name], loose, 1e-4 * loose, err_msg=name)
