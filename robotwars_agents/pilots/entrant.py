"""An entrant with everything resolved, as the record stores it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, field_serializer

from robotwars_agents.files.text import printable
from robotwars_agents.prompting.prompts import Edition
from robotwars_agents.prompting.warrior import MAX_MEMORY, Bounds, Sampling

Id = Annotated[str, AfterValidator(printable), Field(min_length=1, max_length=300)]


class _Seated(BaseModel):
    id: Id  # what the game and its rivals call it
    entrant: Id | None = None  # who it really is, when the id is a neutral one

    @property
    def name(self) -> str:
        return self.entrant or self.id


class WarriorEntrant(_Seated):
    kind: Literal["warrior"] = "warrior"
    source: str
    description: str
    model: str
    served: str | None = None  # what the models file said that name stands for
    sampling: Sampling  # A type, so that no stored record can slip other options into a call.
    memory: int = Field(ge=0, le=MAX_MEMORY)
    edition: Edition
    constrained: bool
    lead_in: str
    system: str
    expect: dict[str, Bounds]
    model_from: str = Field(default="", exclude=True)  # the file, flag or variable, for errors

    @field_serializer("sampling")
    def _only_what_is_set(self, sampling: Sampling) -> dict[str, object]:
        return sampling.given()


class BotEntrant(_Seated):
    kind: Literal["bot"] = "bot"
    bot: str
    version: int


Entrant = Annotated[WarriorEntrant | BotEntrant, Field(discriminator="kind")]
