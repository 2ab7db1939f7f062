import pandas as pd
import pyarrow as pa
import pytest

import noise
from noise.steps import as_documents, run_steps
from sweep.data.spelling.operation import SpellCheck


def checked(texts, language="en"):
    table = as_documents(pa.table({"text": list(texts)}))
    steps = SpellCheck(language).steps(1)
    return run_steps(table, steps, 0, noise.prepare(table)).table["text"].to_pylist()


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("en", "I did not recieve teh pacakge.", "I did not receive the package."),
        ("en", ' "Wondreful!"  Beleive me,\r\n(realy)\t', ' "Wonderful!"  Believe me,\r\n(realy)\t'),
        ("en", "a well-writen flim.<br /><br />", "a well-written film.<br /><br />"),
        ("ru", "Сегдоня хорошая пагода, @пагода!", "Сегодня хорошая погода, @пагода!"),
    ],
)  # fmt: skip
def test_words_are_mended_and_case_punctuation_and_spacing_stay(language, before, after):
    assert checked([before], language) == [after]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "@recieve #recieve recieve@example.org https://example.org/recieve www.recieve.org",
        "recieve2 3rd 1,000 recieve_all /recieve C:\\recieve recieve.txt",
        "Ask Mr Wondreful or the WONDREFUL wonDreful",
        "It doesn't, couldn’t; naïve nai\u0308ve пагода 猫 🙂",
        "a triplet of positron levees",
        "ab" * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_addresses_numbers_names_and_right_words_are_left_alone(text):
    assert checked([text]) == [text]


def test_most_real_misspellings_are_mended_and_few_right_words_damaged(real_data):
    pairs = pd.read_parquet(real_data("misspellings-en.parquet")).iloc[1::2]
    assert (checked(pairs["text"]) == pairs["correction"]).mean() > 0.7
    assert (checked(pairs["correction"]) != pairs["correction"]).mean() < 0.02
