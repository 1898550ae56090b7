"""A policy keeps within what its recording did, whatever was guessed about the actions."""

import numpy as np
import pytest
import recorded
from helpers import dwm

from dwm import DwmError, Policy
from dwm.core.arrays import read_arrays, write_arrays

EPISODES, ROWS = 10, 60
MODEL = "runs/manual/data/models/d_npz/{}/seed0/model.safetensors"


def around(angles, turn):
    return (angles + turn / 2) % turn - turn / 2 if turn else angles


def wave(rng, size):
    return size * np.sin(np.arange(ROWS) * rng.uniform(0.05, 0.2) + rng.uniform(0, 6))


# Each gives one episode of a dimension, and the turn that it wraps round at.
KINDS = {
    "wrist at ±π": (lambda rng: np.pi + wave(rng, 0.08), 2 * np.pi),
    "heading in degrees": (lambda rng: 170 + wave(rng, 40), 360),
    "unused": (lambda rng: np.zeros(ROWS), 0),
    "constant": (lambda rng: np.full(ROWS, 0.7), 0),
    "gripper": (lambda rng: 1.0 * (wave(rng, 1) > 0.3), 0),
    "gripper of ±1": (lambda rng: np.sign(wave(rng, 1)), 0),
    "waits at home": (lambda rng: wave(rng, 0.4) * ((np.arange(ROWS) - 20) / 20).clip(0, 1), 0),
    "speed": (lambda rng: wave(rng, 1) * (rng.random(ROWS) > 0.3), 0),
    "far from zero": (lambda rng: 250 + wave(rng, 3), 0),
}


def record(folder, seed):
    """A dot that follows targets or steps, beside some of those. Returns episodes and turns."""
    rng, found = np.random.default_rng(seed), []
    kinds = np.roll(list(KINDS), 3 * seed)[: rng.integers(3, 6)]
    turns = [0, 0, *(KINDS[kind][1] for kind in kinds)]
    for _ in range(EPISODES):
        places = 0.5 + np.c_[wave(rng, 0.25), wave(rng, 0.25)]
        following = np.r_[places[1:], places[-1:]]
        moves = following if seed % 2 else 20 * (following - places)
        more = [around(KINDS[kind][0](rng), KINDS[kind][1]) for kind in kinds]
        actions = np.float32(np.column_stack([moves, *more]))
        found.append({"frames": recorded.draw(places), "places": places, "actions": actions})
    recorded.columns(folder / "d.npz", found, state=recorded.joined(found)["places"])
    return found, turns


def commanded(policy, episode, goal):
    """The last recorded action, and then 20 of the policy's."""
    policy.reset(goal["frames"][-1])
    for row in range(20, 30):
        policy.observe(episode["frames"][row], episode["actions"][row])
    return np.array([episode["actions"][29], *map(policy, episode["frames"][30:50])])


def trained(folder, method):
    dwm(folder, "train", "d.npz", f"--method={method}", "--scale=smoke")
    return folder / MODEL.format(method)


@pytest.mark.parametrize("seed", range(6))
def test_each_dimension_keeps_its_range_its_pace_and_its_two_values(tmp_path, seed):
    found, turns = record(tmp_path, seed)
    policy = Policy.load(trained(tmp_path, ("lewm", "dwm", "compact")[seed % 3]))
    runs = np.array([commanded(policy, found[n], found[n + 1]) for n in range(3)])
    data = np.array([episode["actions"] for episode in found])
    assert np.ptp(runs[..., :2], axis=1).all()  # standing still would keep any bounds
    for ours, theirs, turn in zip(runs.T, data.T, turns, strict=True):
        slack = 1e-5 * (1 + np.abs(theirs).max())
        paces = [np.abs(around(np.diff(rows, axis=0), turn)).max() for rows in (ours, theirs)]
        assert paces[0] <= paces[1] + slack
        if len(np.unique(theirs)) <= 2:
            assert np.isin(ours, theirs).all()
        ours, theirs = (rows % turn if turn else rows for rows in (ours, theirs))
        assert theirs.min() - slack <= ours.min() and ours.max() <= theirs.max() + slack


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    """Of a recording whose dimension 4 is always 0."""
    folder = tmp_path_factory.mktemp("steps")
    found, _ = record(folder, 0)
    return trained(folder, "lewm"), found, folder / "d.npz"


def test_limits_only_narrow_and_bounds_widen_by_name(steps):
    model, found, _ = steps
    assert not commanded(Policy.load(model, limits=(-400, 400)), *found[:2])[:, 4].any()
    elsewhere = found[0] | {"actions": found[0]["actions"].copy()}
    elsewhere["actions"][:, 4] = 0.5
    with pytest.raises(DwmError, match=r"dimension 4 is at 0\.5, and the recording never moves it"):
        commanded(Policy.load(model), elsewhere, found[1])
    high = np.array(Policy.load(model).bounds.high)
    high[4] = 1
    wider = Policy.load(model, bounds={"high": high})
    assert (commanded(wider, elsewhere, found[1])[:, 4] == 0.5).all()
    with pytest.raises(DwmError, match="unknown key 'hihg'"):
        Policy.load(model, bounds={"hihg": 1})


def test_a_model_stored_without_bounds_opens_and_asks_before_it_acts(steps, tmp_path):
    model, found, recording = steps
    header, arrays = read_arrays(model, "checkpoint")
    del header["bounds"], arrays["model.predictor.turn"]
    write_arrays(old := tmp_path / "model.safetensors", "checkpoint", header, arrays)
    policy = Policy.load(old)
    with pytest.raises(DwmError, match=r"stored without the bounds.*recording=PATH"):
        commanded(policy, *found[:2])
    assert not commanded(Policy.load(old, recording=recording), *found[:2])[:, 4].any()
