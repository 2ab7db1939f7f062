"""The MLflow run that holds the verdict of `stress`."""

from dataclasses import asdict

from sweep.analysis.stress.findings import StressFindings
from sweep.store.keys import key_of
from sweep.tracking.run import CONTENT_TAG, Metric, Run


def stress_run(found: StressFindings, study: str, ended: float) -> Run:
    worst = found.damages[0]
    shares = {"accuracy": found.accuracy, "drop": worst.drop}
    metrics = [
        Metric(f"{name}/{end}", value)
        for name, share in shares.items()
        for end, value in (asdict(share) if share else {}).items()
    ]
    params = {"noise": worst.noise, "level": worst.level, "passed": found.passed}
    params |= found.test.model_dump(exclude={"noise_warnings"})
    shown = {name: str(value) for name, value in params.items() if value is not None}
    tags = {f"{CONTENT_TAG}stress": key_of(shown, metrics)}
    return Run("stress", key_of(study, "stress"), "FINISHED", ended, ended, shown, tags, metrics)
