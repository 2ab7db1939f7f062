"use strict";
// Users' text reaches the page only through textContent, so markup in it is never run.
const byId = (id) => document.getElementById(id);
const task = JSON.parse(byId("task").textContent);
const KEYS = "123456789abcdefghijklmno0";
const searching = task.choices.length > KEYS.length;
const keys = keysOf(task.choices);
const cells = new Map(task.choices.map((choice) => [choice.label, choice.csv]));

// Each step is a row's key, its label or null for a skip, and its time. They are the page's whole state.
let steps = [];
let selected = -1;

function load() {
  try {
    steps = JSON.parse(localStorage.getItem(task.storage)) ?? [];
  } catch {
    byId("unkept").hidden = false;
  }
}

function change(newSteps) {
  steps = newSteps;
  try {
    localStorage.setItem(task.storage, JSON.stringify(steps));
  } catch {
    byId("unkept").hidden = false;
  }
  show();
}

// A step no longer counts once its row has an answer that noisesweep was given.
function validSteps() {
  const known = new Map(task.rows.map((each) => [each.key, each.answer]));
  return steps.filter((step) => known.has(step.key) && known.get(step.key) === null
    && (step.label === null || cells.has(step.label)));
}

function labels() {
  const known = task.rows.filter((each) => each.answer !== null);
  const stepped = validSteps().map((step) => [step.key, step.label]);
  return new Map([...known.map((each) => [each.key, each.answer]), ...stepped]);
}

function current() {
  const done = labels();
  return task.rows.find((each) => !done.has(each.key));
}

function answer(label) {
  const key = current()?.key;
  if (key !== undefined) change([...steps, { key, label, time: Date.now() }]);
}

function undo() {
  const last = validSteps().at(-1);
  change(steps.filter((step) => step !== last));
}

function save() {
  const own = new Map(validSteps().map((step) => [step.key, step]));
  const lines = task.rows.map((each) => {
    const { label, time, checker } = own.get(each.key) ?? { ...each, label: each.answer };
    const when = label !== null && time ? new Date(time).toISOString() : "";
    return `${each.csv},${cells.get(label) ?? ""},${checker ?? ""},${when}\r\n`;
  });
  const file = new Blob([`\ufeff${task.header}\r\n`, ...lines], { type: "text/csv" });
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: task.saveAs }).click();
}

function show() {
  const done = [...labels().values()], row = current();
  const skipped = done.filter((label) => label === null).length, answered = done.length - skipped;
  byId("counts").textContent =
    `${answered} of ${task.rows.length} answered` + (skipped ? `, ${skipped} skipped` : "");
  Object.assign(byId("progress"), { max: task.rows.length, value: answered });
  byId("question").hidden = byId("skip").disabled = !row;
  byId("end").hidden = Boolean(row);
  byId("again").hidden = !skipped;
  byId("undo").disabled = !validSteps().length;
  byId("place").textContent = row ? `Row ${row.row}. Which label is true?` : "";
  Object.assign(byId("text"), { textContent: row?.text ?? "", scrollTop: 0 });
  byId("search").value = "";
  showChoices();
  if (searching) byId("search").focus({ preventScroll: true });
}

// A label such as "0" or "B" is its own key, or pressing 1 would choose the class 0.
function keysOf(choices) {
  const free = new Set(KEYS), found = new Map();
  const give = (choice, key) => !found.has(choice) && free.delete(key) && found.set(choice, key);
  for (const choice of choices) give(choice, choice.label.toLowerCase());
  for (const key of "0n") give(choices.at(-1), key); // none of these
  for (const choice of choices) give(choice, [...free][0]);
  return found;
}

// The labels that hold the search: an equal one first, and then those that begin with it.
function matches() {
  const wanted = byId("search").value.trim().toLowerCase();
  const name = (choice) => choice.label.toLowerCase();
  const rank = (choice) => (name(choice) === wanted) + name(choice).startsWith(wanted);
  return task.choices.filter((each) => name(each).includes(wanted)).sort((a, b) => rank(b) - rank(a));
}

function showChoices(place = -1) {
  const shown = matches();
  selected = Math.min(place, shown.length - 1);
  byId("choices").replaceChildren(...shown.map((choice, number) => {
    const button = document.createElement("button");
    if (!searching) button.appendChild(document.createElement("kbd")).textContent = keys.get(choice);
    button.appendChild(document.createElement("bdi")).textContent = choice.label;
    button.classList.toggle("selected", number === selected);
    button.onclick = () => answer(choice.label);
    return button;
  }));
  byId("choices").children[selected]?.scrollIntoView({ block: "nearest" });
}

function actionOf(key) {
  const typing = byId("search").value !== "";
  if (key === "ArrowLeft" && !typing) return undo;
  if (key === "ArrowRight" && !typing) return () => answer(null);
  if (!searching) {
    const choice = task.choices.find((each) => keys.get(each) === key.toLowerCase());
    return choice && (() => answer(choice.label));
  }
  if (key === "ArrowDown") return () => showChoices(selected + 1);
  if (key === "ArrowUp") return () => showChoices(Math.max(selected - 1, 0));
  if (key === "Enter" && selected >= 0 && document.activeElement.tagName !== "BUTTON") {
    return () => answer(matches()[selected].label);
  }
}

document.onkeydown = (event) => {
  const action = actionOf(event.key);
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key that is held down must not label many rows
};
window.onstorage = () => { load(); show(); }; // the same page in another tab
byId("search").hidden = !searching;
byId("search").oninput = () => showChoices(byId("search").value.trim() ? 0 : -1);
byId("skip").onclick = () => answer(null);
byId("undo").onclick = undo;
byId("save").onclick = save;
byId("again").onclick = () => change(steps.filter((step) => step.label !== null));
load();
show();
