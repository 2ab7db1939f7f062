"""Does the share of wrong labels after fixes cover the truth, however the fixes were chosen?

`python reports/audit/after_fixes.py OUT` audits each corpus once, for its suspects, and then draws
many samples. The true labels play the person.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from sweep.checking.estimates import contradicted, error_rate, error_rate_after
from sweep.data.catalogue.locations import datasets_at_hand
from sweep.progress import Silent
from sweep.questions.audit.request import AuditRequest
from sweep.questions.audit.stages import run_audit
from sweep.running.workspace import open_workspace
from sweep.store.folder import Folder
from sweep.study.loading import load_table

SAMPLES, CHECKED = 300, 200


def suspects_of(name: str, frame: pd.DataFrame, out: Path) -> pd.DataFrame:
    given = frame[["text"]].assign(label=frame["noisy_label"])
    given.to_parquet(out / f"{name}.parquet")
    with open_workspace(folder := Folder(out / name), Silent()) as workspace:
        run_audit(AuditRequest(load_table(out / f"{name}.parquet")), workspace)
    return pd.read_csv(
        folder.path / "suspects.csv", index_col="row", dtype={"suggested_label": str}
    )


def ways_to_fix(truth: pd.Series, suspects: pd.DataFrame, sample: pd.Index) -> dict[str, pd.Series]:
    top, most = suspects.index[:300], suspects.index[: int(0.9 * len(suspects))]
    return {
        "the sample": truth[sample],
        "300 suspects": truth[top],
        "300 suspects and the sample": truth[top.union(sample)],
        "300 suspects outside the sample": truth[top.difference(sample)],
        "nine tenths of the rows and the sample": truth[most.union(sample)],
        "300 suggestions taken unread": suspects["suggested_label"][top],
        "300 suggestions, then checked": suspects["suggested_label"][top],
        "300 suggestions and the sample": truth[sample].combine_first(
            suspects["suggested_label"][top]
        ),
    }


def trials(frame: pd.DataFrame, suspects: pd.DataFrame) -> Iterator[dict[str, object]]:
    numbers = {name: number for number, name in enumerate(frame["label"].unique())}  # for speed
    truth, given = frame["label"].map(numbers), frame["noisy_label"].map(numbers)
    suspects = suspects.assign(suggested_label=suspects["suggested_label"].map(numbers))
    for seed in range(SAMPLES):
        sample = pd.Index(np.random.default_rng(seed).permutation(len(frame))[:CHECKED])
        for way, fixes in ways_to_fix(truth, suspects, sample).items():
            fixed = fixes.reindex(given.index).fillna(given)
            if way.endswith("then checked"):  # the sample's later answers replace wrong fixes
                both = sample.intersection(fixes.index)
                fixed[both] = truth[both]
            left = (fixed != truth).mean()
            wrong_fixes = contradicted(given, fixes, truth[sample])
            found = error_rate_after(given, fixed, wrong_fixes, truth[sample])
            counted = error_rate(fixed, truth[sample])
            yield {
                "fixed": way,
                "truth": left,
                "estimate": found.estimate,
                "covered": found.low <= left <= found.high,
                "width": found.high - found.low,
                "covered_by_counting": counted.low <= left <= counted.high,
                "width_by_counting": counted.high - counted.low,
            }


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    tables = {}
    for name in ("hausa-topics", "movies-crowd"):
        frame = pd.read_parquet(datasets_at_hand()[name])
        rows = pd.DataFrame(trials(frame, suspects_of(name, frame, out)))
        tables[name] = rows.groupby("fixed", sort=False).mean()
    pd.concat(tables, names=["data"]).round(4).to_csv(out / "after-fixes.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
