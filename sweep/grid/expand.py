"""From a study to its cells."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from noise.operation import text_steps
from sweep.errors import BadInput, nearest
from sweep.grid.work import Fold, NoisedSet, Scoring, Trial, Work
from sweep.store.keys import definition, key_of
from sweep.store.records import Card, Cell, Corpus, Evaluation, Plan
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import LEARNT, ModelEntry, NoiseEntry
from sweep.study.loading import as_yaml
from sweep.study.schema import Study
from sweep.vectors.learnt import LearntVectors
from trainables.model import Needs, Size
from trainables.skipgram import Skipgram

_FOLDS_VERSION = 1  # raised whenever rows would fall into other folds


@dataclass(frozen=True)
class Point:
    dataset: DatasetEntry
    model: ModelEntry
    noise: NoiseEntry
    level: float
    seed: int


def points(study: Study) -> Iterator[Point]:
    for dataset in study.datasets:
        for model in study.models_on(dataset):
            for noise in study.noise:
                for level in study.levels_of(dataset, noise):
                    for seed in model.seeds or study.seeds:
                        yield Point(dataset, model, noise, level, seed)


def expand(
    study: Study, corpora: Mapping[str, Corpus], vectors: Mapping[str, str]
) -> tuple[Plan, Work]:
    """The cells of the datasets in `corpora` and the models whose keys are in `vectors`."""
    cells: list[Cell] = []
    checked: dict[tuple[str, str], NoisedSet] = {}  # by dataset and part
    sets: dict[str, NoisedSet] = {}
    learnt: dict[str, LearntVectors] = {}
    trials: dict[str, Trial] = {}
    units = _units(study, corpora)
    for point in points(study):
        wanted = point.model.pretrained
        if point.dataset.name not in corpora or (wanted and wanted not in vectors):
            continue
        builder = _CellBuilder(
            study, point, units, corpora[point.dataset.name], vectors.get(wanted or "")
        )
        cell, trial = builder.build()
        cells.append(cell)
        sets |= {each.key: each for each in builder.sets if each.steps}
        checked |= {(cell.dataset, p): each for p, each in builder.checked.items() if each.steps}
        learnt |= {each.key: each for each in builder.learnt}
        shared = trials.get(trial.key, trial).scorings
        trials[trial.key] = replace(trial, scorings=tuple(dict.fromkeys(shared + trial.scorings)))
    plan = Plan(
        name=study.name,
        study=as_yaml(study),
        corpora=dict(corpora),
        checked={name: each.key for (name, part), each in checked.items() if part == "train"},
        cells=tuple(cells),
        started=time.time(),
    )
    to_check = tuple({each.key: each for each in checked.values()}.values())
    return plan, Work(to_check, (*sets.values(),), (*learnt.values(),), (*trials.values(),))


def _units(study: Study, corpora: Mapping[str, Corpus]) -> dict[int, Any]:
    """Each entry's model or noise, by the entry's `id`. Built once, since that may read files."""
    units: dict[int, Any] = {}
    for entry in (*study.models, *study.noise):
        try:
            unit = entry.build()
            units[id(entry)] = unit.resolved() if isinstance(entry, ModelEntry) else unit
            for step in unit.steps(1) if isinstance(entry, NoiseEntry) else ():
                for corpus in corpora.values():
                    step.operation.check(list(corpus.classes))
        except BadInput:
            raise
        except ValueError as error:
            raise BadInput(f"{entry.name}: {str(error).removesuffix('.')}.") from None
    return units


class _CellBuilder:
    def __init__(
        self,
        study: Study,
        point: Point,
        units: Mapping[int, Any],
        corpus: Corpus,
        vectors: str | None,
    ) -> None:
        self.study, self.point, self.corpus, self.vectors = study, point, corpus, vectors
        self.model, self.noise = units[id(point.model)], units[id(point.noise)]
        self.checked = {
            name: NoisedSet.checked(corpus, part, point.dataset.spellcheck)
            for name, part in (("train", corpus.train), ("test", corpus.test))
        }
        self.train = self.checked["train"].then(self.noise.steps(point.level), point.seed)
        self.learnt: list[LearntVectors] = []
        if point.model.vectors == LEARNT:
            self.learnt.append(LearntVectors(Skipgram(self.model.dim), self.train.part.key))
            self.vectors = self.learnt[0].key
        self.fresh = bool(
            study.fresh_noise and self.model.takes_fresh_texts and text_steps(self.train.steps)
        )
        self.key = key_of(definition(self.model), self.vectors, self.train.key, point.seed)
        if self.fresh:
            self.key = key_of(self.key, "fresh")
        self.sets = [self.train]
        self.scorings: list[Scoring] = []

    def build(self) -> tuple[Cell, Trial]:
        point = self.point
        names = point.model.evaluate or self.study.evaluate
        cell = Cell(
            dataset=point.dataset.name,
            model=point.model.name,
            noise=point.noise.name,
            level=point.level,
            seed=point.seed,
            key=self.key,
            train_set=self.train.key,
            positive=self._positive(),
            parameters=self._parameters(),
            evaluations=tuple(each for name in names for each in self._evaluations(name)),
        )
        trial = Trial(
            key=self.key,
            model=self.model,
            vectors=self.vectors,
            train_set=self.train.key,
            redrawn=self.train if self.fresh else None,
            classes=self.corpus.classes,
            seed=point.seed,
            needs=self._needs(),
            scorings=tuple(self.scorings),
            card=self._card() if self.study.save_models else None,
        )
        return cell, trial

    def _evaluations(self, name: str) -> list[Evaluation]:
        if name.startswith("dirty-cv"):
            return [self._cross_validation(name)]
        if name == "noisy":
            return [
                self._test(name, level) for level in self.study.test_levels or [self.point.level]
            ]
        return [self._test(name, None)]

    def _test(self, name: str, level: float | None) -> Evaluation:
        # No test row has a training row's id, so the same seed gives it independent draws.
        steps = text_steps(self.noise.steps(level or 0))
        test = self.checked["test"].then(steps, self.point.seed)
        if name == "original":
            test = replace(test, part=self.corpus.test)
        scoring = Scoring(key_of(self.key, test.key), test.key)
        self.sets.append(test)
        self.scorings.append(scoring)
        return Evaluation(name=name, test_level=level, test_set=test.key, scores=(scoring.key,))

    def _cross_validation(self, name: str) -> Evaluation:
        count = self.point.model.folds or self.study.folds
        if count > self.corpus.train.documents:
            raise BadInput(
                f"{self.point.dataset.name} has {self.corpus.train.documents} training rows, "
                f"too few for {count} folds."
            )
        # Without replicas there is nothing to group, and both evaluations share their folds.
        replicas = any(step.operation.changes == "rows" for step in self.train.steps)
        replicas |= self.corpus.split == "none"
        folds = [Fold(n, count, replicas and name == "dirty-cv-grouped") for n in range(count)]
        scorings = [Scoring(key_of(self.key, _FOLDS_VERSION, vars(fold)), fold) for fold in folds]
        self.scorings += scorings
        keys = tuple(scoring.key for scoring in scorings)
        return Evaluation(name=name, test_level=None, test_set=None, scores=keys)

    def _card(self) -> Card:
        corpus, remove = self.corpus, self.point.dataset.remove
        return Card(classes=corpus.classes, text_columns=corpus.text_columns, remove=remove)

    def _positive(self) -> str | None:
        dataset, classes = self.point.dataset, self.corpus.classes
        if dataset.positive not in (None, *classes):
            hint = nearest(dataset.positive, classes)[:500]
            raise BadInput(f'{dataset.name} has no class "{dataset.positive}" for positive. {hint}')
        return dataset.positive

    def _parameters(self) -> dict[str, object]:
        model, noise = self.point.model, self.point.noise
        of_model = {"kind": model.kind, **model.parameters}
        if model.vectors:
            of_model["vectors"] = model.vectors.rpartition("/")[2]
        of_noise = {"kind": noise.kind, **noise.parameters}
        if self.fresh:
            of_noise["fresh"] = True
        return {f"model.{name}": value for name, value in of_model.items()} | {
            f"noise.{name}": value for name, value in of_noise.items()
        }

    def _needs(self) -> Needs:
        train = self.corpus.train
        estimate = self.model.needs(
            Size(train.documents, train.megabytes, len(self.corpus.classes))
        )
        asked = self.point.model.model_dump(include={"cpus", "gpu", "memory_gb"}, exclude_none=True)
        # Ray reuses a worker only for an identical request, so estimates are rounded.
        memory_gb = math.ceil(estimate.memory_gb)
        seconds = estimate.seconds * (1 + self.point.level)  # noise adds rows, words or passes
        return replace(estimate, **{"seconds": seconds, "memory_gb": memory_gb} | asked)
