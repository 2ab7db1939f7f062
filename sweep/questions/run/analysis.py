"""All the findings and statistics of a study. The report and the terminal only present them."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from sweep.data.catalogue.locations import has_true_labels
from sweep.questions.run.dataset import DatasetResults
from sweep.questions.run.findings.ablation import Ablation, ablations
from sweep.questions.run.findings.class_recall import RecallLoss, recalls_lost
from sweep.questions.run.findings.summary import DatasetSummary, summarise
from sweep.questions.run.noise_kind import NoiseStatistics, noise_statistics
from sweep.questions.run.points import CurvePoint, points_of
from sweep.questions.run.reference import UnchangedScores, unchanged_scores
from sweep.results.cells import Results
from sweep.stats.significance import by_text
from sweep.store.copies import first_copies
from sweep.store.records import Corpus
from sweep.store.store import Store
from sweep.study.loading import stored_study
from sweep.study.schema import Study


@dataclass(frozen=True)
class StudyAnalysis:
    """What a study found. Wherever a model is named, the name is that of `Cell.method`."""

    study: Study
    results: Results
    datasets: dict[str, DatasetSummary]
    points: tuple[CurvePoint, ...]  # the accuracy of every curve at every level
    noises: tuple[NoiseStatistics, ...]
    recalls: dict[str, dict[str, list[RecallLoss]]]  # by noise, then by dataset
    ablations: tuple[Ablation, ...]
    unchanged: tuple[UnchangedScores, ...]
    checked_rows: dict[str, int]  # how many rows each remedy has checked


def analyse_study(results: Results, store: Store) -> StudyAnalysis:
    """Make the findings from the results. The tests of significance read the predictions too."""
    copies = {name: _test_copies(corpus, store) for name, corpus in results.plan.corpora.items()}

    @lru_cache(maxsize=256)
    def right_by_text(dataset: str, key: str) -> NDArray[np.float64]:
        rows = store.predictions([key], ["label", "predicted"])
        return by_text(np.asarray(pc.equal(rows["label"], rows["predicted"])), copies[dataset])

    study, table = stored_study(results.plan.study), _with_baselines(results)
    checked_rows = {
        cell.remedy: cell.parameters.get("remedy.checked") or 0
        for cell in results.plan.cells
        if cell.remedy
    }
    datasets = {
        entry.name: DatasetResults(
            rows=table[table["dataset"] == entry.name],
            corpus=results.plan.corpora[entry.name],
            has_true_labels=has_true_labels(entry),
            right_by_text=partial(right_by_text, entry.name),
            copies=copies[entry.name],
            checked_rows=checked_rows,
            existing_models=tuple(x.name for x in study.models_on(entry) if x.kind == "existing"),
        )
        for entry in study.datasets
    }
    return StudyAnalysis(
        study=study,
        results=results,
        datasets={name: summarise(data) for name, data in datasets.items()},
        points=tuple(points_of(table)),
        noises=tuple(noise_statistics(noise, study, table) for noise in study.noise_axis),
        recalls=_recalls(study, datasets, results),
        ablations=tuple(ablations(study, datasets)),
        unchanged=tuple(unchanged_scores(study, table)),
        checked_rows=checked_rows,
    )


def _test_copies(corpus: Corpus, store: Store) -> NDArray[np.integer]:
    if corpus.repeated_test_rows and corpus.test.key in store.sets:
        return first_copies(store.documents(corpus.test.key)["text"])
    return np.arange(corpus.test.documents)


def _with_baselines(results: Results) -> pd.DataFrame:
    """Add to each score the commonest class of the rows that it was scored on, and its share."""
    names, shares = {}, {}
    for result in (result for cell in results.cells for result in cell.evaluations):
        keys, sizes = " ".join(result.evaluation.scores), result.confusion.sizes
        names[keys] = max(sorted(sizes), key=sizes.__getitem__)
        shares[keys] = sizes[names[keys]] / sizes.total()
    column = results.by_method["score_keys"]
    return results.by_method.assign(
        commonest_class=column.map(names), baseline=column.map(shares).astype(float)
    )


def _recalls(
    study: Study, datasets: dict[str, DatasetResults], results: Results
) -> dict[str, dict[str, list[RecallLoss]]]:
    scores = {
        key: score
        for cell in results.cells
        for result in cell.evaluations
        for key, score in zip(result.evaluation.scores, result.scores, strict=True)
    }
    return {
        noise.name: {
            name: recalls_lost(data.curves[0].without_remedies(), noise.name, scores)
            for name, data in datasets.items()
            if data.curves
        }
        for noise in study.noise_axis
    }
