"""Whether a study's models are of the paper's size, whatever its `scale` says."""

from typing import Any

ENCODER = {"kind": "vit", "image_size": 224, "width": 192, "depth": 12}
PREDICTOR = {"width": 192, "depth": 6}


def has_papers_sizes(params: dict[str, Any]) -> bool:
    encoders = (params["tasks"][task]["encoder"] for task in params["study"]["tasks"])
    return PREDICTOR.items() <= params["model"].items() and all(
        ENCODER.items() <= encoder.items() for encoder in encoders
    )
