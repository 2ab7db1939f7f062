"""The manual's studies, and the schema that editors check them by."""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from sweep.study.loading import PRESETS, as_yaml, load_study
from tests.support import printed

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("reports/*/README.md")])
LEAST = {"datasets": "docstrings", "models": "svm", "noise": "typos"}
STUDIES = [
    *(
        block
        for page in PAGES
        for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)
    ),
    *(path.read_text() for path in [*PRESETS.values(), *sorted(ROOT.glob("reports/*/study.yaml"))]),
]


@pytest.fixture(scope="module")
def editor():
    schema = json.loads(printed("schema"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("text", STUDIES, ids=range(len(STUDIES)))
def test_every_study_that_we_show_loads_and_fits_the_schema(editor, text):
    study = LEAST | yaml.safe_load(text)
    editor.validate(study)
    editor.validate(yaml.safe_load(as_yaml(load_study(study))))


@pytest.mark.parametrize(
    "fault",
    [{"seed": [0]}, {"models": ["svn"]}, {"models": [{"kind": "svm", "epochs": 1}]}, {"levels": [2]}, {"evaluate": ["dirty"]}, {"datasets": [{"pth": "a"}]}],
)  # fmt: skip
def test_the_schema_refuses_what_the_loader_refuses(editor, fault):
    assert not editor.is_valid(LEAST | fault)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, heading in re.findall(r"\]\(([^)#:]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert heading in [
                re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles
            ]
