"""The base of all settings: frozen, strictly typed, and with errors that name the key."""

import difflib
from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from dwm.core.errors import DwmError, UnknownError

Vector = Annotated[
    tuple[float, float], BeforeValidator(lambda v: tuple(v) if isinstance(v, list) else v)
]


T = TypeVar("T")


def distinct(values: list[T]) -> list[T]:
    if len(set(values)) < len(values):
        raise ValueError(f"each entry may appear once, not {values}")
    return values


Distinct = Annotated[list[T], Field(min_length=1), AfterValidator(distinct)]


def unknown(what: str, name: object, allowed: Sequence[str]) -> str:
    close = difflib.get_close_matches(str(name), allowed, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return f"unknown {what} {name!r}{hint}; allowed: {', '.join(allowed) or 'none'}"


class UnknownValueError(ValueError):
    """What a validator raises in place of an `UnknownError`, so that pydantic adds the key."""


def _error(error: ValidationError, where: str) -> DwmError:
    first = error.errors()[0]
    key = ".".join(str(part) for part in (where, *first["loc"]) if part != "")
    if first["type"] == "value_error":
        problem = first["msg"].removeprefix("Value error, ")
    elif first["type"] == "missing":
        problem = "is missing"
    else:
        problem = f"{first['msg'].removeprefix('Input ')}, not {first['input']!r}"
    is_unknown = isinstance(first.get("ctx", {}).get("error"), UnknownValueError)
    return (UnknownError if is_unknown else DwmError)(f"{key}: {problem}" if key else problem)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _error(error, type(self).__name__) from None

    # Pydantic then skips `__init__` for nested settings, and an error keeps its whole key.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise UnknownValueError(unknown("key", key, list(cls.model_fields)))
        return data

    @classmethod
    def parse(cls, data: object, where: str = "") -> Self:
        """Validate `data`. `where` is the path of keys that leads to it, for the message."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise _error(error, where) from None

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.parse({**dict(self), **changes})

    def given(self) -> dict[str, Any]:
        """As JSON, without what is at its default. A subclass with these values gives the same."""
        return self.model_dump(mode="json", exclude_defaults=True, serialize_as_any=True)
