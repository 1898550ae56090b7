"""The variants of a study, as its study.json has them."""

from typing import Any

from dwm.core.documents import dotted


def variants_of(study: dict[str, Any], experiment: str) -> dict[str, dict[str, Any]]:
    """The settings of those that the study ran in this experiment, by name."""
    ran = {name: study["params"]["variants"][name] for name in study["variants"]}
    return {name: variant for name, variant in ran.items() if variant["experiment"] == experiment}


def changes_of(variant: dict[str, Any]) -> dict[str, Any]:
    """Its overrides, by dotted key."""
    return dotted(variant.get("overrides", {}))


def in_words(changes: dict[str, Any]) -> str:
    return ", ".join(f"{key.rpartition('.')[2]} {value}" for key, value in changes.items())
