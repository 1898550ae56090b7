"""Ridge regression."""

from typing import Any

import numpy as np

from dwm.core.seeds import rng_for

PENALTY, PENALTIES, FOLDS = 1e-5, 10.0 ** np.arange(-6, 4), 4


def rows_of(x: Any) -> np.ndarray:
    """An array or a tensor (..., k), as float64 (N, k)."""
    values = x.double().cpu().numpy() if hasattr(x, "cpu") else np.asarray(x, float)
    return values.reshape(-1, values.shape[-1])


class Ridge:
    """On standardised inputs and, if `features`, on random tanh units of them.

    If `validated`, the penalty is the one that best predicts each quarter of the rows from the
    others, and `held_out` has those predictions. Rows that are alike must then be neighbours.
    """

    def __init__(self, x: Any, y: np.ndarray, features: int = 0, validated: bool = False) -> None:
        inputs, rng = rows_of(x), rng_for("probe")
        self.centre, self.scale = inputs.mean(0), inputs.std(0) + 1e-9
        self.mixing = rng.normal(0, inputs.shape[1] ** -0.5, (inputs.shape[1], features))
        self.phase = rng.normal(size=features)
        design, self.offset = self._design(x), y.mean(0)
        gram = design.T @ design
        penalty = self._validate(design, gram, y - self.offset) if validated else PENALTY
        gram += penalty * len(design) * np.eye(design.shape[1])
        self.weights = np.linalg.solve(gram, design.T @ (y - self.offset))

    def _validate(self, design: np.ndarray, gram: np.ndarray, y: np.ndarray) -> float:
        if len(design) < len(gram):  # the same rows, in a basis of their own
            design = np.transpose(np.linalg.qr(design.T, "r"))
            gram = design.T @ design
        guesses = np.empty((len(PENALTIES), *y.shape))
        for rows in np.array_split(np.arange(len(y)), FOLDS):
            part = design[rows]
            values, vectors = np.linalg.eigh(gram - part.T @ part)
            moments = vectors.T @ (design.T @ y - part.T @ y[rows])
            shrunk = moments / (values + len(y) * PENALTIES[:, None])[..., None]
            guesses[:, rows] = part @ vectors @ shrunk
        best = np.square(guesses - y).mean((1, 2)).argmin()
        self.held_out = guesses[best] + self.offset
        return float(PENALTIES[best])

    def _design(self, x: Any) -> np.ndarray:
        inputs = (rows_of(x) - self.centre) / self.scale
        return np.column_stack(
            [np.ones(len(inputs)), inputs, np.tanh(inputs @ self.mixing + self.phase)]
        )

    def __call__(self, x: Any) -> np.ndarray:
        return self._design(x) @ self.weights + self.offset
