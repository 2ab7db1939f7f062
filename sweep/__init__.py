"""Measure what dirty data does to a text classifier.

Each function imports what it needs when it is called, so that `import sweep` is quick.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sweep.errors import BadInput, naming_arguments

if TYPE_CHECKING:
    import pandas as pd

    from sweep.questions.audit.result import AuditResult
    from sweep.questions.repair.result import RepairResult
    from sweep.questions.run.result import StudyResult
    from sweep.questions.stress.page import StressResult
    from sweep.running.arguments import Data
    from sweep.running.workspace import Workspace
    from sweep.study.schema import Study

__all__ = [
    "BadInput",
    "audit",
    "example_data",
    "predictions",
    "repair",
    "run",
    "run_study",
    "stress",
]


def run(
    study: str | PathLike[str] | Mapping[str, Any],
    *,
    out: str | PathLike[str],
    settings: Sequence[str] = (),
    store: str | Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    tracking_uri: str | None = None,
    send_texts: bool = False,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Run a study, or what is left of it, and write its report.

    Args:
        study: A YAML file, a preset's name, or a dict with the keys of such a file. In a dict, a
            dataset may be a DataFrame, and a model may be a class or an unfitted pipeline.
        out: The folder for the report, `results.csv` and MLflow's runs. Running again in the same
            folder computes only what is new.
        settings: Changes such as `"models.svm.c=2"`, as the command's `--set` takes them.
        store: A folder or a URI for all that is computed, in place of `out/store`.
        address: A running Ray cluster, or "local" for a private Ray on this machine.
        cpus: The most cores to use on this machine. By default, all that this process may use.
        tracking_uri: An MLflow server or database, in place of `out/mlflow.db`.
        send_texts: Send examples of your texts to that server too.
        quiet: Show no progress.

    Returns:
        The rows of `results.csv`, one for each cell and evaluation. A cell that fails does not
        raise: it gives a warning, and its rows say "failed" in the column `status`.

    Raises:
        BadInput: The input has a fault. The message names the cause and the fix.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> texts = [f"parcel {n} is late" for n in range(20)]
        >>> texts += [f"invoice {n} is wrong" for n in range(20)]
        >>> frame = pd.DataFrame({"text": texts, "label": ["delivery"] * 20 + ["billing"] * 20})
        >>> study = {"datasets": [frame], "models": ["svm"], "noise": ["flip"], "levels": [0, 1]}
        >>> results = sweep.run(study, out="out/flips", quiet=True)
        >>> results.query("evaluation == 'clean'").groupby("level")["accuracy"].mean().to_dict()
        {0.0: 1.0, 1.0: 0.0}
    """
    where: dict[str, Any] = {"store": store, "address": address, "tracking_uri": tracking_uri}
    result = run_study(
        study, out=out, settings=settings, cpus=cpus, send_texts=send_texts, quiet=quiet, **where
    )
    for failure in result.failures:
        warnings.warn(failure, stacklevel=2)
    return result.table


def run_study(
    study: "str | PathLike[str] | Mapping[str, Any] | Study",
    *,
    out: str | PathLike[str],
    settings: Sequence[str] = (),
    **options: Any,
) -> "StudyResult":
    """Do the same as `run`, and give the findings as well as the table.

    Args:
        study: As for `run`.
        out: As for `run`.
        settings: As for `run`.
        **options: `store`, `address`, `cpus`, `tracking_uri`, `send_texts` and `quiet`, likewise.

    Returns:
        A `StudyResult`.

    Raises:
        BadInput: The input has a fault. The message names the cause and the fix.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> texts = [f"parcel {n} is late" for n in range(20)]
        >>> texts += [f"invoice {n} is wrong" for n in range(20)]
        >>> frame = pd.DataFrame({"text": texts, "label": ["delivery"] * 20 + ["billing"] * 20})
        >>> study = {"datasets": [{"name": "tickets", "data": frame}], "models": ["svm"]}
        >>> result = sweep.run_study(study, out="out/plain", quiet=True)
        >>> list(result.findings), result.failures
        (['tickets'], [])
    """
    with _workspace(out, **options) as space:
        from sweep.data.corpus.frames import with_frames_saved
        from sweep.questions.run import stages
        from sweep.study.loading import load_study
        from sweep.study.schema import Study

        if isinstance(study, Mapping):
            study = with_frames_saved(study, space.folder.path)
        if not isinstance(study, Study):
            study = load_study(study, [settings] if isinstance(settings, str) else settings)
        return stages.run_study(study, space)


def predictions(
    out: str | PathLike[str], row: "pd.Series | Mapping[str, Any] | None" = None, **axes: Any
) -> "pd.DataFrame":
    """Give the rows behind one score of a study that has run, with what the model predicted.

    Args:
        out: The study's output folder.
        row: A row of its results, or some values of one, such as `{"model.c": 0.1}`.
        **axes: More such values, as in `level=0.2, seed=0, evaluation="clean"`.

    Returns:
        The `text` as it was scored, the `original_text`, the `label` that it was scored against,
        the `true_label` before our noise, `predicted`, the model's `score` for that and, in
        cross-validation, the `fold`. The index counts the rows of the data from 0.

    Raises:
        BadInput: The values name no score, or several. The message lists the choices.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> texts = [f"parcel {n} is late" for n in range(20)]
        >>> texts += [f"invoice {n} is wrong" for n in range(20)]
        >>> frame = pd.DataFrame({"text": texts, "label": ["delivery"] * 20 + ["billing"] * 20})
        >>> study = {"datasets": [frame], "models": ["svm"], "seeds": [0], "evaluate": "clean"}
        >>> results = sweep.run(study, out="out/rows", quiet=True)
        >>> len(sweep.predictions("out/rows", results.iloc[0]).query("predicted == label"))
        12
    """
    from sweep.store.folder import Folder
    from sweep.tools.predictions import predictions_in

    return predictions_in(Folder(Path(out)), {**({} if row is None else dict(row)), **axes})


def audit(
    data: "Data",
    *,
    out: str | PathLike[str],
    checked: "Data | Sequence[Data] | None" = None,
    fixes: "Data | Sequence[Data] | None" = None,
    trusted: "Data | Sequence[Data] | None" = None,
    models: Any = "svm",
    predictions: str | Sequence[str] = (),
    new_classes: str | Sequence[str] = (),
    sample: int | None = None,
    seed: int | None = None,
    settings: Sequence[str] = (),
    store: str | Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    tracking_uri: str | None = None,
    send_texts: bool = False,
    quiet: bool = False,
    **reading: Any,
) -> "AuditResult":
    """Find wrong labels, and learn a model's true accuracy from a few checked rows.

    Args:
        data: A file or a DataFrame, with texts and labels that you distrust.
        out: The folder for the reports and your answers. Use the same one in every round.
        checked: The random sample with its `true_label` filled in, as a file or a DataFrame.
            Give a list for several checkers, as you may for `fixes`.
        fixes: Rows that you chose and corrected, such as a result's `suspects` or `next`.
        trusted: Texts with true labels, in `data` or not. They train, and never estimate.
        models: The model to score, or a list of them. Each is written as in a study, or is a
            pipeline or a class of your own.
        predictions: Columns of `data` that hold a system's predictions, to be scored as well.
        new_classes: Classes that only your answers have.
        sample: How many rows to draw for checking. The default is the folder's, or else 200.
        seed: The seed of the folds and the sample. The default is the folder's, or else 0.
        settings: Changes such as `"models.svm.c=2"`, as the command's `--set` takes them.
        store: A folder or a URI for all that is computed, in place of `out/store`.
        address: A running Ray cluster, or "local" for a private Ray on this machine.
        cpus: The most cores to use on this machine. By default, all that this process may use.
        tracking_uri: An MLflow server or database, in place of `out/mlflow.db`.
        send_texts: Send examples of your texts to that server too.
        quiet: Show no progress.
        **reading: A dataset's keys, such as `text="body"` or `encoding="cp1252"`. For several
            sources, `label` takes a list or a pattern, or `annotator` names a column.

    Returns:
        An `AuditResult`, with the figures, the random sample and the suspects.

    Raises:
        BadInput: The input has a fault. The message names the cause and the fix.
        sweep.errors.CellsFailed: A model could not be trained.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> texts = [f"parcel {n} is late" for n in range(20)]
        >>> texts += [f"invoice {n} is wrong" for n in range(20)]
        >>> truth = pd.Series(["delivery"] * 20 + ["billing"] * 20)
        >>> frame = pd.DataFrame({"text": texts, "label": truth})
        >>> frame.loc[[3, 7], "label"] = "billing"
        >>> first = sweep.audit(frame, out="out/audit", quiet=True)
        >>> sorted(first.suspects["row"][:2].tolist())
        [3, 7]
        >>> answers = first.check.assign(true_label=truth)  # which a person would fill in
        >>> second = sweep.audit(frame, out="out/audit", checked=answers, quiet=True)
        >>> second.label_error_rate.estimate
        0.05
    """
    with _workspace(out, store, address, cpus, tracking_uri, send_texts, quiet) as space:
        from sweep.checking.request import Round, frame_of
        from sweep.questions.audit.request import AuditRequest
        from sweep.questions.audit.stages import run_audit
        from sweep.running.arguments import entry_of, one_or_more
        from sweep.tools.other_page import update_repair

        request = AuditRequest(
            entry_of(data, space.folder, **reading),
            one_or_more(models),
            Round.of(space.folder, checked, fixes, new_classes, sample, seed, trusted),
            predictions=tuple(map(str, one_or_more(predictions))),
            settings=one_or_more(settings),
            frame=frame_of(data),
            afterwards=update_repair,
        )
        return run_audit(request, space)


def repair(
    data: "Data",
    *,
    out: str | PathLike[str],
    checked: "Data | Sequence[Data] | None" = None,
    fixes: "Data | Sequence[Data] | None" = None,
    trusted: "Data | Sequence[Data] | None" = None,
    models: Any = (),
    metric: str = "accuracy",
    new_classes: str | Sequence[str] = (),
    sample: int | None = None,
    seed: int | None = None,
    settings: Sequence[str] = (),
    store: str | Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    tracking_uri: str | None = None,
    send_texts: bool = False,
    quiet: bool = False,
    **reading: Any,
) -> "RepairResult":
    """Repair the labels from a few checked rows, and save a model that is trained on them.

    Args:
        data: A file or a DataFrame, with texts and labels that you distrust.
        out: The folder for the reports and your answers. Use the same one in every round.
        checked: The random sample with its `true_label` filled in, as a file or a DataFrame.
            Give a list for several checkers, as you may for `fixes`.
        fixes: Rows that you chose and corrected, such as a result's `suspects` or `next`.
        trusted: Texts with true labels, in `data` or not. They train, and never estimate.
        models: The model to train, or a list to choose from. Each is written as in a study. By
            default the choice is between `ngram-svm` and `svm`.
        metric: What to aim at, "accuracy" or "macro_f1", which favours rare classes more.
        new_classes: Classes that only your answers have.
        sample: How many rows to draw for checking. The default is the folder's, or else 200.
        seed: The seed of the folds and the sample. The default is the folder's, or else 0.
        settings: Changes such as `"models.svm.c=2"`, as the command's `--set` takes them.
        store: A folder or a URI for all that is computed, in place of `out/store`.
        address: A running Ray cluster, or "local" for a private Ray on this machine.
        cpus: The most cores to use on this machine. By default, all that this process may use.
        tracking_uri: An MLflow server or database, in place of `out/mlflow.db`.
        send_texts: Send examples of your texts to that server too.
        quiet: Show no progress.
        **reading: A dataset's keys, such as `text="body"` or `encoding="cp1252"`. For several
            sources, `label` takes a list or a pattern, or `annotator` names a column.

    Returns:
        A `RepairResult`, with the figures, the repaired rows and the saved model.

    Raises:
        BadInput: The input has a fault. The message names the cause and the fix.
        sweep.errors.CellsFailed: A model could not be trained.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> kinds = {"parcel is late": "delivery", "wrong invoice": "billing", "lost": "delivery"}
        >>> texts = [f"order {n}: {kind}" for n in range(100) for kind in kinds]
        >>> truth = pd.Series([*kinds.values()] * 100)
        >>> frame = pd.DataFrame({"text": texts, "label": truth})
        >>> frame.loc[frame["text"].str.endswith("lost"), "label"] = "billing"  # a bad habit
        >>> first = sweep.repair(frame, out="out/repair", sample=60, quiet=True)
        >>> answers = first.check.assign(true_label=truth)  # which a person would fill in
        >>> second = sweep.repair(frame, out="out/repair", checked=answers, quiet=True)
        >>> second.remedy, second.gain.low > 0, second.repaired["label"].equals(truth)
        ('relabel', True, True)
    """
    with _workspace(out, store, address, cpus, tracking_uri, send_texts, quiet) as space:
        from sweep.checking.request import Round, frame_of
        from sweep.questions.repair.request import RepairRequest
        from sweep.questions.repair.stages import run_repair
        from sweep.running.arguments import entry_of, one_or_more
        from sweep.tools.other_page import update_audit

        request = RepairRequest(
            entry_of(data, space.folder, **reading),
            one_or_more(models),
            Round.of(space.folder, checked, fixes, new_classes, sample, seed, trusted),
            settings=one_or_more(settings),
            frame=frame_of(data),
            afterwards=update_audit,
            metric=metric,
        )
        return run_repair(request, space)


def stress(
    model: Any,
    data: "Data",
    *,
    out: str | PathLike[str],
    noise: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]] = (),
    levels: Sequence[float] = (),
    seeds: Sequence[int] = (0,),
    classes: Mapping[Any, Any] | None = None,
    max_drop: float | None = None,
    metric: str | None = None,
    use_labels: bool = True,
    settings: Sequence[str] = (),
    store: str | Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    tracking_uri: str | None = None,
    send_texts: bool = False,
    quiet: bool = False,
    **reading: Any,
) -> "StressResult":
    """Test a model that you already have under noise, without training it.

    Args:
        model: A fitted object with `predict`, a function from a list of texts to their labels, or
            whatever `noisesweep stress` takes as MODEL. Loading a pickle runs the code in it.
        data: A file or a DataFrame of texts, with or without labels. Every row is scored.
        out: The folder for the report, `results.csv` and MLflow's runs.
        noise: Names of noise kinds, or entries as in a study, such as
            `{"kind": "learnt", "pairs": "pairs.csv"}`. By default, seven common kinds.
        levels: The levels of every noise. By default, each kind has its own.
        seeds: Each seed draws the noise anew.
        classes: The data's name for each class that the model names differently.
        max_drop: The limit in points that the result's `passed` is judged by. Nothing is raised.
            `passed` is also False if nothing was really tested, and `untested` then says why.
        metric: "accuracy" or "macro_f1", to judge that alone. By default the drop is in accuracy,
            and `hidden_drops` fail the gate too.
        use_labels: With False, no column is taken for labels.
        settings: Changes such as `"column=body"`, as the command's `--set` takes them.
        store: A folder or a URI for all that is computed, in place of `out/store`.
        address: A running Ray cluster, or "local" for a private Ray on this machine.
        cpus: The most cores to use on this machine. By default, all that this process may use.
        tracking_uri: An MLflow server or database, in place of `out/mlflow.db`.
        send_texts: Send examples of your texts to that server too.
        quiet: Show no progress.
        **reading: A dataset's keys, such as `text="body"` or `encoding="cp1252"`. For several
            sources, `label` takes a list or a pattern, or `annotator` names a column.

    Returns:
        A `StressResult`, with the damage of each noise and the verdict.

    Raises:
        BadInput: The input has a fault. The message names the cause and the fix.
        sweep.errors.CellsFailed: The model failed on some texts, so there are no findings.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> def triage(texts):
        ...     return ["delivery" if "parcel" in text else "billing" for text in texts]
        >>> texts = ["my parcel is late"] * 50 + ["my invoice is wrong"] * 50
        >>> frame = pd.DataFrame({"text": texts, "label": ["delivery"] * 50 + ["billing"] * 50})
        >>> result = sweep.stress(
        ...     triage, frame, out="out/triage", noise="delete", levels=[1], max_drop=5, quiet=True
        ... )
        >>> result.accuracy.estimate, result.drop, result.passed
        (1.0, 50.0, False)
    """
    with _workspace(out, store, address, cpus, tracking_uri, send_texts, quiet) as space:
        from sweep.questions.stress.request import StressRequest, model_file_of, with_pairs_saved
        from sweep.questions.stress.stages import run_stress
        from sweep.running.arguments import entry_of, one_or_more

        given, name = model_file_of(model, space.folder)
        request = StressRequest(
            model=given,
            entry=entry_of(data, space.folder, **reading),
            noises=tuple(with_pairs_saved(each, space.folder) for each in one_or_more(noise)),
            levels=tuple(map(float, one_or_more(levels))),
            classes={str(own): str(new) for own, new in (classes or {}).items()},
            max_drop=max_drop,
            metric=metric,
            settings=(f"seeds={list(map(int, one_or_more(seeds)))}", *one_or_more(settings)),
            use_labels=use_labels,
            model_name=name,
            is_of_a_file=isinstance(data, str | PathLike),
        )
        return run_stress(request, space)


def example_data() -> "pd.DataFrame":
    """Give the built-in corpus `docstrings`, which needs no download.

    Returns:
        Some thousands of rows. `text` is a docstring of a library that noisesweep depends on, and
        `label` is its subpackage, one of 14. The rows change with those libraries' versions.

    Example:
        >>> import sweep
        >>> sweep.example_data()["label"].nunique()
        14
    """
    from sweep.data.corpus.docstrings import docstrings

    return docstrings().to_pandas()


@contextmanager
def _workspace(
    out: str | PathLike[str],
    store: str | Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    tracking_uri: str | None = None,
    send_texts: bool = False,
    quiet: bool = False,
) -> Iterator["Workspace"]:
    from sweep.display import Display
    from sweep.running.workspace import open_workspace
    from sweep.store.folder import Folder

    folder = Folder(Path(out), store)
    with (
        naming_arguments(),
        Display(quiet) as display,
        open_workspace(folder, display, address, tracking_uri, send_texts, cpus) as space,
    ):
        yield space
