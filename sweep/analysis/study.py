"""All that the report and the terminal say of a study."""

from dataclasses import dataclass

from sweep.analysis.findings import findings
from sweep.analysis.results import Results
from sweep.store.store import Store
from sweep.study.loading import stored_study
from sweep.study.schema import Study


@dataclass(frozen=True)
class StudyAnalysis:
    study: Study
    results: Results
    findings: dict[str, list[str]]  # by dataset


def analyse_study(results: Results, store: Store) -> StudyAnalysis:
    study = stored_study(results.plan.study)
    return StudyAnalysis(study, results, findings(results, study, store))
