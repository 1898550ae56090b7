"""A table of an action's dimensions: their names and ranges, and which of them move."""

import numpy as np
import pandas as pd

from dwm.core.text import readable

MOST_LISTED = 100
SLIGHT = 0.2  # of the travel that a quarter of the dimensions exceed


def travels(episodes: list[np.ndarray]) -> np.ndarray:
    """The range of each dimension within an episode, as a mean over these episodes' actions."""
    return np.mean([np.ptp(actions, axis=0) for actions in episodes], 0)


def which_move(episodes: list[np.ndarray]) -> np.ndarray:
    """A joint at rest still jitters, but travels far less than those that do the task."""
    travel = travels(episodes)
    return travel > SLIGHT * np.quantile(travel, 0.75, method="lower")


def dimensions_table(episodes: list[np.ndarray], names: list[str], nulls: list[str]) -> str:
    """`nulls` says what doing nothing is in each dimension."""
    actions = np.concatenate(episodes)
    columns = {
        "name": [readable(name) for name in names],
        "least": actions.min(0),
        "greatest": actions.max(0),
        "in an episode": travels(episodes),
        "moves": np.where(which_move(episodes), "yes", "no"),
        "null action": nulls,
    }
    if len(names) != actions.shape[1]:
        del columns["name"]
    return pd.DataFrame(columns).to_string(max_rows=MOST_LISTED, float_format="{:.3g}".format)
