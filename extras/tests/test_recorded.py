"""The paper's checks of its records, on the extras'. `make accept` runs this too."""

import pytest
from shipped import EXTRAS

from dwm.analysis.results import Results
from tests.test_recorded import (  # noqa: F401
    test_a_shipped_model_plans_as_it_did,
    test_every_stored_distance_is_judged_as_it_was,
    test_the_narrowest_successes_and_failures_replay,
)


@pytest.fixture(scope="module")
def results():
    return Results(EXTRAS)


@pytest.fixture
def method():
    return "compact"
