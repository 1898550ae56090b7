"""The test behind `make accept`, for the extras' results."""

import pytest
from golden_extras import FILE, STUDIES, measure

from dwm_extras.load import load_params
from dwm_extras.pipeline.study import ExtraStudy
from tests import golden
from tests.test_golden import assert_as_stored, kinds_in


@pytest.mark.thorough
@pytest.mark.parametrize("task", STUDIES)
def test_no_number_has_moved(task, tmp_path):
    assert_as_stored(task, measure(task, tmp_path), FILE)


def test_with_the_papers_it_runs_every_kind_of_job_that_it_vouches_for(in_checkout):
    jobs = ExtraStudy(load_params("extras/params.yaml")).jobs.values()
    assert {job.kind for job in jobs} <= kinds_in(FILE) | kinds_in(golden.FILE)
