"""The test behind `make accept`. Its tolerances are five times the rounding between CPU types."""

import json

import numpy as np
import pytest
from golden import FILE, STUDIES, measure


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
            loose = 0.05 if name.endswith("fitted") else 0.008 if name.endswith("seed0") else 0.002
            np.testing.assert_allclose(values, stored[name], loose, 1e-4 * loose, err_msg=name)
