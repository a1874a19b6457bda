"""`crowdeq design`."""

from typing import Annotated

from typer import Option

from simulator.cli.options import Mechanisms, ScenarioName, with_flags
from simulator.cli.session import Session


@with_flags(session=Session)
def design(
    scenario: ScenarioName,
    accuracy: Annotated[float, Option(metavar="A", help="The share of final answers that must be right.")],
    gold_cost: Annotated[
        float | None, Option(metavar="C", help="What one known answer costs. By default, ten times the cost of effort.")
    ] = None,
    fee: Annotated[float, Option(metavar="SHARE", help="The platform's fee on each payment, such as 0.33.")] = 0.0,
    wage: Annotated[float | None, Option(metavar="W", help="The least fixed pay for an hour; needs --seconds.")] = None,
    seconds: Annotated[float | None, Option(metavar="S", help="How long a label takes; needs --wage.")] = None,
    max_labels: Annotated[int, Option(metavar="N", help="The most labels that one worker can give.")] = 1000,
    waves: Annotated[
        bool, Option("--waves", help="Allow buying more labels for a task only where its workers disagree.")
    ] = False,
    currency: Annotated[
        str | None, Option(metavar="NAME", help="The symbol or name of your money, such as £ or USD, for rule.txt.")
    ] = None,
    unique: Annotated[bool, Option("--unique", help="Effort must be the only equilibrium.")] = False,
    mechanisms: Mechanisms = None,
    *,
    session: Session,
) -> None:
    """What is the cheapest plan that leads a crowd to effort, with answers that are good enough?"""
    money = {"gold_cost": gold_cost, "fee": fee, "wage": wage, "seconds": seconds, "currency": currency}
    choices = {"max_labels": max_labels, "waves": waves, "unique": unique, "mechanisms": mechanisms}
    session.study("design", session.load(scenario), accuracy=accuracy, **choices, **money)
