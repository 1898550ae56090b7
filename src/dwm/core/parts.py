"""Parts that are not the paper's. Each is imported only when a run's settings ask for it.

So the paper's code imports none of them, and editing one makes no LeWM or DWM result stale.
"""

import pkgutil
from typing import Any

PARTS = {
    "bodies": "dwm.compact.bodies:Bodies",
    "body_features": "dwm.compact.fit_bodies:BodyFeatures",
    "choose_latent": "dwm.compact.choice:choose_latent",
    "components": "dwm.compact.components:Components",
    "with_moments": "dwm.compact.moments:WithMoments",
    "perceptron": "dwm.compact.perceptron:Perceptron",
    "soap": "dwm.compact.soap:Soap",
    "refit": "dwm.compact.refit:refit_predictor",
    "backbone": "dwm.model.backbones:BackboneEncoder",
    "adapted_model": "dwm.adaptation.model:AdaptedModel",
    "external_task": "dwm.external.environment:External",
    "on_changes": "dwm.external.changes:OnChanges",
    "ramps": "dwm.external.changes:Ramps",
    "keypoints": "dwm.upgrade.keypoints:KeypointEncoder",
}


def load_part(name: str) -> Any:
    return pkgutil.resolve_name(PARTS[name])


def modules_of_parts(package: str) -> list[str]:
    """For the key of a job that loads parts from this package."""
    return [path.partition(":")[0] for path in PARTS.values() if path.startswith(package)]
