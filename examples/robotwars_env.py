"""A match as a `verifiers` environment. Each decision is a rollout with a reward of its own.

pip install verifiers uv
PYTHONPATH=examples vf-eval robotwars-env -m MODEL --client.base-url URL -n 2 --no-push
"""

import itertools
from collections.abc import Iterator

import verifiers.v1 as vf

from robotwars_agents import Match

__all__ = ["MatchEnv", "MatchTaskset"]


class MatchConfig(vf.TasksetConfig):
    suite: str = "hard"


class MatchData(vf.TaskData):
    suite: str
    seed: int


class MatchTask(vf.Task[MatchData, vf.State, vf.TaskConfig]):
    pass


class MatchTaskset(vf.Taskset[MatchTask, MatchConfig]):
    """One task for each seed, which draws the opponents and all chance."""

    INFINITE = True

    def load(self) -> Iterator[MatchTask]:
        for seed in itertools.count():
            data = MatchData(name=f"seed {seed}", prompt=None, suite=self.config.suite, seed=seed)
            yield MatchTask(data, self.config.task)


class MatchEnvConfig(vf.EnvConfig):
    # A plain chat with no tools, on this machine.
    player: vf.AgentConfig = vf.AgentConfig(
        harness={"id": "null"}, runtime={"type": "subprocess"}, network_notice=False
    )


class MatchEnv(vf.Env[MatchEnvConfig]):
    """Each turn prompt stands alone, so a decision is a new conversation and not a further turn."""

    async def run(self, task: MatchTask, agents: vf.Agents) -> None:
        match, traces = Match(["me"], suite=task.data.suite, seed=task.data.seed), []
        while not match.ranks:
            system, user = (message["content"] for message in match.messages("me"))
            data = task.data.model_copy(update={"system_prompt": system, "prompt": user})
            trace = await agents.player.run(MatchTask(data, task.config))
            if not trace.ok:  # An outage is no fault of the model's, so it is given no reward.
                raise RuntimeError(f"the model could not be asked on turn {match.turn}")
            match.answer({"me": trace.last_reply})
            trace.record_reward("luck_free", match.rewards["me"])
            traces.append(trace)
        for trace in traces:
            trace.record_metric("score", match.scores["me"])
