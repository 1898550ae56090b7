"""Seeds derived from names, so that no result depends on the order in which work is done."""

import hashlib

import numpy as np


def seed_for(*names: object) -> int:
    """A 63-bit seed that depends on `names` and nothing else."""
    digest = hashlib.sha256("/".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:8], "big") >> 1


def rng_for(*names: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(*names))
