"""`study.adapt` in params.yaml, and the limits of an adaptation."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from dwm.core.schema import Distinct, Settings, distinct
from dwm.core.settings import Count, Name

CLIP_STEPS = 40
MOST_CLIPS = 600  # which keeps an adaptation under a minute

Way = Literal["auto", "tune", "push", "world"]
Amounts = Annotated[list[Annotated[int, Field(gt=0, le=MOST_CLIPS)]], AfterValidator(distinct)]


class Adapt(Settings):
    shifts: dict[Name, Distinct[Name]]  # by task; they are run here, and not under `ood`
    clips: Amounts
    episodes: Amounts
    cases: Annotated[int, Field(gt=0, le=10**6)]
    updates: Count
    ways: dict[Name, Distinct[Way]] = {}
    seeds: dict[Name, Count] = {}  # how many, by method; any other has the first
    loss: dict[str, Any] | Literal["paper"] = {}  # of the models that are adapted
