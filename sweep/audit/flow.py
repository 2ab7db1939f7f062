"""The whole flow of an audit, which is a study at level 0 with findings of its own."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from sweep.audit import forms
from sweep.audit.answers import read_checked, read_fixes
from sweep.audit.data import Data
from sweep.audit.findings import Scored, figures_of
from sweep.audit.handouts import Handouts
from sweep.audit.request import FINDER, Request
from sweep.display import Display, shortened
from sweep.errors import BadInput
from sweep.folder import Folder
from sweep.grid.expand import expand
from sweep.pipeline import carry_out
from sweep.privacy import private
from sweep.results.outcomes import Results
from sweep.spreadsheet import for_excel
from sweep.store.audits import Audit, Suspect
from sweep.store.keys import key_of

_SAMPLE = 200
_SUSPECTS_SHOWN = 10


class Unfinished(Exception):
    """A cell failed, and so there are no findings."""


def run_audit(
    request: Request,
    folder: Folder,
    display: Display,
    address: str | None,
    tracking_uri: str | None,
) -> Results:
    display.stage(f"Reading {request.entry.name}")
    case = _Case.read(request, folder)
    display.notes(request.entry.name, case.data.notes)
    versions = [case.data] if case.fixes is None else [case.data, case.data.with_fixes(case.fixes)]
    study = request.study(case.seed, folds=min(5, case.data.usable["hash"].nunique()))
    corpora = {
        entry.name: data.corpus for entry, data in zip(study.datasets, versions, strict=True)
    }
    with private(address):
        plan, work = expand(study, corpora, {})
    with private(address), folder.claimed():
        folder.store.create()
        for data in versions:
            data.ingest(folder.store)
        conclude = partial(case.conclude, versions=versions)
        return carry_out(plan, work, folder, display, address, tracking_uri, conclude)


@dataclass(frozen=True)
class _Case:
    request: Request
    folder: Folder
    data: Data
    seed: int
    sample: int
    checked: pd.Series | None
    fixes: pd.Series | None
    handouts: Handouts
    continues: bool  # the folder's last audit had these rows and this seed

    @classmethod
    def read(cls, request: Request, folder: Folder) -> "_Case":
        """All that can be wrong with the input is found here, before anything is written."""
        file = Path(request.entry.path or "")
        if folder.path.resolve().is_relative_to(file.resolve()):
            raise BadInput(f"{folder.path} is in what is to be read. Write to another folder.")
        last, data = folder.last_audit(), Data.read(request.entry)
        seed = request.seed if request.seed is not None else last.seed if last else 0
        if last and last.data != data.corpus.train.key and (request.checked or request.fixes):
            raise BadInput(
                f"The texts or labels of {data.name} are not those that {folder.path.name} was "
                "made from. Give that file and its columns again, with corrections as --fixes. To "
                "start anew on this one, leave out --checked and --fixes."
            )
        same = last if last and (last.data, last.seed) == (data.corpus.train.key, seed) else None
        sample = max(request.sample or 0, same.sample if same else 0) or _SAMPLE
        checked = None
        if request.checked:
            checked = read_checked(request.checked, data, data.order(seed), sample)
            sample = max(sample, len(checked))
        sample = min(sample, len(data.usable))
        fixes = read_fixes(request.fixes, data) if request.fixes else None
        inputs = filter(None, (file, request.checked, request.fixes))
        handouts = Handouts(folder, last.handouts if last else {}, inputs)
        return cls(request, folder, data, seed, sample, checked, fixes, handouts, bool(same))

    def conclude(self, results: Results, versions: Sequence[Data]) -> Results:
        if results.unfinished:
            raise Unfinished
        store, columns = self.folder.store, ["predicted", "label_score"]
        rows = {
            (cell.dataset, cell.model): store.predictions(cell.evaluations[0].scores, columns)
            .to_pandas()
            .set_index("id")
            for cell in results.plan.cells
        }
        given, *fixed = (
            Scored(data, {model: rows[name, model]["predicted"] for model in self.request.models})
            for name, data in zip(results.plan.corpora, versions, strict=True)
        )
        suspects = forms.suspects(self.data, rows[self.request.entry.name, FINDER])
        self._hand_out(suspects)
        first = suspects.dropna(subset="score")[:_SUSPECTS_SHOWN].to_dict("records")
        audit = Audit(
            file=self.data.name,
            data=self.data.corpus.train.key,
            seed=self.seed,
            sample=self.sample,
            figures=figures_of(given, fixed[0] if fixed else None, self.checked),
            suspects=tuple(Suspect(**row | {"text": shortened(row["text"])}) for row in first),
            handouts=self.handouts.given,
        )
        store.audits[key := key_of(audit.model_dump())] = audit
        self.folder.adopt(plan := results.plan.model_copy(update={"audit": key}))
        return replace(results, plan=plan, audit=audit)

    def _hand_out(self, suspects: pd.DataFrame) -> None:
        data, give = self.data, self.handouts.give
        rows = data.order(self.seed)[: self.sample]
        give("suspects.csv", for_excel(suspects))
        give("labels.txt", forms.label_list(data.corpus.classes))
        give(
            "check.csv",
            for_excel(forms.check(data, rows)),
            lambda: for_excel(forms.check(data, rows, self._answers())),
        )
        if self.fixes is not None:
            table = forms.cleaned(data, self.fixes)
            give("cleaned.parquet", forms.as_parquet(table))
            give("cleaned.csv", for_excel(table.to_pandas(integer_object_nulls=True)))

    def _answers(self) -> pd.Series | None:
        """What a longer sample starts with. A file that cannot be read stays beside it."""
        if self.checked is None and self.continues and (path := self.handouts.earlier("check.csv")):
            with suppress(BadInput):
                return read_checked(path, self.data, self.data.order(self.seed), self.sample)
        return self.checked
