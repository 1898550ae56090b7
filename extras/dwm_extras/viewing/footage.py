"""The frames of stored episodes at a size that can be watched, from the recording's own files."""

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from dwm.data.store import Store
from dwm.viewing.film import SIZE
from dwm_extras.recordings.catalogue import Catalogue, Stretch
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.frames import SPLITS, FrameEpisodes
from dwm_extras.recordings.sources import is_there, reading

LONG_SIDE = 256
NEAR = 32  # rows, across which it is quicker to decode on than to seek


def _image(picture: np.ndarray) -> Image.Image:
    return Image.fromarray(np.broadcast_to(picture, (*picture.shape[:2], 3)))


def _size(catalogue: Catalogue, store: Store) -> tuple[int, int]:
    """One for all episodes, whose cameras need not be alike: that of the first, made to fit."""
    first = int(store.split("train").seeds[0])
    catalogue.find_levels([Stretch(first, 0, int(catalogue.lengths[first]))])
    picture = next(catalogue.pictures(first, range(1)))
    return ImageOps.contain(_image(picture), (LONG_SIDE, LONG_SIDE)).size


def _first_row(store: Store, episodes: FrameEpisodes, episode: int) -> int:
    """In the recording's episode. It is 0 unless that was split in time."""
    tables = np.concatenate([store.split(split).table for split in SPLITS])
    first, _, _, number = episodes.table[episode]
    return int(first - tables[tables[:, 3] == number, 0].min())


def footage(store: Store, episodes: FrameEpisodes, episode: np.ndarray, row: np.ndarray) -> Tensor:
    """uint8 (N, 3, H, W). Of an environment, or a recording that is gone, they are the model's."""
    recording = store.task.options.get("recording")
    if not (recording and is_there(recording)):
        return episodes.frames_at(episode, row, SIZE)
    found = {}
    with Catalogue(External.parse(store.task.options)) as catalogue:
        size = _size(catalogue, store)
        for own in np.unique(episode).tolist():
            number, first = int(episodes.seeds[own]), _first_row(store, episodes, own)
            rows = np.unique(row[episode == own])
            for run in np.split(rows, 1 + np.flatnonzero(np.diff(rows) > NEAR)):
                with reading(catalogue.path_of(number)):
                    pictures = catalogue.pictures(
                        number, range(first + run[0], first + run[-1] + 1)
                    )
                    for at, picture in enumerate(pictures, run[0]):
                        if at in run:
                            found[own, at] = _image(picture).resize(size)
    frames = np.array([found[place] for place in zip(episode, row, strict=True)])
    return torch.from_numpy(frames).movedim(-1, 1)
