"""From a study to its cells, and to all the work that they need."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from sweep.data.vectors.stored import LearntVectors
from sweep.grid.cell import CellBuilder, Ingredients
from sweep.grid.encoding import Encoding
from sweep.grid.subsample import Subsample
from sweep.grid.work import NoisedSet, Trial, Work
from sweep.models.existing.model import ExistingModel
from sweep.store.plans import Cell, Coordinates, Plan
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.loading import as_yaml
from sweep.study.schema import Study


def grid_of(study: Study) -> Iterator[Coordinates]:
    """Give the place of each cell, in the order of `results.csv`."""
    for dataset in study.datasets:
        others = product(study.models_on(dataset), study.remedies or [None], study.noise_axis)
        for model, remedy, noise in others:
            if remedy and remedy.name not in (model.remedies or [remedy.name]):
                continue
            entries = filter(None, (dataset, model, remedy, noise))
            settings = {column: x for entry in entries for column, x in entry.settings.items()}
            for level, seed in product(study.levels_of(dataset, noise), study.seeds_of(model)):
                yield Coordinates(
                    dataset=dataset.name,
                    model=model.name,
                    remedy=remedy and remedy.name,
                    noise=noise.name,
                    level=level,
                    seed=seed,
                    settings=settings,
                )


def expand(
    study: Study,
    corpora: Mapping[str, Corpus],
    vectors: Mapping[str, str],
    store: Store,
    resolved: ExistingModel | None = None,
) -> tuple[Plan, Work]:
    """Give the plan of a study and all its work, whether or not the store has done that already.

    `corpora` and `vectors` hold what has been read, by name. Cells that need anything else are
    left out, which lets a dry run count the others before a download. `resolved` is the study's
    only model, if the caller has had to load that already.
    """
    ingredients = Ingredients(study, corpora, vectors, store, resolved)
    cells: list[Cell] = []
    spell_checked: dict[str, NoisedSet] = {}
    spell_checked_keys: dict[str, str] = {}
    subsamples: list[Subsample] = []
    sets: dict[str, NoisedSet] = {}
    encodings: list[Encoding] = []
    learnt: dict[str, LearntVectors] = {}
    trials: dict[str, Trial] = {}
    for place in filter(ingredients.are_at_hand, grid_of(ingredients.study)):
        builder = CellBuilder(ingredients, place)
        cell, trial = builder.build()
        cells.append(cell)
        if builder.clean_train.steps:
            spell_checked |= {each.key: each for each in (builder.clean_train, builder.clean_test)}
            spell_checked_keys[cell.corpus_name] = builder.clean_train.key
        subsamples += filter(None, [builder.subsample])
        sets |= {each.key: each for each in builder.sets if each.steps}
        learnt |= {each.key: each for each in builder.learnt}
        encodings += builder.encodings()
        shared = trials.get(trial.key, trial).scorings
        trials[trial.key] = replace(trial, scorings=tuple(dict.fromkeys(shared + trial.scorings)))
    work = Work(
        spell_checked=tuple(spell_checked.values()),
        subsamples=tuple(dict.fromkeys(subsamples)),
        sets=tuple(sets.values()),
        vectors=tuple(learnt.values()),
        encodings=tuple(dict.fromkeys(encodings)),
        trials=tuple(trials.values()),
    )
    plan = Plan(
        name=study.name,
        study=as_yaml(ingredients.study),
        corpora=dict(corpora),
        spell_checked=spell_checked_keys,
        cells=tuple(cells),
        uses=work.uses,
        started=time.time(),
    )
    return plan, work
