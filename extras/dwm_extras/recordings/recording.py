"""A recording in any format, less the episodes that cannot be trusted or that it has twice."""

import math
from collections.abc import Sequence

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.progress import progress
from dwm.data.readers.base import Unusable
from dwm_extras.recordings.catalogue import Catalogue, Stretch
from dwm_extras.recordings.decoded import DecodedVideos
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.frozen import Frozen
from dwm_extras.recordings.jumps import why_not_one_episode
from dwm_extras.recordings.readers.arrays import legible
from dwm_extras.recordings.repeats import Repeats
from dwm_extras.recordings.sketch import SIZE
from dwm_extras.recordings.sources import reading

PIECE = 2003  # rows that are checked together; a prime, so that episodes seldom end with one
QUICK_ROWS, QUICK_NUMBERS = 20_000, 2**30
RARE = 0.02  # of the episodes may jump, and be left out for it
MOST_NAMED = 3


class Recording(Catalogue):
    """If `quick`, the frames of a large one are checked only here and there."""

    def __init__(
        self,
        task: External,
        proprio: Sequence[str] = (),
        acted: bool = True,
        decoded_videos: DecodedVideos | None = None,
        quick: bool = False,
    ) -> None:
        super().__init__(task, proprio, acted, decoded_videos)
        self.notes: dict[str, str] = {}  # on what was checked and left out
        self._faults: dict[int, str] = {}
        # Of each episode: how large its actions get, and how much its picture moves.
        self.activity: dict[int, tuple[float, float]] = {}
        try:
            self._screen(quick)
        except BaseException:
            self.close()  # or an HDF5 file could not be mended from the same notebook
            raise

    def _screen(self, quick: bool) -> None:
        episodes = np.flatnonzero(self.lengths).tolist()
        for episode in episodes:
            with reading(self.path_of(episode)):
                try:
                    self.check(episode)
                except Unusable as fault:
                    self._faults[episode] = str(fault)
        self._refuse_if_most(len(episodes))
        pieces = self._pieces([e for e in episodes if e not in self._faults], quick)
        self.find_levels(pieces)
        repeats = self._check_frames(pieces)
        self._refuse_if_most(len(episodes))
        if self._faults:
            self.notes["left out"] = self._listed(self._faults)
        if repeats:
            self.notes["used once"] = self._listed(repeats)
        left_out = self._faults | repeats
        # Each episode's number among all that the files hold.
        self.numbers = [e for e in range(len(self.places)) if e not in left_out]
        self.places = [self.places[e] for e in self.numbers]
        found = self.activity
        self.activity = {n: found[e] for n, e in enumerate(self.numbers) if e in found}

    def _listed(self, reasons: dict[int, str]) -> str:
        named = [f"{self.name_of(e)}: {reasons[e]}" for e in sorted(reasons)[:MOST_NAMED]]
        if len(reasons) > MOST_NAMED:
            named.append(f"And {len(reasons) - MOST_NAMED} more")
        return legible(f"{len(reasons)} of {len(self.places)} episodes. " + ". ".join(named))

    def _refuse_if_most(self, count: int) -> None:
        if 2 * len(self._faults) > count:
            first = min(self._faults)
            raise DwmError(
                f"{self.path_of(first)}: {len(self._faults)} of the {count} episodes cannot be "
                f"used. The first is {self.name_of(first)}: {self._faults[first]}"
            )

    def _pieces(self, episodes: list[int], quick: bool) -> list[Stretch]:
        lengths = self.lengths.tolist()
        pieces = [
            Stretch(episode, first, min(first + PIECE, lengths[episode]))
            for episode in episodes
            for first in range(0, lengths[episode], PIECE)
        ]
        if not (quick and pieces):
            return pieces
        rows = sum(lengths[episode] for episode in episodes)
        with reading(self.path_of(episodes[0])):
            numbers = rows * self.frame_size(episodes[0])
        some = pieces[:: math.ceil(max(rows / QUICK_ROWS, numbers / QUICK_NUMBERS))]
        if len(some) < len(pieces):
            seen = sum(piece.end - piece.first for piece in some)
            self.notes["checked"] = f"the frames of {seen:,} of {rows:,} rows; training checks all"
        return some

    def _check_frames(self, pieces: list[Stretch]) -> dict[int, str]:
        """Adds to the faults, and returns the episodes that repeat another."""
        frozen, repeats = Frozen("states" if self.state else "actions"), Repeats()
        allow = self.task.allow
        is_unmarked = len(self.places) == 1 and not self.markers
        jumps: dict[int, str] = {}
        for piece in progress(pieces, "check the frames"):
            try:
                block = self.read(piece, SIZE)
            except Unusable as fault:
                self._faults[piece.episode] = str(fault)
                continue
            if not (self.reader_of(piece.episode).marks_every_end or "jumps" in allow):
                is_remainder = piece.first > 0 and piece.end - piece.first < PIECE
                must_show = is_unmarked and not is_remainder  # a few last rows can show nothing
                why = why_not_one_episode(block["frames"], piece.first, must_show)
                if why:
                    jumps.setdefault(piece.episode, why)
            frozen.add(piece, block)
            if self.action and piece.first == 0:
                repeats.add(piece.episode, block)
                size = np.quantile(np.abs(block["actions"]).max(0), 0.5, method="higher")
                self.activity[piece.episode] = size, block["frames"][::8].std(0).mean()
        if len(jumps) > RARE * len({piece.episode for piece in pieces}):
            first = min(jumps)  # not all such ends can be seen, so the others are in doubt too
            raise DwmError(f"{self.path_of(first)}: in {self.name_of(first)}, {jumps[first]}")
        self._faults |= jumps
        if "stills" not in allow:
            self._faults = frozen.found() | self._faults
        copies = repeats.found(without=self._faults.keys())
        names = {first: self.name_of(first) for first in list(copies.values())[:MOST_NAMED]}
        return {copy: f"it repeats {names.get(first)}" for copy, first in copies.items()}
