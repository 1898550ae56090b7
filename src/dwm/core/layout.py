"""Where files lie, below the output root."""

PREPARED = "data/specs/params.json"
STAGES = "data/stages"
RESULTS = "data/results"
SHOWCASE = "data/showcase"
CHECKPOINTS = "checkpoints"
NUMBERS = "paper/numbers.json"
RECORDINGS = "recordings"
SCRATCH = ".scratch"

MODEL_FILE = "model.safetensors"
DECODER_FILE = "decoder.safetensors"
PLANNING_FILE = "planning.csv"
DIAGNOSTICS_FILE = "diagnostics.csv"
ACTIONS_FILE = "actions.safetensors"
CASES_FILE = "cases.safetensors"


def head_file(seed: int) -> str:
    return f"success_head_seed{seed}.safetensors"


def case_key(task: str, protocol: str, split: str, shift: str) -> str:
    return f"{task}/{protocol}/{split}/{shift or 'training'}"
