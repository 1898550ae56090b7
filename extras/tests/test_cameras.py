"""Faulty cameras, and the repair of their frames."""

import numpy as np
import pytest
import torch
from helpers import ROOT
from test_audit import frames_of

from dwm.config.recipes import recipe
from dwm.core.seeds import rng_for
from dwm.core.settings import Component
from dwm.model.pixels import fit_background
from dwm.planning.episodes import Agent, Observation
from dwm.planning.planner import Planner
from dwm.tasks.registry import make_task
from dwm.tasks.render import render
from dwm.training.checkpoint import Checkpoint
from dwm_extras.agents.policy import Policy
from dwm_extras.cameras.faults import FAULTS, with_fault
from dwm_extras.cameras.repair import repaired, restored
from dwm_extras.compact.bodies import centres
from dwm_extras.load import load_params
from dwm_extras.pipeline.study import ExtraStudy


def faulty(frames, name):
    return torch.from_numpy(FAULTS[name](frames.numpy(), rng_for(0))).round().clamp(0, 255).byte()


@pytest.mark.parametrize("name", ["pusht", "reacher", "tworoom", "ball_in_cup"])
def test_a_faulty_frame_gets_its_background_back_and_a_clean_one_is_left_alone(name):
    clean = frames_of(name)
    background = clean.median(0).values.float()
    assert restored(clean, background) is clean
    for fault in FAULTS:
        seen = faulty(clean, fault)
        before, after = ((x.float() - clean).abs() for x in (seen, restored(seen, background)))
        assert after.mean() < 0.15 * before.mean() and after.max() < 20


@pytest.mark.parametrize("name", ["pusht", "reacher"])
def test_the_bodies_lose_some_of_their_noise_too(name):
    clean = frames_of(name)
    background, seen = clean.median(0).values.float(), faulty(clean, "noise")
    body = (clean - background).norm(dim=1, keepdim=True).expand_as(clean) > 30
    before, after = ((x.float() - clean)[body].var() for x in (seen, restored(seen, background)))
    assert after < 0.7 * before


def test_another_scene_is_not_taken_for_a_faulty_camera():
    background = frames_of("reacher").median(0).values.float()
    other = torch.randint(256, (4, 3, 32, 32), dtype=torch.uint8)
    assert restored(other, background).equal(other)


def test_a_policy_repairs_the_frames_of_our_tasks_and_not_those_of_a_recording(smoke):
    planned, clean = recipe(smoke, "reacher", "lewm", 0), frames_of("reacher")
    recorded = planned.but(task=Component(name="mine", options={"recording": "mine.h5"}))
    dim = faulty(clean, "dim")[0]
    for which, as_they_are in ((planned, False), (recorded, True)):
        run, seen = Checkpoint.untrained(which, action_dim=2).frozen(), []
        fit_background(run.model.encoder, clean)
        run.model.encoder.register_forward_pre_hook(lambda _, x, seen=seen: seen.append(x[0][0]))
        policy = Policy(Planner(run.model, smoke.cem), run.task)
        policy.reset(goal=dim.permute(1, 2, 0))
        policy(dim.permute(1, 2, 0))
        assert [frame.equal(dim) for frame in seen] == [as_they_are] * 2


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("method", ["lewm", "dwm"])
@pytest.mark.parametrize("task", ["pusht_w", "reacher_w", "tworoom_w"])
def test_a_fault_moves_a_shipped_latent_far_less_than_a_chunk_does(task, method, fault, store_of):
    model = Checkpoint.load(ROOT / f"checkpoints/{task}/{method}/model.safetensors").model
    frames = store_of(task).split("train").frames_at(np.arange(16)[:, None], np.array([10, 15]), 32)
    z = model.encode(frames)
    moved = (model.encode(repaired(model, faulty(frames, fault))) - z).square().mean()
    assert moved < 0.1 * z.diff(dim=1).square().mean()


def test_an_agent_gets_the_fault_in_its_frames_and_in_its_goal():
    grey, told = torch.full((50, 3, 3, 8, 8), 100, dtype=torch.uint8), []
    for fault in FAULTS:
        with_fault(Agent(told.append, 8), fault).act(
            Observation(grey, None, grey[:, 0], 5, [], None, None)
        )
    noisy, dim = told
    for seen in (noisy.frames, noisy.goal):
        assert seen.float().std() == pytest.approx(2, abs=0.1)
    assert dim.frames.unique().tolist() == dim.goal.unique().tolist() == [95]


def test_a_camera_takes_large_frames_and_a_webcam_moves_what_they_show():
    task, told = make_task("tworoom"), []
    states = np.array([[[60.0, 60.0]] * 3])
    for name in ("resize", "webcam"):
        agent = with_fault(Agent(told.append, 32), name)
        large = render(task, states, agent.image_size)
        agent.act(Observation(large, None, large[:, 0], 5, [], None, None))
    resized, webcam = (now.frames[0, 0].float() for now in told)
    assert agent.image_size == 224 and torch.equal(told[1].goal, told[1].frames[:, 0])
    assert 0 < (resized - render(task, states, 32)[0, 0]).abs().mean() < 12
    red = [(f[0] - f[1] - 30).relu() for f in (resized, webcam)]
    before, after = (torch.stack(centres(spot)) for spot in red)
    assert (after - before).tolist() == pytest.approx([2 / 7, 1 / 7], abs=0.1)


@pytest.mark.parametrize("asked", [[], ["study.experiments=[camera]"]])
def test_a_task_alone_meets_faulty_cameras_only_if_asked(asked):
    params = load_params(scale="smoke", overrides=["study.tasks=[tworoom_w]", *asked])
    jobs = ExtraStudy(params.alone("tworoom_w")).jobs
    assert ("faults@tworoom_w-dwm-0" in jobs) == bool(asked)
    assert ("camera@tworoom_w-compact-0" in jobs) == bool(asked)
