import contextlib
import os
from pathlib import Path

# The stored numbers and equal bytes that these tests expect are a CPU's. `make gpu` tests CUDA.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

import pytest
import torch
import torch._dynamo  # an optimiser imports it, which would cost each forked worker seconds

from dwm.config.load import load_params
from dwm.config.recipes import task_component
from dwm.data.collect import collect
from dwm.data.store import Store

ROOT = Path(__file__).parents[1]
torch.set_num_threads(1)


def pytest_collection_modifyitems(items):
    """The long files first, so that two workers end together."""
    items.sort(key=lambda item: item.get_closest_marker("pipeline") is None)


@pytest.fixture(autouse=True)
def seeded():
    torch.set_flush_denormal(False)  # a job in this process leaves it on
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def rough_bodies(request, monkeypatch):
    """Fitting a bodies encoder takes seconds, and few tests need one that sees well."""
    if not request.node.get_closest_marker("sharp_bodies"):
        monkeypatch.setattr("dwm.training.bodies.UPDATES", 30)


@pytest.fixture
def in_checkout():
    with contextlib.chdir(ROOT):
        yield ROOT


@pytest.fixture(scope="session")
def smoke():
    return load_params(scale="smoke")


@pytest.fixture(scope="session")
def store_of(smoke, tmp_path_factory):
    """A task's episodes at smoke scale, collected once."""
    folder = tmp_path_factory.mktemp("episodes")

    def store(task):
        if not (folder / task).exists():
            (folder / task).mkdir()
            collect(folder / task, task_component(smoke, task), smoke.tasks[task].data)
        return Store(folder / task)

    return store
