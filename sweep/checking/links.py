"""How an audit's page and a repair's point to each other, if they share a folder."""

from dataclasses import dataclass
from typing import Self

from sweep.store.folder import Folder
from sweep.store.plans import Plan

BASIS = "basis"  # in a plan's details: the key of the data and the answers that it rests on

_PAGES = {"audit": "report.html", "repair": "repair.html"}


@dataclass(frozen=True)
class FolderLinks:
    """What a page shows above its title."""

    question: str
    pages: dict[str, str]  # each question's file
    is_behind: bool  # the other page rests on later data or answers

    @classmethod
    def of(cls, plan: Plan, folder: Folder) -> Self:
        plans = {each.question: each for each in (*folder.earlier_plans(), plan)}
        latest = max(plans.values(), key=lambda each: each.started)
        pages = {question: page for question, page in _PAGES.items() if question in plans}
        return cls(plan.question, pages, latest.details.get(BASIS) != plan.details.get(BASIS))

    @property
    def is_shared(self) -> bool:
        return len(self.pages) > 1
