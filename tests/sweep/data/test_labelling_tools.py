"""The exports of Label Studio, Argilla, Prodigy and doccano, and lists of labels."""

import json

import pandas as pd
import pytest

from sweep import BadInput
from sweep.data.corpus.frames import with_frames_saved
from tests.sweep.data.rows import RECORDS, ROWS, json_lines, lines

# What each person said of each row. Row 0 has a majority, row 1 a tie, and row 2 no answer.
VOTES = [["login", "billing", "billing"], ["login", "billing"], [], *([x] for _, x in ROWS[3:])]
ITEMS = [(n, ROWS[n][0], said) for n, said in enumerate(VOTES)]
AGREED = [ROWS[0], *ROWS[3:]]
DISPUTES = "people disagree on 2 items: took the majority's label for 1, and no label for 1 tie"


def annotation(*labels, question="topic", cancelled=False):
    result = [{"from_name": question, "type": "choices", "value": {"choices": labels}}]
    return {"was_cancelled": cancelled, "result": result}


def tasks():
    return [
        {
            "id": n,
            "data": {"text": text},
            "annotations": [annotation("spam", cancelled=True), *map(annotation, said)],
            "predictions": [annotation("spam")],
        }
        for n, text, said in ITEMS
    ]


def flat_argilla():
    return [
        {
            "text": text,
            "label.responses": ["spam", *said],
            "label.responses.status": ["discarded", *["submitted"] * len(said)],
            "label.suggestion": "login" if n % 2 else "spam",
        }
        for n, text, said in ITEMS
    ]


ANNOTATION_ROWS = pd.DataFrame(
    {"annotation_id": f"{n}{who}", "annotator": who, "id": n, "queue": label, "text": text}
    for n, text, said in ITEMS
    for who, label in enumerate(said or [None])
)
WITH_OLD_LABELS = ANNOTATION_ROWS.assign(label=ANNOTATION_ROWS["id"] % 2)
NESTED_ARGILLA = [
    {
        "fields": {"text": text},
        "responses": {"label": [{"value": label, "user_id": "u"} for label in said]},
        "suggestions": {"label": {"value": "spam"}},
    }
    for _, text, said in ITEMS
]
OLD_ARGILLA = [
    {
        "text": text,
        "label": [{"user_id": "u", "value": label, "status": "submitted"} for label in said],
        "label-suggestion": "spam",
    }
    for _, text, said in ITEMS
]
PRODIGY_CHOICES = [
    {"text": text, "_input_hash": n, "accept": [label], "answer": "ignore" if label == "spam" else "accept"}
    for n, text, said in ITEMS
    for label in ["spam", *said]
]  # fmt: skip


def doccano_for_each_person(path, **more):
    path.mkdir()
    for who in range(3):
        records = ({"id": n, "text": text, "label": said[who : who + 1], **more} for n, text, said in ITEMS)  # fmt: skip
        (path / f"person{who}.jsonl").write_text(json_lines(records))


EXPORTS = {
    "label-studio.json": lambda path: path.write_text(json.dumps(tasks())),
    "label-studio.csv": lambda path: ANNOTATION_ROWS.to_csv(path, index=False),
    "label-studio-min.json": lambda path: ANNOTATION_ROWS.to_json(path, orient="records"),
    "argilla.jsonl": lambda path: path.write_text(json_lines(flat_argilla())),
    "argilla.parquet": lambda path: pd.DataFrame(flat_argilla()).to_parquet(path),
    "argilla.csv": lambda path: pd.DataFrame(flat_argilla()).to_csv(path, index=False),
    "argilla-nested.json": lambda path: path.write_text(json.dumps(NESTED_ARGILLA)),
    "argilla-1.parquet": lambda path: pd.DataFrame(OLD_ARGILLA).to_parquet(path),
    "prodigy.jsonl": lambda path: path.write_text(json_lines(PRODIGY_CHOICES)),
    "doccano": lambda path: doccano_for_each_person(path, Comments=[]),
    "doccano-without-comments": doccano_for_each_person,
    "label-studio-with-old-labels.csv": lambda path: WITH_OLD_LABELS.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_majority_of_people_gives_the_label_and_the_rest_is_counted(tmp_path, scan, name):
    EXPORTS[name](tmp_path / name)
    reading = scan(name)
    assert reading.pairs == AGREED
    assert DISPUTES in reading.notes
    assert "took no label for 1 item that was" in reading.notes
    assert "left out 2 rows with no label" in reading.notes


def test_of_several_questions_the_user_names_one(scan):
    asked = tasks()
    for task in asked:
        task["annotations"].append(annotation("yes" if task["id"] % 2 else "no", question="urgent"))
        task["annotations"].append(annotation("a", "b", question="category"))
    with pytest.raises(BadInput, match='questions "topic", "urgent", "category".*--label'):
        scan("a.json", json.dumps(asked))
    assert scan("a.json", text="text", label="topic").pairs == AGREED
    assert [label for _, label in scan("a.json", label="urgent").pairs] == ["no", "yes"] * 12
    with pytest.raises(BadInput, match="multi-label"):
        scan("a.json", label="category")


def test_an_imported_label_never_passes_silently_for_peoples_answers(scan):
    table = pd.DataFrame({"id": n, "annotation_id": n, "annotator": 1, "text": text, "label": n % 2, "sentiment": label} for n, (text, label) in enumerate(ROWS))  # fmt: skip
    with pytest.raises(BadInput, match='which of "label", "sentiment" people filled in.*--label'):
        scan("a.json", table.to_json(orient="records"))
    assert scan("a.json", label="sentiment").pairs == ROWS
    renamed = table.rename(columns={"sentiment": "queue"}).to_csv(index=False)
    assert 'whether people filled in "label" or "queue"' in scan("a.csv", renamed).notes
    table.loc[:2, ["annotation_id", "annotator", "sentiment"]] = None
    assert scan("a.csv", table.to_csv(index=False)).pairs == ROWS[3:]


@pytest.mark.parametrize(
    ("kind", "values", "labels"),
    [("taxonomy", [[["a"]], [["a", "b"]]], ["a", "a / b"]), ("rating", [1, 5], ["1", "5"])],
)
def test_a_taxonomy_or_a_rating_is_an_answer_in_each_export(scan, kind, values, labels):
    whole, short = [], []
    for n, (text, old) in enumerate(ROWS):
        value, data = {kind: values[n % 2]}, {"text": text, "label": old}
        result = [{"from_name": "q", "type": kind, "value": value}]
        whole.append({"id": n, "data": data, "annotations": [{"result": result}]})
        short.append({"id": n, "annotation_id": n + 1, "annotator": 1, "text": text, "q": [value]})
    table = pd.DataFrame(each | {"q": json.dumps(each["q"])} for each in short).to_csv(index=False)
    for name, content in (("a.json", json.dumps(whole)), ("b.json", json.dumps(short)), ("c.csv", table)):  # fmt: skip
        assert [label for _, label in scan(name, content).pairs] == labels * 12


def test_argillas_older_records_lose_the_discarded_ones(scan):
    records = ({"text": text, "annotation": label, "annotation_agent": "a", "status": "Discarded" if n < 3 else "Validated"} for n, (text, label) in enumerate(ROWS))  # fmt: skip
    assert scan("a.jsonl", json_lines(records)).pairs == ROWS[3:]


def test_a_records_status_speaks_only_for_responses_that_lack_their_own(scan):
    pending = [each | {"status": "pending"} for each in flat_argilla()]
    assert scan("a.jsonl", json_lines(pending)).pairs == AGREED
    with pytest.raises(BadInput, match="no answer that counts.*23 items that were not completed"):
        scan("a.json", json.dumps([each | {"status": "pending"} for each in NESTED_ARGILLA]))


def test_an_annotation_that_a_reviewer_rejected_in_label_studio_is_no_answer(scan):
    reviewed = tasks()
    reviewed[3]["annotations"][-1]["last_action"] = "rejected"
    assert scan("a.json", json.dumps(reviewed)).pairs == [ROWS[0], *ROWS[4:]]


def test_two_people_in_doccano_who_agree_throughout_have_two_votes(tmp_path, scan):
    (tmp_path / "a").mkdir()
    for who in range(3):
        records = (
            x | {"id": n} | ({} if who else {"label": "spam"}) for n, x in enumerate(RECORDS)
        )
        (tmp_path / f"a/{who}.jsonl").write_text(json_lines(records))
    assert scan("a").pairs == ROWS


def test_shards_whose_ids_start_again_are_not_doccanos(tmp_path, scan):
    (tmp_path / "a").mkdir()
    for start in (0, 12):
        records = (each | {"id": n} for n, each in enumerate(RECORDS[start : start + 12]))
        (tmp_path / f"a/{start}.jsonl").write_text(json_lines(records))
    assert "doccano" not in scan("a").notes


def test_a_models_suggestion_is_taken_only_when_it_is_named(scan):
    reading = scan("a.jsonl", json_lines(flat_argilla()), label="label.suggestion")
    assert [label for _, label in reading.pairs] == ["spam", "login"] * 12


def test_prodigys_rejected_and_ignored_labels_are_left_out(scan):
    records = [each | {"answer": "accept"} for each in RECORDS]
    records += [{"text": f"other {n}", "label": "login", "answer": x} for n, x in enumerate(["reject", "Reject ", "ignore", "maybe"])]  # fmt: skip
    reading = scan("a.jsonl", json_lines(records))
    assert reading.pairs == ROWS
    assert "2 items that were rejected" in reading.notes
    assert "1 item that was ignored" in reading.notes
    assert "1 item that was neither accepted, rejected nor ignored" in reading.notes


def test_prodigys_choices_and_accepted_labels_may_be_in_one_file(scan):
    records = ({"text": text, "answer": "accept"} | ({"accept": [label]} if n % 2 else {"label": label}) for n, (text, label) in enumerate(ROWS))  # fmt: skip
    assert scan("a.jsonl", json_lines(records)).pairs == ROWS


def test_argillas_csv_need_not_have_the_responses_status(scan):
    records = ({"text": text, "q.responses": [label], "q.responses.users": ["u"], "q.suggestion": n % 2} for n, (text, label) in enumerate(ROWS))  # fmt: skip
    assert scan("a.csv", pd.DataFrame(records).to_csv(index=False)).pairs == ROWS


def test_one_yes_or_no_question_of_prodigys_gives_two_classes(scan):
    records = ({"text": text, "label": "login", "answer": "accept" if label == "login" else "reject"} for text, label in ROWS)  # fmt: skip
    labels = [label for _, label in scan("a.jsonl", json_lines(records)).pairs]
    assert labels == ["not login", "login", "not login"] * 8


def test_a_column_that_is_only_called_answer_is_not_prodigys(scan):
    assert scan("a.jsonl", json_lines(x | {"answer": "Sorry"} for x in RECORDS)).pairs == ROWS


def test_a_column_that_is_only_called_comments_is_not_doccanos(scan):
    records = ({"id": 1, "Comments": text, "label": label} for text, label in ROWS)
    assert scan("a.jsonl", json_lines(records)).pairs == ROWS


def test_a_frame_keeps_its_other_columns_only_if_it_is_an_export(tmp_path):
    for answer, kept in (("accept", 24), ("Sorry", 0)):
        frame = pd.DataFrame(RECORDS).assign(answer=answer)
        [saved] = with_frames_saved({"datasets": [frame]}, tmp_path)["datasets"]
        assert pd.read_parquet(saved["path"])["answer"].count() == kept


def test_a_list_of_one_label_is_that_label_in_any_format(tmp_path, scan):
    frame = pd.DataFrame({"text": text, "label": [label]} for text, label in ROWS)
    frame.loc[24] = ["not labelled yet", []]
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv", index=False)
    [saved] = with_frames_saved({"datasets": [frame]}, tmp_path)["datasets"]
    for name in ("a.jsonl", "a.parquet", "a.csv", saved["path"]):
        assert scan(name).pairs == ROWS


@pytest.mark.parametrize("printed", ["\"['billing', 'login']\"", "['billing' 'login']"])
def test_a_printed_list_of_two_is_refused_as_multi_label(scan, printed):
    with pytest.raises(BadInput, match="multi-label"):
        scan("a.csv", lines([("text", "label"), *ROWS, ("both", printed)]))


def test_a_class_may_be_an_interval(scan):
    rows = [(text, f"[{n % 2}, 9]") for n, (text, _) in enumerate(ROWS)]
    assert scan("a.tsv", lines([("text", "label"), *rows], "\t")).pairs == rows


@pytest.mark.parametrize("key", ["annotations", "completions"])
def test_label_studios_ground_truth_outweighs_a_majority(scan, key):
    wrong = [annotation("spam")] * 2
    export = [
        {"data": {"text": text}, key: [*wrong, annotation(label) | {"ground_truth": True}]}
        for text, label in ROWS
    ]
    assert scan("a.json", json.dumps(export)).pairs == ROWS


def test_argillas_suggestions_are_no_labels_where_nobody_has_answered(scan):
    export = [{"text": text, "label.suggestion": x} for text, x in ROWS]
    with pytest.raises(BadInput, match="Cannot tell which column of a.json is the label"):
        scan("a.json", json.dumps(export))
    assert scan("a.json", label="label.suggestion").pairs == ROWS
