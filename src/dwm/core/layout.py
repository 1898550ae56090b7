"""Where each stage's output lies, below the output root. dvc.yaml has the same paths."""

SPECS = "data/specs"
INDEX = "data/index"
RESULTS = "data/results"
SHOWCASE = "data/showcase"
CHECKPOINTS = "checkpoints"
NUMBERS = "paper/numbers.json"
SCRATCH = ".scratch"

MODEL_FILE = "model.safetensors"
DECODER_FILE = "decoder.safetensors"
ACTIONS_FILE = "actions.safetensors"
CASES_FILE = "cases.safetensors"


def episodes(task: str) -> str:
    return f"data/episodes/{task}"


def model(task: str, method: str, seed: int) -> str:
    return f"data/models/{task}/{method}/seed{seed}"


def variant_model(name: str) -> str:
    return f"data/models/variants/{name}"


def record(*names: str) -> str:
    return "/".join(("data/records", *names))


def decoder(task: str, method: str) -> str:
    return f"data/decoders/{task}/{method}"


def head_file(seed: int) -> str:
    return f"success_head_seed{seed}.safetensors"


def case_key(task: str, protocol: str, split: str, shift: str) -> str:
    return f"{task}/{protocol}/{split}/{shift or 'training'}"
