"""The audit against known true labels, beside cleanlab: `python reports/audit/measure.py OUT`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from cleanlab.rank import get_label_quality_scores
from joblib import Parallel, delayed
from scipy.stats import binomtest, hypergeom
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, cross_val_predict

import noise
from sweep.checking.estimates import error_rate
from sweep.checking.handing_in import gather_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.data.catalogue.locations import datasets_at_hand
from sweep.progress import Silent
from sweep.questions.audit import estimates
from sweep.questions.audit.request import AuditRequest
from sweep.questions.audit.signs import signs_of
from sweep.questions.audit.stages import run_audit
from sweep.running.workspace import open_workspace
from sweep.store.folder import Folder
from sweep.study.loading import load_table

SEEDS, SAMPLES, CHECKED = range(5), 1000, 200
MIX = [{"kind": kind, "share": 1 / 3} for kind in ("flip", "confusable", "systematic")]
METHODS = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
SIGNATURE = "This message was sent from a shared mailbox, which nobody reads outside office hours."

Row = dict[str, object]


def corpus(name: str) -> pd.DataFrame:
    frame = pd.read_parquet(datasets_at_hand()[name])
    given = frame.get("noisy_label", frame["label"])
    return pd.DataFrame({"text": frame["text"], "label": given, "truth": frame["label"]})


def injected(name: str, kind: str, level: float, **parameters: object) -> pd.DataFrame:
    frame = corpus(name)
    table = pa.table({"text": frame["text"], "label": frame["truth"]})
    return frame.assign(
        label=noise.apply(table, kind, level=level, **parameters)["label"].to_pandas()
    )


def saved(frame: pd.DataFrame, path: Path) -> Path:
    frame[["text", "label"]].to_parquet(path)
    return path


def audited(name: str, frame: pd.DataFrame, seed: int, out: Path) -> tuple[pd.Series, pd.Series]:
    """The SVM's predictions and the suspects' scores, by row."""
    folder = Folder(out / f"{name}-{seed}")
    entry = load_table(saved(frame, out / f"{name}.parquet"))
    request = AuditRequest(entry, round=Round(seed=seed))
    with open_workspace(folder, Silent()) as workspace:
        run_audit(request, workspace)
    [svm, _] = folder.plans()[0].cells
    data = gather_answers(LabelledFile.read(entry), Round(), folder, []).numbered_data
    predicted = data.predictions(folder.store, svm.score_keys, "predicted")
    suspects = pd.read_csv(folder.path / "suspects.csv", index_col="row").sort_index()
    return predicted["predicted"], suspects["score"].fillna(0)


def coverage(name: str, frame: pd.DataFrame, predicted: pd.Series, out: Path) -> Iterator[Row]:
    data = LabelledFile.read(load_table(out / f"{name}.parquet"))
    given, truth = data.usable["label"], frame["truth"][data.usable.index]
    empty = Folder(out / "empty")
    rounds = (gather_answers(data, Round(seed=seed), empty, []) for seed in range(SAMPLES))
    samples = [truth[each.lots.index[:CHECKED]] for each in rounds]
    accuracies = [estimates.accuracy(predicted, given, each).true_accuracy for each in samples]
    for figure, hits, found in (
        ("true accuracy", predicted == truth, accuracies),
        ("wrong labels", given != truth, [error_rate(given, each) for each in samples]),
    ):
        share, counts = hits.mean(), range(CHECKED + 1)
        exact = (binomtest(k, CHECKED).proportion_ci(method="wilson") for k in counts)
        chances = hypergeom.pmf(counts, len(hits), hits.sum(), CHECKED)
        yield {
            "data": name,
            "figure": figure,
            "truth": share,
            "dirty": (predicted == given).mean() if figure == "true accuracy" else None,
            "covered": np.mean([each.low <= share <= each.high for each in found]),
            "wilson_can": chances[[each.low <= share <= each.high for each in exact]].sum(),
            "width": np.mean([each.high - each.low for each in found]),
        }


def cleanlab_scores(frame: pd.DataFrame, seed: int) -> dict[str, np.ndarray]:
    features = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(frame["text"])
    labels, folds = (
        np.unique(frame["label"], return_inverse=True)[1],
        KFold(5, shuffle=True, random_state=seed),
    )
    scores = {}
    for c in (1, 10):
        model = LogisticRegression(C=c, max_iter=500)
        chances = cross_val_predict(model, features, labels, cv=folds, method="predict_proba")
        for method in METHODS:
            scores[f"cleanlab, C={c}, {method}"] = -get_label_quality_scores(
                labels, chances, method=method
            )
    return scores


def precision(name: str, frame: pd.DataFrame, ours: list[pd.Series]) -> Iterator[Row]:
    wrong = (frame["label"] != frame["truth"]).to_numpy()
    theirs = Parallel(2)(delayed(cleanlab_scores)(frame, seed) for seed in SEEDS)
    for seed in SEEDS:
        for method, scores in {"noisesweep": ours[seed].to_numpy(), **theirs[seed]}.items():
            yield {
                "data": name,
                "method": method,
                "seed": seed,
                "average_precision": average_precision_score(wrong, scores),
                "wrong_in_first_100": wrong[np.argsort(-scores)[:100]].sum(),
            }


def planted(frame: pd.DataFrame) -> pd.DataFrame:
    """A tenth is cut to the lower quartile of lengths, 3% are signed, and 20 get a wrong copy."""
    frame, rows = frame.copy(), np.random.default_rng(0).permutation(len(frame))
    cut, signed, copied = np.split(rows, np.cumsum([len(rows) // 10, 3 * len(rows) // 100, 20]))[:3]
    frame.loc[cut, "text"] = frame.loc[cut, "text"].str[
        : int(frame["text"].str.len().quantile(0.25))
    ]
    frame.loc[signed, "text"] += "\n" + SIGNATURE
    classes = sorted(frame["label"].unique())
    copies = frame.loc[copied].replace(
        {"label": dict(zip(classes, np.roll(classes, 1), strict=True))}
    )
    return pd.concat([frame, copies], ignore_index=True)


def signs(name: str, frame: pd.DataFrame, out: Path) -> Iterator[Row]:
    data = LabelledFile.read(load_table(saved(frame, out / "signs.parquet")))
    for sign in signs_of(data, data.usable["label"]):
        if "confused" not in sign.name:
            ours = (
                each.what for each in sign.instances if "cut" in sign.name or each.what == SIGNATURE
            )
            yield {"data": name, "sign": sign.name, "rows": sign.rows, "found": "; ".join(ours)}


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    ranked = {name: corpus(name) for name in ("noisy-ag-news", "hausa-topics")}
    ranked["20news"] = injected("20news", "recipe", 0.2, parts=MIX)
    few_wrong = {f"{name}-1-percent": injected(name, "flip", 0.01) for name in ranked}
    audits = {
        name: [audited(name, frame, seed, out) for seed in (SEEDS if name in ranked else [0])]
        for name, frame in (ranked | few_wrong).items()
    }

    tables: dict[str, list[Row]] = {"coverage": [], "suspects": [], "signs": []}
    for name, frame in (ranked | few_wrong).items():
        tables["coverage"] += coverage(name, frame, audits[name][0][0], out)
    for name, frame in ranked.items():
        tables["suspects"] += precision(name, frame, [scores for _, scores in audits[name]])
    for name in (*ranked, "imdb"):
        tables["signs"] += signs(name, corpus(name), out)
        tables["signs"] += signs(f"{name}, planted", planted(corpus(name)), out)
    for name, rows in tables.items():
        pd.DataFrame(rows).round(4).to_csv(out / f"{name}.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
