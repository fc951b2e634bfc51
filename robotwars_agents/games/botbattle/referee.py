"""The referee format: a position and one bot's reply in, the position after it out."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from robotwars_agents.games.botbattle.state import Fighter, Settings, State


class _CaseBot(BaseModel):
    name: str
    x: int = Field(ge=0)
    y: int = Field(ge=0)
    hp: int = Field(ge=1)


class Case(BaseModel):
    """One line of the referee's input."""

    id: str | int | None = None
    bots: list[_CaseBot]
    player: str
    action: str

    @model_validator(mode="after")
    def _is_a_position(self) -> Self:
        names, rules = {bot.name for bot in self.bots}, Settings()
        if not len(names) == len({(bot.x, bot.y) for bot in self.bots}) == len(self.bots):
            raise ValueError("two bots have the same name or square")
        if any(bot.x >= rules.width or bot.y >= rules.height for bot in self.bots):
            raise ValueError("a bot is off the grid")
        if self.player not in names:
            raise ValueError("the player is not among the bots")
        return self

    def state(self) -> State:
        fighters = {b.name: Fighter(name=b.name, x=b.x, y=b.y, hp=b.hp) for b in self.bots}
        return State(seed=0, round=1, waiting=[self.player], fighters=fighters, fallen=[], last={})
