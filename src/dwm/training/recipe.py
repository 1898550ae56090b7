"""Everything that decides a trained model, apart from its episodes and the code."""

from pydantic import NonNegativeInt, PositiveInt

from dwm.core.schema import Settings
from dwm.core.settings import Component, Encoder, Fraction, Model, Train


class Recipe(Settings):
    task: Component
    objective: Component
    encoder: Encoder
    model: Model
    train: Train
    epochs: PositiveInt
    seed: NonNegativeInt
    zero_action: Fraction = 0.0  # the share of each batch that comes from idle episodes
