"""Where git keeps the extras' results, and each method's models."""

from helpers import ROOT

EXTRAS = ROOT / "extras"


def model_file(task, method):
    root = EXTRAS if method == "compact" else ROOT
    return root / "checkpoints" / task / method / "model.safetensors"
