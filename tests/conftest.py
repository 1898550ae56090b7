import contextlib
import gc
import os
import re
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
from dwm.diagnostics import loss_terms, readout, world_head
from dwm.report import figures
from dwm.viewing import search

ROOT = Path(__file__).parents[1]
LONG = re.compile(
    "benchmark|committed|golden|gymnasium|install|jobs|learned|paper|parts|plain|policy|record|"
    "robot|seams|settings|training|vit"
)
torch.set_num_threads(1)

WHOLE = {}


def roughen(module, name, value):
    """Cut work that takes seconds at any scale. A test marked `thorough` gets it whole."""
    WHOLE[module, name] = getattr(module, name)
    setattr(module, name, value)


roughen(readout, "EPISODES", 60)
roughen(loss_terms, "BATCHES", 2)
roughen(world_head, "PASSES", 3)
roughen(search, "EPISODES", 6)
roughen(search, "ROUNDS", 1)
roughen(search, "TRIES", 1)
roughen(figures, "DPI", 50)
roughen(figures, "STYLE", figures.STYLE | {"pdf.fonttype": 3})


def pytest_collection_modifyitems(items):
    """The long files first, so that two workers end together."""
    items.sort(
        key=lambda item: not (item.get_closest_marker("pipeline") or LONG.search(item.path.stem))
    )
    gc.freeze()  # or every full collection would walk all that has been imported


@pytest.fixture(autouse=True)
def seeded():
    torch.set_flush_denormal(False)  # a job in this process leaves it on
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def thorough(request, monkeypatch):
    for (module, name), value in WHOLE.items():
        if request.node.get_closest_marker("thorough"):
            monkeypatch.setattr(module, name, value)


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
