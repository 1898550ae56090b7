"""Other people's encoders and predictors, timm's models, and proprioception."""

from functools import partial

import pytest
import timm
import torch
from helpers import copy_files, dwm

from dwm.analysis.numbers import Numbers
from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.model.backbones import Timm
from dwm.pipeline.checks import checked_study
from dwm.pipeline.study import Study
from dwm.training.checkpoint import Checkpoint
from dwm.training.loop import train
from dwm.viewing.replay import Replay

ENCODER = "tasks.tworoom_w.encoder"
OWN = [f"{ENCODER}.kind=small_cnn", "model.predictor=gru"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    copy_files(tmp_path, ["plugins"])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def settings(*overrides):
    narrow = ["study.tasks=[tworoom_w]", "study.methods=[lewm]", "variants={}"]
    return load_params(scale="smoke", overrides=[*narrow, *overrides])


def planned(**encoder):
    return recipe(
        settings(*(f"{ENCODER}.{k}={v}" for k, v in encoder.items())), "tworoom_w", "lewm", 0
    )


def test_own_parts_and_proprio_go_through_the_pipeline_and_are_compared_with_lewm(project):
    chosen = [*OWN, f"{ENCODER}.proprio=[1]", "study.methods=[lewm, dwm]"]
    said = dwm(project, "repro", "--task=tworoom_w", "--scale=smoke", *(f"-S{s}" for s in chosen))
    results = Results(root := project / "runs/tworoom_w/study")
    model = Checkpoint.load(root / "checkpoints/tworoom_w/dwm/model.safetensors").model
    assert [type(m).__name__ for m in (model.encoder.backbone, model.predictor)] == [
        "SmallCnn",
        "Gru",
    ]
    replay = Replay.find(results, method="dwm", protocol="strict")
    assert replay.plan_again().mean[0, 0].numpy() == pytest.approx(replay.chunks[2], abs=2e-3)
    assert replay.latents()[1].isfinite().all()
    gain = Numbers(root).comparison("tworoom_w", "strict", "dwm")["gain"]
    assert "{value:+.1f} [{low:+.1f}, {high:+.1f}]".format(**gain) in said


def test_a_plug_in_predictor_rolls_out_as_it_predicts():
    model = Checkpoint.untrained(recipe(settings(*OWN), "tworoom_w", "dwm", 0)).frozen().model
    z, chunks = torch.randn(4, 3, model.architecture.encoder.latent), torch.rand(4, 4, 10)
    first = model.predict(z, chunks[:, :3])[:, -1:]
    second = model.predict(torch.cat([z[:, 1:], first], 1), chunks[:, 1:])[:, -1:]
    torch.testing.assert_close(model.imagine(z, chunks), torch.cat([first, second], 1))


@pytest.mark.parametrize("name", ["small_cnn", "gru"])
def test_editing_a_part_trains_again_and_collects_nothing(project, name):
    before = {job.name: job.key for job in Study(settings(*OWN)).jobs.values()}
    with (project / f"plugins/{name}.py").open("a") as file:
        file.write("EDITED = 1\n")
    jobs = Study(settings(*OWN)).jobs.values()
    assert {job.kind for job in jobs if job.key == before[job.name]} == {"collect", "controls"}


@pytest.mark.parametrize(
    ("file", "right", "wrong", "cause"),
    [
        ("small_cnn", "return pixels", "return pixels.mean(0)", r"must give features \(N, ...\)"),
        ("small_cnn", "(3, width,", "(1, width,", r"small_cnn.py fails on frames \(N, 3, "),
        ("gru", "[1][-1]", "[0]", r"Gru.summarise must give \(N, width\)"),
        ("gru", "latent + chunk", "latent", r"Gru.summarise fails on"),
        ("gru", "def summarise", "def other", "Gru lacks the method summarise"),
    ],
)
def test_a_part_of_the_wrong_shape_is_named_before_any_work(project, file, right, wrong, cause):
    path = project / f"plugins/{file}.py"
    path.write_text(path.read_text().replace(right, wrong))
    with pytest.raises(DwmError, match=cause):
        checked_study(settings(*OWN))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["kind=vitt"], "unknown encoder 'vitt' .did you mean 'vit'"),
        (["kind=timm"], "timm takes a name"),
        (["kind=timm", "name=resnet19"], "timm cannot give 'resnet19'"),
        (["frozen=true"], "only a timm model or a plug-in can be frozen"),
        (["proprio=[2]"], "the state has 2 numbers, counted from 0, and no 2"),
        (["proprio=[qpos]"], "Names are for the columns of a recording"),
    ],
)
def test_a_bad_encoder_is_named(change, cause):
    with pytest.raises(DwmError, match=cause):
        checked_study(settings(*(f"{ENCODER}.{text}" for text in change)))


@pytest.mark.parametrize("name", ["test_resnet", "test_vit", "swin_tiny_patch4_window7_224"])
def test_a_timm_model_keeps_places_apart_and_gets_its_own_normalisation(name):
    encoder = (
        Checkpoint.untrained(planned(kind="timm", name=name, image_size=64)).frozen().model.encoder
    )
    net, seen = encoder.backbone.net, []
    features = net.forward_features
    net.forward_features = lambda x: features(seen.append(x) or x)
    cells = encoder.features(torch.full((1, 3, 64, 64), 51).byte()).numel() / net.num_features
    assert cells in (4, 16)
    mean, std = (torch.tensor(net.pretrained_cfg[key]) for key in ("mean", "std"))
    torch.testing.assert_close(seen[0][0, :, 0, 0], (0.2 - mean) / std)


def timm_run(name, size):
    return Checkpoint.untrained(planned(kind="timm", name=name, image_size=size)).frozen()


REGISTERS = "vit_wee_patch16_reg1_gap_256"


@pytest.fixture
def five_registers(monkeypatch):
    """With 2 × 2 patches its tokens then number a square, as DINOv2's with registers do."""
    monkeypatch.setattr(
        timm, "create_model", partial(timm.create_model, reg_tokens=5, depth=1, embed_dim=16)
    )


def test_registers_are_not_taken_for_patches(five_registers):
    backbone, pixels = timm_run(REGISTERS, 32).model.encoder.backbone, torch.randn(2, 3, 32, 32)
    tokens = backbone.net.forward_features(pixels * backbone.gain + backbone.offset)
    assert backbone(pixels).equal(tokens[:, 5:].mT.reshape(2, 16, 2, 2))


def test_a_stored_model_that_reads_registers_keeps_its_latents(five_registers, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Timm, "_pooled", lambda self, x: x.mT.unflatten(2, (3, 3)))
        run, frames = timm_run(REGISTERS, 32), torch.randint(256, (2, 3, 32, 32)).byte()
        run.save("model.safetensors")
        z = run.model.encode(frames)
    torch.testing.assert_close(Checkpoint.load("model.safetensors").model.encode(frames), z)


def test_no_training_crops_its_frames_but_a_stored_model_that_does_loads(store_of, five_registers):
    cropping = timm_run(REGISTERS, 40)
    with pytest.raises(DwmError, match=r"last 8 of 40 rows.* such as 48"):
        train(cropping.recipe, store_of("tworoom_w"))
    cropping.save("model.safetensors")
    assert Checkpoint.load("model.safetensors").model.image_size == 40


@pytest.mark.parametrize(
    ("name", "numbers"),
    [("crossvit_tiny_240", 16 * (96 + 192)), ("coat_tiny", 152 * (16 + 16 + 4))],
)
def test_a_model_with_several_branches_gives_a_map_of_each(name, numbers):
    encoder = timm_run(name, 64).model.encoder
    encoder.backbone.initialise()
    assert encoder.size == numbers


@pytest.mark.parametrize("frozen", [True, False])
def test_pretrained_weights_are_stored_and_a_frozen_model_sees_each_frame_once(
    store_of, monkeypatch, frozen
):
    create, forward, frames, given = Timm._create, Timm.forward, [], []

    def hub(self, pretrained):
        net = create(self, False)
        given.extend([net] * pretrained)
        return net

    monkeypatch.setattr(Timm, "_create", hub)
    monkeypatch.setattr(Timm, "forward", lambda self, x: frames.append(len(x)) or forward(self, x))
    of, store = (
        planned(kind="timm", name="test_resnet", pretrained=True, frozen=frozen),
        store_of("tworoom_w"),
    )
    by_epoch = of.train.but(schedule="epoch")  # which estimates BatchNorm's statistics again
    train(of.but(epochs=3, train=by_epoch), store)[0].save("model.safetensors")
    episodes = store.split("train")
    assert (sum(frames) - 2 == len(episodes) * (episodes.steps // 5 + 1)) == frozen
    stored = Checkpoint.load("model.safetensors").model.encoder.backbone.net.state_dict()
    (source,) = (net.state_dict() for net in given)
    assert all(stored[key].equal(value) for key, value in source.items()) == frozen
    assert (stored["conv1.0.weight"] - source["conv1.0.weight"]).abs().max() < 0.05


def test_kept_features_train_as_the_frames_would(store_of, monkeypatch):
    of, store = planned(kind="small_cnn", frozen=True), store_of("tworoom_w")
    kept = train(of, store)[1]
    monkeypatch.setattr("dwm.training.frame_cache.MOST_BYTES", 0)
    assert train(of, store)[1] == kept  # from a file
    monkeypatch.setattr("dwm.training.loop.cache_frames", lambda *_, **__: None)
    assert kept[-1] == pytest.approx(train(of, store)[1][-1], rel=0.02)
