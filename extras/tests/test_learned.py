"""What is said of a recording before a training and after it, on data whose truth is known."""

import json
import re

import numpy as np
import pytest
import recorded
from helpers import dwm
from PIL import Image
from recorded import columns, episodes, joined

from dwm.data.store import Store
from dwm_extras.recordings.doubt import doubt
from dwm_extras.viewing.effect import WorldEffect

LONG = [40] * 40
SPIN = np.array([[0, -1], [1, 0]])
ACTIONS = {
    "steps": {},
    "targets": {"act": lambda x, rng: rng.uniform(0.1, 0.9, 2), "move": lambda x, a: a},
    "lagging": {"move": lambda x, a: x + 0.3 * (0.5 + 0.4 * a - x)},
    "near targets": {"act": lambda x, rng: x + rng.uniform(-0.03, 0.03, 2), "move": lambda x, a: a},
    "expert": {"act": lambda x, rng: 5 * SPIN @ (x - 0.6)},
    "drift": {"move": lambda x, a: x + 0.02 * a + 0.005},
    "vortex": {"move": lambda x, a: x + 0.02 * a + 0.1 * SPIN @ (x - 0.6)},
    "world": {
        "act": lambda x, rng: np.r_[rng.uniform(-1, 1), 1],
        "move": lambda x, a: x + 0.1 * SPIN @ (x - 0.6),
    },
    "far": {"act": lambda x, rng: rng.uniform(9, 11, 2), "move": lambda x, a: x + 0.03 * (a - 10)},
}


def inspected(folder, *arguments):
    lines = dwm(folder, "inspect", *arguments, "--scale=smoke").split("\n\n")[0].splitlines()
    return dict(re.match(r"((?:warning: )?[^:]+): +(.*)", line).groups() for line in lines)


def test_inspect_says_what_there_is_and_draws_it(tmp_path):
    recorded.lerobot(tmp_path / "arm", episodes(**ACTIONS["targets"]))
    said = inspected(tmp_path, "arm", "--camera=wrist")
    assert said["format"] == "LeRobot v3.0" and said["episodes"].startswith("11, of 21 to 30 rows")
    assert said["camera"].startswith(
        "observation.images.wrist; --camera takes observation.images.f"
    )
    assert said["null action"] == "hold the position, as read from 'observation.state'"
    assert re.fullmatch(r"action: 2 numbers, from 0\.1\d* to 0\.\d+", said["actions"])
    assert Image.open(tmp_path / "inspect.png").height > 300
    assert not (tmp_path / "runs/manual/data").exists()


@pytest.mark.parametrize("kind", ["steps", "targets", "near targets"])
def test_actions_in_the_wrong_row_are_noticed_and_a_setting_moves_them(tmp_path, kind):
    found = episodes(**ACTIONS[kind])
    columns(tmp_path / "a.npz", found, proprio=joined(found)["places"])
    columns(tmp_path / "b.npz", [e | {"actions": recorded.late(e["actions"])} for e in found])
    warned = "warning: action row"
    assert warned not in (said := inspected(tmp_path, "a.npz")) and said["ignored"] == "proprio"
    with pytest.raises(SystemExit, match=r"options\.action_row=next; if not, set it to same"):
        inspected(tmp_path, "b.npz")
    assert warned not in inspected(tmp_path, "b.npz", "-Stasks.b_npz.options.action_row=next")
    said = inspected(tmp_path, "a.npz", "-Stasks.a_npz.options.action_row=next")
    assert said[warned].endswith("options.action_row=same")


@pytest.mark.parametrize("kind", ACTIONS)
@pytest.mark.parametrize("state", [False, True])
def test_holding_is_chosen_for_targets_alone(tmp_path, kind, state):
    found = episodes(**ACTIONS[kind])
    columns(tmp_path / "a.npz", found, state=joined(found)["places"] if state else None)
    said = inspected(tmp_path, "a.npz")
    assert said["null action"].startswith("hold") == (
        kind in ("targets", "lagging", "near targets")
    )
    assert ("warning: null action" in said) == (kind == "far") or kind == "expert"
    assert "warning: action row" not in said


def test_one_long_episode_is_split_in_time(tmp_path, capsys):
    (found,) = episodes([300])
    columns(tmp_path / "a.npz", [found], ep_len=None)
    dwm(tmp_path, "collect", "a.npz", "--scale=smoke")
    assert "Nothing marks where episodes end" in capsys.readouterr().err
    store = Store(tmp_path / "runs/manual/data/episodes/a_npz")
    for name, rows in {"train": (0, 239), "validation": (240, 269), "tuning": (270, 299)}.items():
        assert np.array_equal(store.split(name).action_blocks()[0], found["actions"][slice(*rows)])


def trained(folder, found, *settings):
    columns(folder / "a.npz", found)
    said = dwm(folder, "train", "a.npz", "--method=compact", *(f"-S{s}" for s in settings))
    return WorldEffect(folder / "runs/manual", "a_npz", "compact"), said.splitlines()[-1]


def updates(count):
    return [f"objectives.compact.overrides.{k}={count}" for k in ("updates", "train.refit.updates")]


@pytest.mark.parametrize(
    ("kind", "truth"),
    [
        *((kind, 0) for kind in ("steps", "targets", "lagging", "near targets")),
        ("drift", 0.025**2 / (0.025**2 + 5 * 0.02**2 / 3)),
        ("world", 1),
        ("expert", "the actions follow from the frames"),
        ("far", "the null action is far"),
    ],
)
def test_even_with_a_model_that_learned_nothing_the_share_is_right_or_withheld(
    tmp_path, kind, truth
):
    effect, line = trained(tmp_path, episodes(LONG, **ACTIONS[kind]), *updates(1))
    assert "has learned" not in line
    if isinstance(truth, str):
        assert "world_share" not in effect.share and doubt(effect.share).startswith(truth)
    else:
        low, value, high = (effect.share[f"world_share{end}"] for end in ("_low", "", "_high"))
        assert abs(value - truth) < 0.1 and low - 0.01 <= truth <= high + 0.01


def test_a_late_camera_that_is_trained_on_as_it_is_gives_no_share(tmp_path):
    rows = (np.arange(40) - 1).clip(0)
    found = [e | {"frames": e["frames"][rows]} for e in episodes(LONG)]
    effect, _ = trained(tmp_path, found, *updates(1), "tasks.a_npz.options.camera_lag=0")
    assert "world_share" not in effect.share
    assert doubt(effect.share).endswith("add 1 to options.camera_lag)")


@pytest.mark.thorough
def test_motion_that_nothing_predicts_gives_no_share(tmp_path):
    found, other = episodes(LONG), np.random.default_rng(1)
    found = [e | {"actions": other.uniform(-1, 1, (40, 2))} for e in found]
    trained(tmp_path, found, *updates(1))
    said = dwm(tmp_path, "share", "a.npz", "--method=compact", *(f"-S{s}" for s in updates(1)))
    assert "not known: the model misses what moves" in said


@pytest.mark.thorough
def test_a_model_that_has_learned_is_said_to_and_is_shown(tmp_path):
    effect, line = trained(tmp_path, episodes([30] * 150), *updates(150))
    assert line.startswith("Compact has learned what actions do")
    of = effect.assessment
    assert of.error[0].high < 0.3 and of.blind_error[0].low > 0.8
    assert of.rank.low > 0.85 and of.blind_rank.low < 0.55
    assert effect.share["world_share"] < 0.1 and "share_without_model" not in effect.share
    (true, imagined, idle), _ = effect.film(3)
    assert (true[-1] - imagined[-1].float()).abs().mean() < (
        true[-1] - idle[-1].float()
    ).abs().mean()

    (tmp_path / "a.npz").rename(tmp_path / "moved")  # neither command reads it again
    dwm(tmp_path, "rollout", "a.npz", "--case=29", "--start=2")
    assert Image.open(tmp_path / "rollout.gif").n_frames == 4
    with pytest.raises(SystemExit, match="held-out episodes are 0 to 29, not 30"):
        dwm(tmp_path, "rollout", "a.npz", "--case=30")
    assert line in dwm(tmp_path, "report", "a.npz")
    report = tmp_path / "runs/manual/reports/a_npz.pdf"
    assert 1 <= len(re.findall(rb"/Type ?/Page\b", report.read_bytes())) <= 2
    (model,) = json.loads(report.with_suffix(".json").read_text())["models"]
    assert model["rank"] == list(of.rank)
    with pytest.raises(SystemExit, match="no model of that data"):
        dwm(tmp_path, "report", "elsewhere/a.npz")


def test_a_shells_list_of_files_trains_as_one_and_a_namesake_does_not_stand_in(
    tmp_path, monkeypatch
):
    from dwm_extras.pipeline import by_hand

    files = sorted(map(str, recorded.dreamer(tmp_path / "d", episodes()).glob("2*")))
    assert "On held-out episodes" in dwm(tmp_path, "train", *files, "--scale=smoke")
    assert "wrote" in dwm(tmp_path, "rollout", *files, "--to=a.png")

    for name, kind in (("a", "steps"), ("b", "drift")):
        (tmp_path / name).mkdir()
        columns(tmp_path / name / "data.npz", episodes(**ACTIONS[kind]))
    dwm(tmp_path, "train", "a/data.npz", "--scale=smoke", "--output=alone")
    execute = by_hand.execute

    def overtaken(job, *rest):
        if job.kind == "train":
            dwm(tmp_path, "collect", "b/data.npz", "--scale=smoke")
        return execute(job, *rest)

    monkeypatch.setattr(by_hand, "execute", overtaken)
    dwm(tmp_path, "train", "a/data.npz", "--scale=smoke")
    model = "data/models/data_npz/dwm/seed0/model.safetensors"
    assert len({(tmp_path / root / model).read_bytes() for root in ("alone", "runs/manual")}) == 1
