"""Bad arguments raise DwmError, which names them."""

import numpy as np
import pytest
import torch
from helpers import RELEASE, ROOT, lively
from safetensors.torch import save_file

import dwm
from dwm.core.files import write_json
from dwm.data.store import Store

Z, PAST, GOAL = torch.zeros(2, 3, 8), torch.zeros(2, 2, 10), torch.zeros(2, 8)
CEM = {"samples": 4, "elites": 2, "iterations": 1, "horizon": 2, "hold": True}


def solve(run, *arguments, **keywords):
    return dwm.Planner(run.model, dwm.Cem(**CEM)).solve(*arguments, **keywords)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda r: r.model.predict(torch.zeros(1, 5, 8), torch.zeros(1, 5, 10)),
            "1 to 3 frames, not 5",
        ),
        (lambda r: r.model.predict(Z, PAST), r"actions must be .* \(2, 3, 10\)"),
        (lambda r: r.model.predict(Z.double(), PAST), "not torch.float64"),
        (lambda r: r.model.predict(Z.numpy(), PAST), "z must be a tensor"),
        (
            lambda r: r.model.encode(np.zeros((3, 32, 32), np.uint8)),
            "must be a tensor",
        ),
        (
            lambda r: r.model.rollout(Z, PAST, torch.zeros(2, 1, 0, 10)),
            "not be empty",
        ),
        (lambda r: r.split(Z[..., :5], PAST), r"z must be .* \(B, T, D\)"),
        (lambda r: solve(r, Z, PAST, GOAL[:1]), "z_goal must be"),
        (lambda r: solve(r, Z, PAST, GOAL / 0), "must be finite"),
        (lambda r: solve(r, Z, PAST, GOAL, horizon=-1), "horizon must be from 1"),
        (lambda r: dwm.Planner(r, dwm.Cem(**CEM)), "not Checkpoint and Cem"),
        (lambda r: dwm.Cem(**CEM | {"samples": 0}), "samples"),
        (lambda r: dwm.Cem(**CEM | {"elites": 9}), "at most samples"),
        (lambda r: dwm.Cem(samples=4), "elites"),
        (lambda r: dwm.Checkpoint.load(None), "need a path"),
        (lambda r: dwm.Checkpoint.load(ROOT / "docs"), "docs is a folder"),
        (lambda r: dwm.Checkpoint.load(ROOT / "README.md"), "not a checkpoint file of dwm's"),
        (
            lambda r: dwm.Checkpoint.untrained(r.recipe, "gpu"),
            "cannot use the device",
        ),
        (lambda r: dwm.load_params(overrides="train.lr=1"), "must be a list"),
        (lambda r: dwm.Results(RELEASE).rows(methd="dwm"), "did you mean 'method'"),
        (
            lambda r: dwm.Results(RELEASE).wins_and_losses("tworoom_w", "paper", "dwm", "idle", 9),
            "records lack",
        ),
        (lambda r: dwm.Results(RELEASE).rows(method="dmw"), "unknown method 'dmw'"),
        (lambda r: dwm.Results(RELEASE).metrics("tworoom_w", "dmw"), "unknown method 'dmw'"),
        (
            lambda r: Store(RELEASE / "data/episodes/tworoom_w").split("test"),
            "unknown split",
        ),
    ],
)
def test_a_bad_argument_is_named(smoke, call, message):
    with pytest.raises(dwm.DwmError, match=message):
        call(lively(smoke))


@pytest.mark.parametrize("name", ["theirs.pt", "theirs.ckpt", "theirs.safetensors"])
def test_a_sound_checkpoint_of_another_library_is_not_called_damaged(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        torch.save({"w": torch.ones(2)}, file)
    with pytest.raises(dwm.DwmError, match="is not a checkpoint file of dwm's"):
        dwm.Checkpoint.load(tmp_path / name)


def test_a_document_that_lacks_a_part_is_named(tmp_path):
    write_json(tmp_path / "manifest.json", "episodes", {"hold": 1, "sha256": {}})
    with pytest.raises(dwm.DwmError, match=r"manifest\.json is damaged \(it lacks task\)"):
        Store(tmp_path)
    write_json(tmp_path / "data/results/provenance.json", "provenance", {})
    with pytest.raises(dwm.DwmError, match="it lists no files"):
        dwm.Results(tmp_path)


@pytest.mark.parametrize("kind", [torch.bfloat16, torch.float8_e4m3fn])
@pytest.mark.parametrize("header", [None, '{"format": "checkpoint", "format_version": 1}', "[]"])
def test_a_foreign_safetensors_file_is_named(tmp_path, kind, header):
    save_file(
        {"w": torch.ones(2, dtype=kind)},
        file := tmp_path / "a.safetensors",
        header and {"dwm": header},
    )
    with pytest.raises(dwm.DwmError, match=r"a\.safetensors is (not a checkpoint|damaged)"):
        dwm.Checkpoint.load(file)
