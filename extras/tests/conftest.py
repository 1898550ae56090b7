"""The fixtures of the paper's tests, with settings that have the extras."""

import pytest

from dwm_extras.compact import fit_bodies
from dwm_extras.load import load_params
from tests.conftest import in_checkout, roughen, seeded, store_of, thorough  # noqa: F401

roughen(fit_bodies, "UPDATES", 30)


@pytest.fixture(scope="session")
def smoke():
    return load_params(scale="smoke")
