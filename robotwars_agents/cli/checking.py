"""`check`: every problem with some warriors, and what they would be sent."""

from robotwars_agents.cli.output import BAD_INPUT, complain, warn
from robotwars_agents.errors import InputError
from robotwars_agents.files.text import printable, printable_block
from robotwars_agents.match.setup import Plan
from robotwars_agents.models.routes import check_name
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.prompting import prompts


def check(plan: Plan, show: bool) -> int:
    entrants, problems = plan.recruit(warn)
    sound = []
    for entrant in entrants:
        try:
            if entrant.kind == "warrior":
                check_name(plan.listed.params(entrant.model))
            sound.append(entrant)
        except InputError as error:
            problems.append(f"{getattr(entrant, 'model_from', '')}: {error}")
    width = max((len(entrant.id) for entrant in sound), default=0)
    for entrant in sound:
        about = "a person" if entrant.kind == "human" else "baseline bot"
        if entrant.kind == "warrior":
            about = f"{entrant.model}  {' '.join(entrant.description.split())}"
        print(printable(f"ok  {entrant.id:<{width}}  {about}".rstrip()), flush=True)
    try:
        if show and sound:
            _show_first_prompts(plan, sound)
        else:
            plan.game.start([entrant.id for entrant in sound], 0)
    except InputError as error:
        problems += error.problems
    for problem in dict.fromkeys(problems):
        complain(problem)
    return BAD_INPUT if problems else 0


def _show_first_prompts(plan: Plan, entrants: list[Entrant]) -> None:
    names, seed = [entrant.id for entrant in entrants], plan.chosen_seed()
    if len(names) == 1:
        names.append("rival" if names != ["rival"] else "rival-2")
    position = plan.game.start(names, seed)
    for entrant in entrants:
        if entrant.kind == "warrior":
            observation = plan.game.observe(position, entrant.id)
            report = prompts.report(plan.game, entrant.edition, observation, [])
            messages = {"system": entrant.system, "user": report, "assistant": entrant.lead_in}
            for role, text in messages.items():
                if text:
                    print(printable_block(f"\n--- {entrant.id}: {role} (seed {seed}) ---\n{text}"))
