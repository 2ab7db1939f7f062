"""The page for checking, in real browsers. A test skips if its browser is not installed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sweep.checking.page import Form, Row, check_page, download_name
from tests.support import ISOLATED
from tests.sweep.checking.person import Person

HOSTILE = [
    '</script><script>document.title = "ran"</script>',
    "<img src=x onerror=\"document.title = 'ran'\"> <!-- &amp; {{ 7 * 7 }}",
    '=HYPERLINK("я"), "quoted"\nand a second line',
    "مرحبا \u2028 😀 \\u0041",
]
CLASSES = ["+ve", "1.1", "1.10", "<b>bold</b>"]
LAPTOP = {"width": 1366, "height": 657}
MANY = [
    *(f"some_rather_long_topic_{n}" for n in range(72)),
    *["declined_card_payment", "card_payment_fee", "card_payment", "Café", "支払い"],
]


def texts(count):
    return [f"text {n}" for n in range(count)]


def page_of(texts, classes, identity="a", answers=()):
    rows = [Row(n, n, text, answer=dict(answers).get(n)) for n, text in enumerate(texts)]
    return check_page(Form("check", "--checked", identity, "a.csv", classes, rows))


class Checker:
    """A person in front of a page, with the folder that it comes from."""

    def __init__(self, page, folder, texts, classes):
        labels = [classes[row % len(classes)] for row in range(len(texts))]
        self.frame = pd.DataFrame({"text": texts, "label": labels})
        self.folder, self.classes, self.page = folder, classes, page
        self.faults, self.questions = [], []
        self.listeners = {
            "pageerror": lambda error: self.faults.append(error),
            "request": lambda x: x.url.endswith(".html") or self.faults.append(x.url),
            "dialog": lambda x: (self.questions.append(x.type), x.accept()),
        }
        for event, listener in self.listeners.items():
            page.on(event, listener)

    def open(self, rows=None, identity="a", answers=()):
        """Open a page of the file's rows, in the file's order."""
        html = page_of(self.frame["text"][:rows], self.classes, f"{self.folder}{identity}", answers)
        (path := self.folder / "check.html").write_bytes(html)
        self.page.goto(path.as_uri())
        return self

    def round(self, person, rows=None, **options):
        """Hand in files, and open the folder's new check.html, or its next.html of these rows."""
        checking = person.checking(answers := person.give(**options))
        if rows is None:
            checking.give_page("check", "--checked", answers.drawn)
        else:
            checking.give_page("next", "--fixes", pd.Index(rows))
        self.page.goto((person.folder.path / f"{'next' if rows else 'check'}.html").as_uri())
        return answers

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, *names):
        for name in names:
            self.page.click(f"#{name}")

    def sees(self, name):
        return self.page.text_content(f"#{name}")

    def choices(self):
        return self.page.locator("#choices bdi").all_text_contents()

    def listed(self):
        return self.page.locator("#lines b").all_text_contents()

    def saved(self):
        with self.page.expect_download() as download:
            self.page.click("#save")
        folder = self.folder / f"download-{len([*self.folder.iterdir()])}"
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def saved_labels(self):
        return pd.read_csv(self.saved(), index_col="row")["true_label"].dropna().to_dict()

    def checked(self, option="checked"):
        """Give what a new folder makes of the saved file."""
        person = Person(self.folder / f"out-{len([*self.folder.iterdir()])}", self.frame)
        return getattr(person.give(**{option: [self.saved()]}), option).to_dict()


@pytest.fixture(scope="module")
def tab(browser):
    """The tests share one tab, since a new one costs more than most of them do."""
    with browser.new_context(offline=True, viewport=LAPTOP) as context:
        yield context.new_page()


@pytest.fixture
def checker(tab, tmp_path):
    made = []

    def checker(texts, classes=("no", "yes"), new_tab=False):
        made.append(Checker(tab.context.new_page() if new_tab else tab, tmp_path, texts, classes))
        return made[-1]

    yield checker
    for each in made:
        if each.page is not tab:
            each.page.close()
        for event, listener in each.listeners.items():
            each.page.remove_listener(event, listener)
    assert [each.faults for each in made] == [[]] * len(made)


def test_markup_stays_text_and_the_saved_file_gives_back_each_answer(checker):
    person = checker([*HOSTILE, *(f"text {n}" for n in range(4))], CLASSES).open()
    assert person.choices() == [*CLASSES, "none of these"]
    for text, key in zip(HOSTILE, "1234", strict=True):
        assert person.sees("text") == text
        person.press(key)
    person.press("ArrowRight", "0")
    person.page.click("#choices button >> nth=1")
    expected = dict(enumerate(CLASSES)) | {5: "none of these", 6: "1.1"}
    assert person.checked() == expected
    assert person.checked("fixes") == expected
    person.click("review")
    assert person.page.locator("#lines .start").all_text_contents()[:4] == HOSTILE
    person.press("Escape")
    path, title = person.saved(), person.page.title()
    assert (path.name, title) == ("a-check-filled.csv", "a.csv: random sample · noisesweep")
    assert pd.read_csv(path)["text"][2] == "'" + HOSTILE[2]  # which no spreadsheet runs


def test_answers_skips_and_undo_survive_a_reload_and_a_longer_sample(checker):
    person = checker(texts(8)).open(rows=4)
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
    person.open(answers={4: "yes"})
    assert (person.sees("counts"), person.sees("text")) == ("5 of 8 answered", "text 5")
    assert person.checked() == {0: "no", 1: "yes", 2: "no", 3: "yes", 4: "yes"}
    assert person.open(identity="other data").sees("counts") == "0 of 8 answered"


def test_a_digit_is_its_own_key_and_a_key_that_is_held_down_labels_one_row(checker):
    person = checker(texts(8), ["-1", "0", "1"]).open()
    person.press("0", "2", "n")
    for _ in range(3):
        person.page.keyboard.down("1")
    person.page.keyboard.up("1")
    assert person.checked() == {0: "0", 1: "-1", 2: "none of these", 3: "1"}


def test_many_classes_are_searched(checker):
    classes = ["big topic 7", *(f"topic {n}" for n in range(99, 0, -1))]
    person = checker(texts(200), classes).open(rows=5)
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


@pytest.mark.parametrize(
    ("data", "start"),
    [("my tickets.v2.csv.gz", "my-tickets-v2-"), ("-заявки?.xlsx", "заявки-"), ("$", "")],
)
def test_the_saved_file_is_named_for_the_data(data, start):
    assert download_name(data, "next") == f"{start}next-filled.csv"


# Nothing is lost


def test_answers_that_were_not_handed_in_outlive_a_next_page_without_their_rows(checker, tmp_path):
    person = Person(tmp_path / "out", (ann := checker(texts(12))).frame)
    ann.round(person, rows=[0, 1, 2, 3, 4, 5])
    ann.press("1", "1")
    first = ann.saved()
    ann.press("2", "2", "2")
    person.export(person.frame[::-1])  # so that text n is now row 11 - n
    ann.round(person, rows=[0, 8, 1], fixes=[first])
    assert ann.sees("counts") == "1 of 3 answered, and 4 in earlier rounds"
    assert (ann.sees("unsaved"), ann.sees("text")) == ("(3 not saved)", "text 11")
    fixes = person.give(fixes=[ann.saved()]).fixes.to_dict()
    assert fixes == {11: "no", 10: "no", 9: "yes", 8: "yes", 7: "yes"}


def test_a_correction_to_a_handed_in_answer_lasts_and_is_no_second_opinion(checker, tmp_path):
    person = Person(tmp_path / "out", (ann := checker(texts(4))).frame)
    first, second = person.order[:2]
    ahead = {"answered_at": "2099-01-01T00:00:00Z", "checker": '=Ann, "A"'}
    ann.round(person, checked={first: "no"}, extra=ahead)
    ann.press("1")
    old = ann.saved()
    ann.round(person, checked=[old])
    ann.click("review", "lines button >> nth=0")
    ann.press("2", "ArrowDown", "Enter", "2")
    ann.page.reload()
    ann.click("review")
    assert ann.listed() == ["yes", "yes", "", ""]
    ann.press("Escape")
    answers = ann.round(person, checked=[new := ann.saved(), old])
    assert (answers.checked.to_dict(), answers.agreement) == ({first: "yes", second: "yes"}, None)
    assert f"'{ahead['checker']}" in pd.read_csv(new)["checker"].tolist()

    # A later correction from elsewhere stands, and Undo does not bring back the browser's.
    later = ahead | {"answered_at": "2099-02-01T00:00:00Z"}
    ann.round(person, checked={first: "no"}, extra=later)
    ann.press("ArrowLeft")
    assert ann.saved_labels() == {first: "no", second: "yes"}


def test_a_longer_sample_is_the_same_page_with_the_same_answers(checker, tmp_path):
    person = Person(tmp_path / "out", (ann := checker(texts(210))).frame)
    ann.round(person)
    ann.press("1")
    ann.round(person, sample=205)
    assert ann.sees("counts") == "1 of 205 answered"
    assert [path.name for path in person.folder.path.glob("*.html")] == ["check.html"]


def test_an_answer_is_kept_when_a_colleague_hands_in_a_later_one(checker, tmp_path):
    person = Person(tmp_path / "out", (ann := checker(texts(4))).frame)
    ann.round(person)
    ann.press("1")
    row = person.order[0]
    ann.round(person, checked={row: "yes"})
    assert list(person.give(checked=[ann.saved()]).disputes) == [row]


def test_answers_follow_a_label_map_and_one_that_cannot_is_asked_again(checker, tmp_path):
    person = Person(tmp_path / "out", (ann := checker(texts(6), ["a", "b", "c"])).frame)
    first, second, third = person.order[:3]
    ann.round(person)
    ann.press("a", "c")
    ann.round(person.export(ann.frame, label_map={"a": "b"}))
    ann.press("b")
    assert ann.saved_labels() == {first: "b", second: "c", third: "b"}
    ann.round(person.export(ann.frame))
    assert ann.saved_labels() == {first: "a", second: "c"}
    ann.click("review", "lines button >> nth=2")
    assert "no longer one class" in ann.sees("given")


def test_two_tabs_share_their_answers_and_two_folders_of_the_same_data_do_not(checker, tmp_path):
    one, other = checker(texts(6)), checker(texts(6), new_tab=True)
    person = Person(tmp_path / "out", one.frame)
    one.round(person)
    other.round(person)
    one.press("1")
    other.page.wait_for_selector(f"#text:text-is('text {person.order[1]}')")
    other.page.fill("#number", "5")
    other.press("Enter", "2")
    one.page.wait_for_selector("#counts:has-text('2 of')")
    one.press("2")  # on the text that this tab was showing
    assert one.saved_labels() == {
        person.order[n]: x for n, x in {0: "no", 1: "yes", 4: "yes"}.items()
    }
    other.round(Person(tmp_path / "elsewhere", one.frame))
    assert other.sees("counts") == "0 of 6 answered"


def test_a_full_storage_is_announced_loses_nothing_and_is_tried_again(checker):
    person = checker(texts(6)).open()
    person.press("1")
    person.page.evaluate("""() => {
      for (let size = 1 << 23; size; size >>= 1) {
        try { localStorage.setItem(size, "x".repeat(size)); } catch {}
      }
    }""")
    person.press("2", "2")
    assert person.page.is_visible("#unkept")
    assert person.saved_labels() == {0: "no", 1: "yes", 2: "yes"}
    person.page.evaluate("localStorage.clear()")
    person.press("1")
    assert not person.page.is_visible("#unkept")
    assert person.open().sees("counts") == "4 of 6 answered"


def test_without_storage_the_page_says_so_at_once_and_asks_before_answers_are_left(checker):
    person = checker(texts(6), new_tab=True)
    person.page.add_init_script("Object.defineProperty(window, 'localStorage', {get() {throw 0}})")
    assert person.open().page.is_visible("#unkept")
    person.press("1", "2")
    with person.page.expect_download() as download:
        person.press("Control+s")
    assert pd.read_csv(download.value.path())["true_label"].dropna().tolist() == ["no", "yes"]
    assert person.open().questions == []
    person.press("1")
    assert person.open().questions == ["beforeunload"]


# Several people


def test_two_people_take_half_each_and_one_can_go_to_any_text(checker):
    person = checker(texts(8)).open()
    person.page.fill("#number", "7")
    person.press("Enter")
    assert person.open().sees("text") == "text 6"
    person.click("choose")
    person.page.select_option("#share", "2/2")
    person.press("Escape", "1", "1")
    assert (person.open().sees("counts"), person.sees("text")) == ("2 of 4 answered", "text 5")
    assert person.saved_labels() == {1: "no", 3: "no"}


def test_starting_over_hides_the_answers_and_another_person_gives_a_second_opinion(
    checker, tmp_path
):
    person = Person(tmp_path / "out", (desk := checker(texts(4))).frame)
    desk.round(person)
    desk.press("1", "1")
    desk.round(person, checked=[desk.saved()])
    desk.click("choose", "restart")
    assert desk.sees("counts") == "0 of 4 answered"
    desk.press("2")
    answers = desk.round(person, checked=[desk.saved()])
    assert (answers.checked.tolist(), answers.agreement) == (["yes", "no"], None)

    desk.press("1", "1")
    desk.click("choose", "second")
    desk.page.keyboard.type("Bob 2\n")
    desk.press("2", "2")
    answers = desk.round(person, checked=[desk.saved()])
    assert (answers.agreement.shared, answers.agreement.agreed) == (2, 1)
    assert answers.ledger.answers[-1].checker == "Bob 2"

    desk.click("choose")
    desk.page.select_option("#turns", index=1)
    assert (desk.sees("counts"), desk.sees("unsaved")) == ("3 of 4 answered", "(2 not saved)")


def test_a_new_name_does_not_make_saved_answers_a_second_opinion(checker, tmp_path):
    person = Person(tmp_path / "out", (ann := checker(texts(4))).frame)
    ann.round(person)
    ann.press("1")
    first = ann.saved()
    ann.press("2")
    ann.click("choose")
    ann.page.fill("#name", "Ann")
    ann.press("Enter")
    answers = person.give(checked=[first, ann.saved()])
    assert ([x.checker == "Ann" for x in answers.log], answers.agreement) == ([False, True], None)


# Keys and clicks


def test_no_button_keeps_the_keys_and_a_double_click_counts_once(checker):
    person = checker(texts(8)).open()
    person.page.dblclick("#choices button >> nth=1")
    assert (person.sees("counts"), person.sees("text")) == ("1 of 8 answered", "text 1")
    person.press("Enter", "1", "1", "1")
    person.page.dblclick("#undo")
    person.press("Space", "Enter")
    assert person.saved_labels() == {0: "yes", 1: "no", 2: "no"}


def test_the_list_is_searched_and_a_correction_returns_to_it_and_can_be_undone(checker):
    person = checker(texts(8)).open()
    person.press("1", "2", "2", "1")
    person.click("review")
    person.page.fill("#filter", "yes")
    assert person.listed() == ["yes", "yes"]
    person.press("ArrowDown", "ArrowDown", "Enter")
    assert (person.sees("text"), person.sees("choices .given bdi")) == ("text 2", "yes")
    person.press("1")
    assert person.listed() == ["yes"]
    person.press("Escape")
    assert person.sees("text") == "text 4"
    person.press("ArrowLeft")
    assert person.saved_labels() == {0: "no", 1: "yes", 2: "yes", 3: "no"}


def test_typing_always_searches_and_finds_words_however_they_are_joined(checker):
    person = checker(texts(8), MANY).open()
    for name in ("save", "text", "counts"):
        person.click(name)
        person.page.keyboard.type("card payment")
        assert person.choices() == ["card_payment", "card_payment_fee", "declined_card_payment"]
        person.press("Enter")
    for typed, found in {"fee card": "card_payment_fee", "CAFE": "Café"}.items():
        person.page.fill("#search", typed)
        assert person.choices() == [found]
    person.page.fill("#search", "zebra")
    person.press("Enter")
    assert person.page.is_visible("#unmatched")
    person.press("Escape")
    assert (len(person.choices()), person.sees("counts")) == (78, "3 of 8 answered")


def test_an_input_method_keeps_its_keys_and_other_layouts_can_choose(checker):
    person = checker(texts(4), MANY).open()
    send = person.page.context.new_cdp_session(person.page).send

    def press(**key):
        send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **key})

    send("Input.imeSetComposition", {"text": "支払", "selectionStart": 2, "selectionEnd": 2})
    press(key="Enter")
    send("Input.insertText", {"text": "支払"})
    press(key="Enter", windowsVirtualKeyCode=229)  # as Safari ends a composition
    assert person.sees("counts") == "0 of 4 answered"
    person.press("Enter")
    assert person.saved_labels() == {0: "支払い"}

    person.classes = ["a", "yes"]
    person.open(identity="few classes")
    press(key="ф", code="KeyA")  # Russian
    press(key="q", code="KeyA")  # French, where this key is no a
    press(key="&", code="Digit1")
    assert person.saved_labels() == {0: "a", 1: "yes"}


# Layout

BROKEN_WORDS = """() => [...document.querySelectorAll("#choices bdi")]
  .flatMap((name) => [...name.childNodes].filter((x) => x.data && !x.data.includes(" ")))
  .filter((word) => {
    const range = new Range();
    range.selectNodeContents(word);
    return range.getClientRects().length > 1;
  }).length"""


def test_77_classes_fit_a_laptop_and_break_only_between_words_on_a_phone(checker):
    person = checker(texts(4), MANY).open()
    overflow = "id => (x => x.scrollHeight - x.clientHeight)(document.getElementById(id))"
    assert (person.page.evaluate(overflow, "shelf"), person.page.evaluate(BROKEN_WORDS)) == (0, 0)
    person.page.set_viewport_size({"width": 390, "height": 740})
    assert person.page.evaluate(BROKEN_WORDS) == 0
    assert person.page.evaluate("document.documentElement.scrollWidth") == 390
    person.page.set_viewport_size(LAPTOP)


@pytest.mark.parametrize(("classes", "key"), [(["a", "b"], "ArrowDown"), (MANY, "PageDown")])
def test_a_long_text_says_that_there_is_more_and_the_keys_scroll_it(checker, classes, key):
    person = checker(["سطر\n" * 20, "short"], classes).open()
    top = person.page.locator("#shelf").bounding_box()["y"]
    assert person.page.is_visible("#more")
    assert person.page.locator("#text:dir(rtl)").count() == 1
    person.press(key)
    assert person.page.evaluate("document.getElementById('text').scrollTop") > 0
    person.press(*["Space"] * 3)
    person.page.wait_for_selector("#more", state="hidden")
    person.press("ArrowRight")
    assert person.page.locator("#shelf").bounding_box()["y"] == top


def test_firefox_keeps_answers_over_reloads_and_between_tabs_and_saves_them(tmp_path):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("needs Firefox and a network namespace")
    for name, rows in {"check": 5, "longer": 8}.items():
        (tmp_path / f"{name}.html").write_bytes(page_of(texts(rows), ["no", "yes"]))
    script = Path(__file__).with_name("in_firefox.py")
    command = [*ISOLATED, sys.executable, "-P", script, firefox, tmp_path]
    home = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    seen = subprocess.run(command, env=home, stdout=subprocess.PIPE, check=True, timeout=300).stdout
    assert json.loads(seen) == {
        "reloaded": ["2 of 5 answered, 1 skipped", "text 3"],
        "after the other tab": ["3 of 5 answered, 1 skipped", "text 4"],
        "written anew": ["4 of 8 answered, 1 skipped", "text 2"],
    }
    person = Person(tmp_path / "out", pd.DataFrame({"text": texts(8), "label": ["no", "yes"] * 4}))
    checked = person.give(checked=[tmp_path / "a-check-filled.csv"]).checked
    assert checked.to_dict() == {0: "no", 1: "yes", 3: "yes", 4: "no"}
