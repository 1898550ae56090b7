"""Labels that nobody draws: the bodies' colours, and how much of each pixel they cover.

The camera is fixed, so a pixel that a body passes over moves from the floor's colour straight
toward the body's. Clips are float (N, T, H, W, 3).
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

STILL, STRONG = 4.0, 40.0  # changes of a pixel, in grey levels
PIXELS, CANDIDATES = 8000, 256
# Cosines between a pixel's change and the way to a colour: to vote for the colour, to show that
# its body is there, and to need no other colour.
VOTES, SHOWS, ALIKE = 0.995, 0.99, 0.96
LEAST_CLIPS, LEAST_VOTES = 0.5, 0.05  # of all clips, and of the first body's votes
SOLID, MOST_COVER = 0.25, 1.2
MISFIT, RIDGE = 0.3, 10.0


def _toward(colours: Tensor, before: Tensor, after: Tensor) -> tuple[Tensor, Tensor]:
    """How far (P, K) pixels (P, 3) have gone to each colour, as a share; and the cosines."""
    change, ways = after - before, colours - before[:, None]
    along, lengths = (ways * change[:, None]).sum(-1), ways.norm(dim=-1).clamp(min=1)
    return along / lengths**2, along / (lengths * change.norm(dim=-1, keepdim=True).clamp(min=1))


def body_colours(clips: Tensor, most: int, rng: np.random.Generator) -> Tensor:
    """(K, 3), with 1 ≤ K ≤ `most`. What moves in few of the clips is taken for no body."""
    floor = clips.median(1, keepdim=True).values.expand_as(clips)
    change = (clips - floor).norm(dim=-1)
    places = (change >= min(STRONG, change.max().item() / 2)).nonzero()
    chosen = tuple(places[rng.permutation(len(places))[:PIXELS]].T)
    clip, seen, floor, weight = chosen[0], clips[chosen], floor[chosen], change[chosen] ** 2 + 1
    colours, least_votes, least_clips = list[Tensor](), 0.0, LEAST_CLIPS * len(clip.unique())
    while len(colours) < most and len(seen):
        chances = weight.double().numpy()
        candidates = seen[rng.choice(len(seen), CANDIDATES, p=chances / chances.sum())]
        cover, cosine = _toward(candidates, floor, seen)
        votes = (cosine > VOTES) & (cover < 1.1)
        best = int(votes.sum(0).argmax())
        voters = clip[votes[:, best]]
        if colours and (len(voters) < least_votes or len(voters.unique()) < least_clips):
            break
        colours.append(candidates[best])
        least_votes = max(least_votes, LEAST_VOTES * len(voters))
        # Where a body rests, the median is the body, and the change is its leaving.
        leaving = _toward(candidates[best, None], seen, floor)[1][:, 0]
        left = (cosine[:, best] < ALIKE) & (leaving < ALIKE)
        clip, seen, floor, weight = clip[left], seen[left], floor[left], weight[left]
    return torch.stack(colours)


def floor_of(clips: Tensor, colours: Tensor) -> Tensor:
    """What is behind the bodies: each pixel when it is least like any of them."""
    apart = torch.cdist(clips.reshape(-1, 3), colours).amin(-1).view(*clips.shape[:-1], 1)
    return clips.take_along_dim(apart.argmax(1, keepdim=True), 1).expand_as(clips)


def covers(clips: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
    """Each body's cover (N, T, H, W, K), or NaN if in doubt; and where anything happens."""
    floor = floor_of(clips, colours)
    moved = (clips - floor).norm(dim=-1) > STILL
    seen, floor = clips[moved], floor[moved]
    cover, cosine = _toward(colours, floor, seen)
    found = clips.new_zeros(*moved.shape, len(colours))
    found[moved] = ((cosine > SHOWS) & (cover > SOLID) & (cover < MOST_COVER)).float()
    near = F.max_pool2d(found.flatten(0, 1).movedim(-1, 1), 3, 1, 1).movedim(1, -1).view_as(found)
    # Least squares among the bodies that are near, since two may share a pixel.
    change, ways = seen - floor, (colours - floor[:, None]) * near[moved][..., None]
    gram = ways @ ways.mT + RIDGE * torch.eye(len(colours))
    cover = torch.linalg.solve(gram, ways @ change[..., None]).clamp(0, MOST_COVER)
    misfit = (change - (cover * ways).sum(1)).norm(dim=-1) > MISFIT * change.norm(dim=-1) + STILL
    cover[misfit & near[moved].any(-1)] = torch.nan
    found[moved] = cover[..., 0]
    return found, moved | near.any(-1)
