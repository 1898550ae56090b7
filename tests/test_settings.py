import shutil

import pytest
from helpers import ROOT

from dwm.cli.main import main
from dwm.config.documents import read_document
from dwm.config.load import load_params
from dwm.config.scales import FOLDER, switch_scale
from dwm.core.documents import dotted
from dwm.core.errors import DwmError
from dwm.pipeline.checks import checked_study


@pytest.fixture
def params_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copyfile(FOLDER / "cpu.yaml", tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        (
            "loss.lambda_ort=0.1",
            r"loss: unknown key 'lambda_ort' \(did you mean 'lambda_orth'\?\); allowed: ",
        ),
        ("los.lambda_orth=0.1", r"unknown group 'los'.*allowed: study, loss"),
        ("loss.lambda_orth=-1", r"loss.lambda_orth: should be greater than or equal to 0, not -1"),
        ("loss.lambda_wc=.nan", r"loss.lambda_wc: should be a finite number"),
        ("loss.lambda_wc=0,3", r"loss.lambda_wc: should be a valid number, not '0,3'"),
        ("loss.temperature=0", r"loss.temperature: should be greater than 0"),
        ("train.lr=true", r"train.lr: should be a valid number"),
        ("train.batch_size=1.5", r"train.batch_size: should be a valid integer"),
        ("train.batch_size=9999999", r"train.batch_size must be at most the \d+ windows"),
        ("train.schedule=linear", r"train.schedule: should be 'step' or 'epoch'"),
        (
            "study.tasks=[pushtt]",
            r"unknown task 'pushtt' \(did you mean 'pusht'\?\); allowed: pusht, pusht_w",
        ),
        ("study.tasks=pusht", r"study.tasks: should be a valid list"),
        ("study.methods=[dmw]", r"unknown method 'dmw'.*allowed: lewm, dwm"),
        ("study.seeds=[0, 0]", r"study.seeds: each entry may appear once"),
        ("cem.elites=999", r"cem: elites \(999\) must be at most samples \(64\)"),
        ("tasks.pusht.cem={samples: 2}", r"tasks.pusht.cem: elites"),
        ("tasks.pusht_w.options.gravity=45", r"tasks.pusht_w.options.gravity: should be a valid"),
        ("tasks.pusht_w.shifts.g0_0={gravty: [0, 0]}", r"unknown key 'gravty'"),
        ("tasks.pusht.paper.offset=500", r"tasks.pusht: paper.offset \(500\) must be at most 105"),
        ("tasks.pusht.strict.budget=12", r"tasks.pusht.strict.budget: should be a multiple of 5"),
        ("tasks.ball_in_cup.data.steps=20", r"tasks.ball_in_cup.data.steps must be at least 35"),
        ("cem.horizon=50", r"cem.horizon.*at most 21"),
        ("variants.table3.loss.temperature=-1", r"wc0_orth05.loss.temperature: should be greater"),
        ("variants.zero_action.loss.lambda_wc=1", r"zero_action.loss.lambda_wc: lewm has no such"),
        ("variants.table3.name=same", r"variants.table3: two runs would be named same"),
        ("variants.table3.name='{lambda}'", r"variants.table3.name: unknown key 'lambda'"),
        ("variants.table3.grid={method: dwm}", r"table3.grid.method: should be a list of values"),
        ("variants.table3.grid=3", r"variants.table3.grid: should be a mapping"),
        ("tasks.pusht.encoder.kind=keypoints", r"keypoints cannot be trained; take moments"),
        ("objectives.dwm={lambda_wc: 1}", r"objectives.dwm.lambda_wc: set loss.lambda_wc"),
        (
            "variants.zero_action.overrides={modle: {depth: 1}}",
            r"zero_action.overrides: unknown key 'modle'",
        ),
        (
            "variants.zero_action.overrides={model.depth: 0}",
            r"zero_action.overrides.model.depth: should be",
        ),
        ("variants.zero_action.experiment=main", r"'main' is kept for the main runs"),
        (
            "tasks.pusht.strict.budget=1000000000000",
            r"budget: should be less than or equal to 100000",
        ),
        ("tasks.pusht.encoder.latent=1000000000", r"latent: should be less than or equal to 16384"),
        ("model.depth=99999", r"model.depth: should be less than or equal to 256"),
        ("study.seeds=[99999999999999999999]", r"study.seeds.0: should be less than"),
        ("tasks.pusht.data.hold=true", r"data.hold: should be 1 or 5"),
        ("tasks.pusht.data.hold=5.0", r"data.hold: should be 1 or 5"),
        ("tasks.pusht.options.name=1", r"tasks.pusht.options: unknown key 'name'"),
        ("tasks.pusht.options.plugin=a.py", r"tasks.pusht.options: unknown key 'plugin'"),
        ("tasks.pusht=1", r"tasks.pusht: should be a mapping"),
        ("tasks.pushtt.epochs=1", r"unknown task 'pushtt' \(did you mean 'pusht'"),
        ("study.methods=[lewm, random]", r"the records use the name 'random'; give your method"),
        ("tasks.pusht.shifts.pooled={}", r"the records use the name 'pooled'; give your shift"),
        ("cem.solver=absent", r"plug-in .*plugins/absent.py is missing"),
        ("model.stride=30", r"cem.horizon must be at most 1"),
        ("scale=smoke", r"a smoke run must not overwrite the study"),
        ("train.lr", r"-S takes key=value"),
    ],
)
def test_bad_settings_stop_before_any_work(params_file, assignment, message):
    with pytest.raises(SystemExit, match=message) as stopped:
        main(["run", "collect", "-S", assignment])
    assert "\n" not in str(stopped.value)
    assert list(params_file.parent.iterdir()) == [params_file]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "mapping"),
        (b"a: [1", "not valid YAML"),
        (b"a: 1\na: 2", "duplicate"),
        ("a: 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_damaged_params_file_is_named(params_file, content, message):
    params_file.write_bytes(content)
    with pytest.raises(DwmError, match=f"params.yaml.*{message}"):
        load_params()


@pytest.mark.parametrize("output", [".", "./.", ".//", "runs/..", "here"])
def test_a_smoke_run_cannot_overwrite_the_study_however_that_is_spelled(params_file, output):
    params_file.with_name("here").symlink_to(".")
    with pytest.raises(DwmError, match="must not overwrite the study"):
        load_params(overrides=["scale=smoke", f"output={output}"])


def test_a_task_may_be_named_by_its_label():
    params = load_params(scale="cpu", overrides=["study.tasks=[TwoRoom-W, Ball-in-Cup, PushT]"])
    assert params.study.tasks == ["tworoom_w", "ball_in_cup", "pusht"]


def test_sizes_that_are_each_allowed_but_cannot_fit_are_refused_at_once(params_file):
    huge = ["-Smodel.width=16384", "-Smodel.depth=256"]
    for command in (["dry-run"], ["train", "tworoom"], ["repro", "--task=tworoom"]):
        with pytest.raises(SystemExit, match="GB of memory"):
            main([*command, *huge])


def test_a_missing_params_file_is_named(tmp_path):
    with pytest.raises(DwmError, match=r"cannot read .*absent\.yaml"):
        load_params(tmp_path / "absent.yaml")


def test_spellings_of_a_number_make_the_same_keys(params_file):
    spellings = (
        ["train.lr=5e-5", "tasks.tworoom_w.options.drift=[4, 2]"],
        ["train.lr=0.00005", "tasks.tworoom_w.options.drift=[4.0, 2.0]"],
    )
    a, b = (checked_study(load_params(overrides=overrides)).jobs for overrides in spellings)
    assert [job.key for job in a.values()] == [job.key for job in b.values()]


def test_crlf_and_a_bom_change_nothing(params_file):
    plain = load_params()
    params_file.write_bytes(b"\xef\xbb\xbf" + params_file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_params() == plain


def test_switching_scale_and_back_restores_the_file(params_file):
    before = params_file.read_text()
    for scale in ("smoke", "paper", "cpu"):
        assert switch_scale(params_file, scale) == []
        assert load_params() == load_params(scale=scale)
    assert params_file.read_text() == before


def test_switching_scale_keeps_other_edits_and_reports_those_it_replaces(params_file):
    params_file.write_text(
        params_file.read_text()
        .replace("lambda_orth: 0.5\n", "lambda_orth: 0.7\n")
        .replace("lr: 0.003", "lr: 0.1")
    )
    assert switch_scale(params_file, "paper") == ["train.lr = 0.1"]
    assert load_params().loss.lambda_orth == 0.7


def test_the_packaged_scale_agrees_with_params_yaml(tmp_path):
    copy = shutil.copyfile(ROOT / "params.yaml", tmp_path / "params.yaml")
    assert switch_scale(copy, load_params(copy).scale) == []


@pytest.mark.parametrize("value", ["2026-13-45", "!!int x", "{[[1]]: 2}", "!!bool x", "[" * 500])
def test_a_value_that_yaml_itself_fails_on_is_named(tmp_path, value):
    (tmp_path / "params.yaml").write_text(f"a: {value}")
    with pytest.raises(DwmError, match="is not valid YAML"):
        load_params(tmp_path / "params.yaml")
    with pytest.raises(DwmError, match=r"train\.lr: .* is not a YAML value"):
        load_params(scale="smoke", overrides=[f"train.lr={value}"])


def test_a_grid_is_a_run_for_each_combination_and_the_papers_weights_stay_fixed():
    grid = "{method: [lewm, dwm], model.depth: {shallow: 1, deep: 4}, loss.lambda_sig: [0.25]}"
    entry = f"variants={{a: {{experiment: regime, task: pusht, loss: paper, grid: {grid}}}}}"
    params = load_params(scale="cpu", overrides=[entry, "loss.lambda_orth=0.1"])
    assert list(params.variants) == [
        f"a_{method}_{depth}_025" for method in ("lewm", "dwm") for depth in ("shallow", "deep")
    ]
    deep = params.for_variant("a_dwm_deep_025")
    assert (deep.model.depth, deep.loss.lambda_sig, deep.loss.lambda_orth) == (4, 0.25, 0.5)


def test_an_old_params_file_is_told_which_keys_to_move(params_file):
    old = params_file.read_text().replace("study:\n", "study:\n  cameras: [compact]\n", 1)
    params_file.write_text(old)
    with pytest.raises(
        SystemExit, match=r"extras/params\.yaml\. Move study\.cameras, study\.adapt"
    ):
        main(["run", "collect"])


def test_an_edit_that_the_next_scale_shares_is_reported_before_it_is_lost(params_file):
    params_file.write_text(params_file.read_text().replace("schedule: step", "schedule: epoch"))
    assert switch_scale(params_file, "paper") == ["train.schedule = epoch"]


def test_params_yaml_spells_out_every_key_so_that_dvc_can_set_it():
    written = dotted(read_document(ROOT / "params.yaml")).keys()
    known = dotted(load_params(scale="cpu").model_dump(exclude={"variants"}))
    assert not {key for key in known if not any(f"{w}.".startswith(f"{key}.") for w in written)}
