"""A shared MLflow gets none of a user's texts, unless they ask for that."""

from dataclasses import replace

import pytest

import sweep
from sweep.models.saved_models import saved_models
from sweep.results.cells import Results
from sweep.store.folder import Folder
from sweep.store.plans import Plan
from sweep.store.records import Failure
from sweep.study.loading import as_yaml, load_study
from sweep.tracking.run import database_uri
from sweep.tracking.texts import _page_without_texts, cell_without_texts, has_own_texts
from tests.support import printed, tickets

SECRET, ECHO = "zzyzx", "xyzzy"


def labels_by_length(texts):
    """Like a language model, it sometimes answers with a sentence."""
    return [
        ("billing", "bug", "delivery", f"I am not sure: {ECHO}")[len(text) % 4] for text in texts
    ]


def sent(folder):
    """All that MLflow holds: its database, and its artifacts by name."""
    files = [folder / "shared.db", *folder.glob("*/mlartifacts/**/*.*")]
    return [(path.name, path.read_bytes().decode(errors="replace")) for path in files]


def test_no_command_sends_a_text_unless_it_is_asked_to(tmp_path):
    frame = tickets(90)
    frame["text"] = f"{SECRET} " * 8 + frame["text"] + f" {SECRET}"
    (file := tmp_path / "own.csv").write_text(f"{frame.to_csv(index=False)}\nTotal {SECRET},90\n")
    shared = {"tracking_uri": database_uri(tmp_path / "shared.db"), "quiet": True}
    study = {"datasets": [file], "models": ["svm"], "noise": ["word-drop"], "seeds": [0]}
    sweep.run(study | {"levels": [0.5], "evaluate": "clean"}, out=tmp_path / "run", **shared)
    sweep.audit(file, out=tmp_path / "audit", **shared)
    sweep.stress(labels_by_length, file, out=tmp_path / "stress", noise="delete", **shared)

    assert all(SECRET in page.read_text() for page in tmp_path.glob("*/report.html"))
    assert [name for name, _ in sent(tmp_path)].count("report.html") == 3
    assert [name for name, content in sent(tmp_path) if SECRET in content or ECHO in content] == []
    stressed = Folder(tmp_path / "stress")  # Its page holds no text but in the model's answers.
    results = Results.read(stressed.plans()[0], stressed.store, {})
    assert SECRET not in _page_without_texts(stressed.report.read_text(), results)

    printed("sync", tmp_path / "run", "--tracking-uri", shared["tracking_uri"], "--send-texts")
    assert {name for name, x in sent(tmp_path) if SECRET in x} == {"report.html", "examples.csv"}


def test_the_message_of_an_error_is_not_sent_since_it_may_quote_a_text(one_cell):
    folder = Folder(one_cell)
    [plan] = folder.plans()
    for key in plan.cells[0].score_keys:
        folder.store.scores.discard(key)
    error = f"KeyError: '<{SECRET}> شكوى'"  # a page sets that word apart
    folder.store.failures[plan.cells[0].key] = Failure(cause=error, traceback=error)
    failed = Results.read(plan, folder.store, saved_models(folder, plan)).unfinished[0]
    assert cell_without_texts(failed).failure.cause == "KeyError"
    assert cell_without_texts(replace(failed, failure=None)).failure is None

    printed("sync", folder.path, "--tracking-uri", database_uri(one_cell.with_name("shared.db")))
    assert all(SECRET in path.read_text() for path in (folder.report, folder.results))
    assert [name for name, content in sent(one_cell.parent) if SECRET in content] == []


@pytest.mark.parametrize(
    ("dataset", "is_own"),
    [
        ("20news", False),
        ("synthetic", False),
        ({"name": "mix", "compose": ["docstrings", "imdb"]}, False),
        ("tickets", True),  # a name in the user's data folder
        ({"name": "imdb", "path": "mine.csv"}, True),
        ({"name": "imdb", "test": "mine.csv"}, True),
        ({"name": "imdb", "filler": "mine.csv"}, True),
        ({"name": "mix", "compose": ["imdb", "mine.csv"]}, True),
        ({"huggingface": "team/private"}, True),
    ],
)
def test_only_a_published_corpus_is_not_the_users_own(dataset, is_own):
    study = as_yaml(load_study({"datasets": [dataset], "models": ["svm"]}))
    assert has_own_texts(Plan.model_construct(study=study, cells=())) == is_own
