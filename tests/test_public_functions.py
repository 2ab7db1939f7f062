"""Each function that users call documents its parameters, and has an example that runs."""

import doctest
import inspect

import pytest

import noise
import sweep
from docs import python_page

PUBLIC = [
    found
    for package in (noise, sweep)
    for name in package.__all__
    if inspect.isfunction(found := getattr(package, name))
]


@pytest.mark.parametrize("function", PUBLIC, ids=lambda each: each.__name__)
def test_a_public_function_documents_each_parameter_and_its_example_runs(
    function, tmp_path, monkeypatch
):
    text = inspect.getdoc(function)
    assert [
        name for name in inspect.signature(function).parameters if f"{name}: " not in text
    ] == []
    assert "Returns:" in text
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(text, {}, function.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_the_reference_page_is_that_of_todays_docstrings():
    is_fresh = python_page.PAGE.read_text(encoding="utf-8") == python_page.page()
    assert is_fresh, "Run: python docs/python_page.py"
