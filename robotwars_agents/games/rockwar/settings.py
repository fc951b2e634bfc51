"""The rules that a designer may change."""

from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_SIDE = 10  # One digit a coordinate keeps every choice within an embedded model's reply.


def _read_five_numbers(given: object) -> object:
    numbers = given
    if isinstance(given, str):
        numbers = given.strip("[]() ").replace(",", " ").split()
    if not (isinstance(numbers, list | tuple) and len(numbers) == 5):
        raise ValueError("should be five numbers, such as 8,5,3,2,1")
    return numbers


def _read_fraction(given: object) -> object:
    if not (isinstance(given, str) and "/" in given):
        return given
    try:
        return float(Fraction(given.replace(" ", "")[:20]))
    except (ValueError, ZeroDivisionError):
        raise ValueError("should be a share, such as 0.5 or 2/3") from None


Count = Annotated[int, Field(ge=0, le=100)]
FiveCounts = Annotated[tuple[Count, ...], BeforeValidator(_read_five_numbers)]


class Settings(BaseModel):
    """The rules that can be changed. docs/rockwar.md describes them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(default=5, ge=4, le=MAX_SIDE)
    height: int = Field(default=5, ge=4, le=MAX_SIDE)
    supply: FiveCounts = (8, 5, 3, 2, 1)
    obelisk_size: int = Field(default=2, ge=2, le=MAX_SIDE // 2)
    level_thresholds: FiveCounts = (3, 5, 8, 13, 21)
    setup_scouts: int = Field(default=2, ge=1, le=20)
    # Records and keys leave out the default, so that stored ones without this setting still match.
    opening: Literal["placed", "drawn"] = Field(
        default="placed", exclude_if=lambda given: given == "placed"
    )
    action_cap: int = Field(default=2, ge=1, le=20)
    first_turn_contingents: int = Field(default=1, ge=1, le=20)
    first_turn_cap: int = Field(default=1, ge=1, le=20)
    evolve_cost: Literal["smaller", "larger", "sum"] = "smaller"
    smallest_attacker: int = Field(default=2, ge=1, le=8)
    scout_retreats: int = Field(default=1, ge=0, le=2)
    devolve_threshold: Annotated[float, BeforeValidator(_read_fraction), Field(ge=0, le=1)] = 0.5
    attacker_fate: Literal["devolves", "dies_on_ties", "always_dies", "never_dies"] = "devolves"
    coordinated_attacks: bool = True
    abilities: bool = True
    passive_powers: bool = True
    obelisks_to_win: int = Field(default=3, ge=1, le=4)
    max_turns: int = Field(default=200, ge=1, le=100_000)
    tiebreak: bool = True

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if 2 * self.obelisk_size > min(self.width, self.height):
            raise ValueError(
                "the obelisks' blocks overlap; enlarge the board or lower obelisk_size"
            )
        if self.setup_scouts > min(self.supply[0], self.width * self.height // 2):
            raise ValueError("setup_scouts is more than the supply or the board allows")
        if any(low >= high for low, high in pairwise((0, *self.level_thresholds))):
            raise ValueError("level_thresholds should start above 0 and rise")
        return self
