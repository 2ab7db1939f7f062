"""The page for checking, in a real browser. These tests skip where there is no Chromium."""

import pandas as pd
import pytest

from sweep.checking.page import Form, Row, check_page
from tests.sweep.checking.person import Person

HOSTILE = [
    '</script><script>document.title = "ran"</script>',
    "<img src=x onerror=\"document.title = 'ran'\"> <!-- &amp; {{ 7 * 7 }}",
    '=HYPERLINK("я"), "quoted"\nand a second line',
    "مرحبا \u2028 😀 \\u0041",
]
CLASSES = ["+ve", "1.1", "1.10", "<b>bold</b>"]


class Checker:
    """A person in front of the page for a file's rows, in the file's order."""

    def __init__(self, context, folder, texts, classes):
        labels = [classes[row % len(classes)] for row in range(len(texts))]
        self.frame = pd.DataFrame({"text": texts, "label": labels})
        self.folder, self.classes, self.page = folder, classes, context.new_page()
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda x: x.url.endswith(".html") or self.faults.append(x.url))

    def open(self, rows=None, identity="a", answers=None):
        texts, answers = self.frame["text"][:rows], answers or {}
        shown = [Row(n, n, text, answer=answers.get(n)) for n, text in texts.items()]
        html = check_page(Form("check.csv", "--checked", identity, "a.csv", self.classes, shown))
        (path := self.folder / "check.html").write_bytes(html)
        self.page.goto(path.as_uri())
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def sees(self, name):
        return self.page.text_content(f"#{name}")

    def saved(self):
        with self.page.expect_download() as download:
            self.page.click("#save")
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path

    def checked(self, option="checked"):
        """Give what a new folder makes of the saved file."""
        person = Person(self.folder / f"out-{len([*self.folder.iterdir()])}", self.frame)
        return getattr(person.give(**{option: [self.saved()]}), option).to_dict()


@pytest.fixture
def checker(browser, tmp_path):
    made = []

    def checker(texts, classes):
        made.append(Checker(context, tmp_path, texts, classes))
        return made[-1]

    with browser.new_context(offline=True) as context:
        yield checker
    assert [each.faults for each in made] == [[]] * len(made)


def test_markup_stays_text_and_the_saved_file_gives_back_each_answer(checker):
    person = checker([*HOSTILE, *(f"text {n}" for n in range(4))], CLASSES).open()
    assert person.page.locator("#choices bdi").all_text_contents() == [*CLASSES, "none of these"]
    for text, key in zip(HOSTILE, "1234", strict=True):
        assert person.sees("text") == text
        person.press(key)
    person.press("ArrowRight", "0")
    person.page.click("#choices button >> nth=1")
    expected = dict(enumerate(CLASSES)) | {5: "none of these", 6: "1.1"}
    assert person.checked() == expected
    assert person.checked("fixes") == expected
    path = person.saved()
    assert (path.name, person.page.title() == "ran") == ("check-filled.csv", False)
    assert pd.read_csv(path)["text"][2] == "'" + HOSTILE[2]  # which no spreadsheet runs


def test_answers_skips_and_undo_survive_a_reload_and_a_longer_sample(checker):
    person = checker([f"text {n}" for n in range(8)], ["no", "yes"]).open(rows=4)
    person.press("1", "ArrowRight", "2", "x", "Control+1")
    person.page.reload()
    assert (person.sees("counts"), person.sees("text")) == ("2 of 4 answered, 1 skipped", "text 3")
    person.press("ArrowLeft", "1", "2")
    person.page.click("#again")
    assert person.sees("text") == "text 1"
    person.press("2")
    assert person.page.is_visible("#end")
    assert person.checked() == {0: "no", 1: "yes", 2: "no", 3: "yes"}

    # The next round's page knows what was handed in, and the browser still has the rest.
    person.open(answers={0: "yes"})
    assert (person.sees("counts"), person.sees("text")) == ("4 of 8 answered", "text 4")
    assert person.checked() == {0: "yes", 1: "yes", 2: "no", 3: "yes"}
    assert person.open(identity="other data").sees("counts") == "0 of 8 answered"


def test_a_digit_is_its_own_key_and_a_key_that_is_held_down_labels_one_row(checker):
    person = checker([f"text {n}" for n in range(8)], ["-1", "0", "1"]).open()
    person.press("0", "2", "n")
    for _ in range(3):
        person.page.keyboard.down("1")
    assert person.checked() == {0: "0", 1: "-1", 2: "none of these", 3: "1"}


def test_many_classes_are_searched(checker):
    classes = ["big topic 7", *(f"topic {n}" for n in range(99, 0, -1))]
    person = checker([f"text {n}" for n in range(200)], classes).open(rows=5)
    person.press("Enter")  # with nothing typed, it chooses nothing
    for typed in ("Topic 7", "big", "none"):
        person.page.keyboard.type(typed)
        person.press("Enter")
    person.page.keyboard.type("no such class")
    person.press("Enter", "ArrowRight")
    assert person.sees("counts") == "3 of 5 answered"
    person.page.fill("#search", "topic 9")
    person.press("ArrowDown", "Enter")
    assert person.checked() == {0: "topic 7", 1: "big topic 7", 2: "none of these", 3: "topic 99"}
