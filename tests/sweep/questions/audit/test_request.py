import pytest

from sweep import BadInput
from sweep.questions.audit.request import AuditRequest
from sweep.study.loading import load_table


def first_model(tmp_path, models, setting):
    request = AuditRequest(load_table(tmp_path / "a.csv"), models, settings=(setting,))
    return request.study(seed=0, folds=2).models[0].build()


def test_a_setting_names_its_model_unless_there_is_one(tmp_path):
    assert first_model(tmp_path, ("svm",), "c=3").c == 3
    assert first_model(tmp_path, ("svm", "fasttext"), "models.svm.c=3").c == 3
    with pytest.raises(BadInput, match=r"--set models\.NAME\.c=3"):
        first_model(tmp_path, ("svm", "fasttext"), "c=3")
    with pytest.raises(BadInput, match="must keep its name"):
        first_model(tmp_path, ("committee",), "name=mine")
