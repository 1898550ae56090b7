"""Where files lie below the output root, and the columns of the records."""

import re

RESULTS = "data/results"
CURVES = "data/results/curves"
SHOWCASE = "data/showcase"
CHECKPOINTS = "checkpoints"
PAPER_SCALE = "paper_scale"  # the root of the records that were made on GPUs
NUMBERS = "paper/numbers.json"
SUMMARY = "summary.json"
SUCCESS_POINTS, CURVE_POINTS = "paper/plots/success.json", "paper/plots/curves.json"
RECORDINGS = "recordings"
SCRATCH = ".scratch"
FIGURES = (  # any other file in their folder is the user's
    *("figure1", "figure2", "figure3", "figure3_strict", "figure4", "figure4_strict"),
    *("costs", "curves", "sweep", "tasks", "vit", "world_effect"),
)

MODEL_FILE = "model.safetensors"
CURVE_FILE = "curve.csv"
PLANNING_FILE = "planning.csv"
DIAGNOSTICS_FILE = "diagnostics.csv"
PACKED_PLANNING_FILE = "planning.csv.gz"  # as git keeps it
ACTIONS_FILE = "actions.safetensors"
CASES_FILE = "cases.safetensors"
STUDY_FILE = "study.json"
JOBS_FILE = "jobs.json"

PLANNING_COLUMNS = (
    *("task", "experiment", "protocol", "method", "train_seed", "planner_seed", "case"),
    *("success", "distance", "variant", "shift", "split"),
)
DIAGNOSTICS_COLUMNS = ("task", "method", "train_seed", "variant", "shift", "metric", "value")


# What a planner fits to a model, and keeps beside it.
FITTED_FILE = re.compile(r"(success_head|slow_features)_seed\d+\.safetensors")


def head_file(seed: int) -> str:
    return f"success_head_seed{seed}.safetensors"


def slow_features_file(seed: int) -> str:
    return f"slow_features_seed{seed}.safetensors"


def case_key(task: str, protocol: str, split: str, shift: str) -> str:
    return f"{task}/{protocol}/{split}/{shift or 'training'}"
