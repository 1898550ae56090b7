"""The encoder of bodies' poses, its labels, and the optimiser that trains it."""

import numpy as np
import pytest
import torch

from dwm import make_task
from dwm.config.recipes import recipe
from dwm.core.settings import Component
from dwm.data.collect import run_episode
from dwm.data.store import Episodes
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.tasks.pusht import PUSHER_COLOUR, T_COLOUR
from dwm.training import resume
from dwm.training.checkpoint import Checkpoint
from dwm_extras.compact.bodies import POWERS, SIDE, UNIT, Cover, centres, heaviest, moments, padded
from dwm_extras.compact.colours import body_colours, covers
from dwm_extras.compact.fit_bodies import BodyFeatures, moved
from dwm_extras.compact.soap import OPTIMISERS
from dwm_extras.load import load_params
from dwm_extras.training import train


def pusht(count, **view):
    options = {"data_policy": "gentle", **view}
    rows = [run_episode(make_task("pusht_w", **options), seed, 40, 5) for seed in range(count)]
    arrays = map(np.array, zip(*rows, strict=True))
    return Windows(Episodes(*arrays, Component(name="pusht_w", options=options)), 5, 8)


def clips(windows):
    return windows.frames(np.arange(len(windows)), SIDE).movedim(2, -1).float().contiguous()


def with_bodies(smoke, task, **encoder):
    planned = recipe(smoke, task, "compact", 0)
    return planned.but(encoder=planned.encoder.but(bodies=3, **encoder))


def test_moments_are_central_and_leave_out_a_far_speck():
    maps = torch.zeros(1, 1, SIDE, SIDE)
    maps[..., 4:9, 6:9] = torch.rand(5, 3, generator=torch.Generator().manual_seed(0)) + 50
    y, x = torch.meshgrid(*[torch.arange(SIDE) - 15.5] * 2, indexing="ij")
    share = maps / maps.sum()
    cx, cy = (share * x).sum(), (share * y).sum()
    central = [
        UNIT * (share * ((x - cx) / UNIT) ** i * ((y - cy) / UNIT) ** j).sum() for i, j in POWERS
    ]
    maps[..., 25, 20] = 100
    found = moments(heaviest(maps, torch.tensor([3.0])))[0, 0]
    torch.testing.assert_close(found, torch.stack([cx, cy, *central]), atol=2e-3, rtol=1e-3)


def test_a_cover_is_the_same_on_frames_as_on_their_patches():
    cover, frames = Cover(2), 255 * torch.rand(2, 3, SIDE, SIDE)
    patch = padded(frames)[:, :, 7:12, 0:5].flatten(1)
    torch.testing.assert_close(cover.maps(frames)[:, :, 7, 0], cover(patch), atol=1e-5, rtol=1e-4)


def test_distractors_add_no_colour():
    """On a plain floor a colour is known only by its direction from the floor's."""
    colours = body_colours(clips(pusht(60, distractors=3)), 4, np.random.default_rng(0))
    expected = torch.tensor([T_COLOUR, PUSHER_COLOUR]).float()
    assert (torch.cosine_similarity(255 - colours, 255 - expected) > 0.995).all()


@pytest.mark.parametrize("view", [{}, {"textured_floor": True}])
def test_the_colours_are_the_bodies_and_their_covers_have_their_areas(view):
    seen = clips(pusht(60, **view))
    colours = body_colours(seen, 4, np.random.default_rng(0))
    expected = torch.tensor([T_COLOUR, PUSHER_COLOUR]).float()
    torch.testing.assert_close(colours, expected, atol=12, rtol=0)
    areas = covers(seen, colours)[0].nansum((2, 3)).flatten(0, 1).median(0).values
    torch.testing.assert_close(areas, torch.tensor([6300, 707]) / 16**2, atol=0, rtol=0.15)


def test_footage_in_which_nothing_moves_has_no_cover():
    still = torch.full((2, 4, SIDE, SIDE, 3), 90.0)
    assert not covers(still, body_colours(still, 4, np.random.default_rng(0)))[0].any()


@pytest.mark.thorough
def test_a_fitted_encoder_places_the_bodies_on_new_floors_through_a_faulty_camera(smoke):
    model = Checkpoint.untrained(with_bodies(smoke, "pusht_w")).model
    BodyFeatures(model, pusht(40, textured_floor=True), rng := np.random.default_rng(0))
    new = pusht(60, textured_floor=True).episodes
    frames = 0.95 * new.frames_at(np.arange(40, 60), 0, SIDE).numpy()
    frames = torch.from_numpy(frames + rng.normal(0, 2, frames.shape)).clamp(0, 255).byte()
    pusher = model.encoder.features(frames).view(20, 3, -1)[:, 1, :2].numpy()
    assert np.median(abs(16 * pusher + 256 - new.states[40:, 0, :2])) < 3


def test_a_training_resumes_exactly_and_its_checkpoint_loads(
    smoke, store_of, tmp_path, monkeypatch
):
    planned = with_bodies(smoke, "tworoom_w", image_size=48, proprio=[0])
    store = store_of("tworoom_w")
    whole, curve = train(planned, store)
    assert {"pred", "anchor", "sigreg"} <= curve[0].keys()

    class Stopping(resume.Snapshots):
        def save_if_due(self, *arguments):
            self._due = 0
            super().save_if_due(*arguments)
            raise KeyboardInterrupt

    monkeypatch.setattr("dwm.training.loop.LOG_EVERY", 2)
    with pytest.raises(KeyboardInterrupt):
        train(planned, store, snapshots=Stopping(tmp_path / "s"))
    train(planned, store, snapshots=resume.Snapshots(tmp_path / "s"))[0].save(tmp_path / "m")
    loaded = Checkpoint.load(tmp_path / "m")
    assert all(np.array_equal(v, loaded.arrays()[k]) for k, v in whole.arrays().items())
    z = encode_at(loaded.model, store.split("tuning"), np.arange(4), np.zeros(4, int))
    assert z.shape == (4, 16) and z.isfinite().all()


def test_a_moved_frame_has_its_centre_moved_as_far():
    frames, by = torch.zeros(2, 3, SIDE, SIDE), np.array([[0.3, -0.5], [0, 0.1]])
    frames[..., 10:13, 20:22] = 200
    before, after = (torch.stack(centres(f[:, 0]), 1) for f in (frames, moved(frames, by)))
    assert (after - before).numpy() == pytest.approx(by, abs=1e-4)


@pytest.mark.parametrize(
    ("assignment", "bodies"),
    [
        ("tasks.pusht.encoder={kind: conv, image_size: 32, latent: 8, width: 8}", 4),
        ("objectives.compact.overrides.encoder.moments=4", 0),
        (
            "tasks.pusht.encoder={kind: timm, name: resnet18, image_size: 32, latent: 8, width: 8}",
            0,
        ),
    ],
)
def test_bodies_give_way_to_an_encoder_that_was_chosen(assignment, bodies):
    params = load_params(scale="smoke", overrides=[assignment])
    assert recipe(params, "pusht", "compact", 0).encoder.bodies == bodies


def test_soap_solves_a_badly_scaled_problem_that_adam_does_not():
    generator, errors = torch.Generator().manual_seed(0), {}
    mixing = torch.linalg.qr(torch.randn(8, 8, generator=generator)).Q
    x = (torch.randn(256, 8, generator=generator) * torch.logspace(-2, 0, 8)) @ mixing
    wanted = torch.randn(4, 8, generator=generator)
    for name in ("adamw", "soap"):
        weight = torch.zeros(4, 8, requires_grad=True)
        optimiser = OPTIMISERS[name]([weight], 0.05, 0.0)
        for _ in range(200):
            optimiser.zero_grad()
            (x @ (weight - wanted).T).square().mean().backward()
            optimiser.step()
        errors[name] = (weight - wanted).norm()
    assert errors["soap"] < 0.2 * errors["adamw"]
