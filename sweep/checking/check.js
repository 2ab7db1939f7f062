// What the page shows, and its keys. Users' text reaches it only as text nodes, so no markup is run.
const byId = (id) => document.getElementById(id);
const KEYS = "123456789abcdefghijklmno0";
const searching = task.choices.length > KEYS.length;
const keys = keysOf(task.choices);
const alphabetical = [...task.choices.slice(0, -1).sort((a, b) => a.label.localeCompare(b.label, undefined, { numeric: true })), task.choices.at(-1)];
const numbers = new Map(task.rows.map((row, place) => [row, place + 1]));
const search = byId("search"), text = byId("text"), list = byId("list"), options = byId("options");
const hasKeyboard = !matchMedia("(pointer: coarse)").matches; // on a phone, focus would cover the text

let place; // the row that this tab has reached, or none after the last
let visited; // a row that was opened from the list, to be corrected
let selected = -1; // among the classes that the search found
const current = () => visited ?? place;
const inDialog = () => list.open || options.open;

// Moving and answering

// The rows are dealt out in turn, so that the sample has no gap if all stop early.
function ownRows() {
  const [person, people] = turn().share.split("/").map(Number);
  return task.rows.filter((_, index) => index % people === person - 1);
}

function nextOpen(after) {
  return ownRows().find((row) => numbers.get(row) > (numbers.get(after) ?? 0) && !answerOf(row));
}

function goTo(row) {
  [place, visited] = [row, undefined];
  changeTurn({ place: { edition: task.edition, number: numbers.get(row) } });
}

// A page with other rows begins at its first open one, since those at the top matter most.
function resume() {
  const { edition, number } = turn().place ?? {};
  const row = edition === task.edition && task.rows[number - 1];
  [place, visited] = [row && !answerOf(row) ? row : nextOpen(row), undefined];
}

// Do something on the newest state, and show the outcome. `action` may give a sentence about it.
function act(action) {
  read();
  byId("said").textContent = action() ?? "";
  showRow();
}

// With no choice, the row is skipped.
function answer(choice) {
  const row = current(), wasVisit = visited;
  if (!row) return;
  act(() => {
    if (choice) setAnswer(row, choice.names);
    else if (!answerOf(row)) addStep(row, {});
    goTo(wasVisit ? place : nextOpen(row));
    return choice && `${nameOf(row)}: \u2068${choice.label}\u2069`;
  });
  if (wasVisit) showList(row);
}

function undo() {
  if (visited) return answer();
  act(() => {
    const step = stepToUndo(), choice = step?.names && choiceOf(step.names);
    if (!step) return;
    undoStep(step);
    goTo(rowsByKey.get(step.key));
    return choice && `Took back \u2068${choice.label}\u2069`;
  });
}

function save() {
  act(() => {
    saveCsv();
    return `Saved as ${task.saveAs}`;
  });
}

function startOver(name) {
  act(() => {
    takeTurn(Date.now());
    changeTurn({ name });
    resume();
  });
}

// Showing

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A long name breaks between its words.
function labelOf(choice) {
  return element("bdi", {}, ...choice.label.split(/(?<=[_/.:])(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})/u).flatMap((x) => [x, element("wbr")]));
}

const nameOf = (row) => (numbers.has(row) ? `Text ${numbers.get(row)}` : "Earlier text");
const unsaved = () => allRows.filter((row) => answerOf(row)?.state === "not saved").length;

function showTotals() {
  const rows = ownRows(), answered = rows.filter(answerOf).length, open = rows.length - answered;
  const undone = new Set(steps.map((step) => step.undoes)), earlier = task.earlier.filter(answerOf).length;
  const skips = new Set(steps.filter((step) => !step.names && !step.undoes && !undone.has(step.id)).map((step) => step.key));
  const skipped = rows.filter((row) => skips.has(row.key) && !answerOf(row)).length;
  byId("counts").textContent = `${answered} of ${rows.length} answered`
    + (skipped ? `, ${skipped} skipped` : "") + (earlier ? `, and ${earlier} in earlier rounds` : "");
  Object.assign(byId("progress"), { max: rows.length, value: answered });
  byId("unsaved").textContent = unsaved() ? `(${unsaved()} not saved)` : "";
  byId("unkept").hidden = !refused.size;
  byId("ending").textContent = open ? "That was the last text" : "All texts are answered";
  Object.assign(byId("again"), { hidden: !open, textContent: `Go back to the open texts (${open})` });
  byId("undo").disabled = !visited && !stepToUndo();
}

function showOptions() {
  const all = entries("step");
  byId("name").value = turn().name ?? "";
  byId("share").value = turn().share;
  byId("turns").closest("p").hidden = entries("turn").length < 2;
  byId("turns").replaceChildren(...entries("turn").map(({ id, name }) => {
    const since = id ? `since ${new Date(id).toLocaleString()}` : "from the beginning";
    const answered = new Set(all.filter((step) => step.turn === id && step.names).map((step) => step.key));
    return new Option(`${name}, ${since} (${answered.size})`, id, false, id === turn().id);
  }));
}

function showRow() {
  const row = current(), given = row && answerOf(row), lost = row && !given && latest.get(row.key)?.names[0];
  showTotals();
  if (options.open) showOptions();
  byId("question").hidden = byId("skip").disabled = !row;
  byId("end").hidden = Boolean(row);
  byId("number").value = numbers.get(row) ?? "";
  byId("origin").textContent = row ? `Row ${row.row} of the data` : "";
  byId("given").textContent = given ? `Answered \u2068${given.choice.label}\u2069. Choose again to change it.`
    : lost ? `Your answer \u2068${lost}\u2069 is no longer one class. Choose again.` : "";
  Object.assign(text, { textContent: row?.text ?? "", scrollTop: 0 });
  search.value = "";
  showChoices();
  showMore();
  takeKeys();
}

function showMore() {
  byId("more").hidden = text.scrollHeight - text.scrollTop - text.clientHeight < 8;
}

// One height for all texts keeps the buttons still. Nine texts in ten fit it, if the window allows.
function sizeText() {
  const texts = task.rows.map((row) => row.text), size = (x) => x.length + 60 * x.split("\n").length;
  const textContent = texts.sort((a, b) => size(a) - size(b))[Math.floor(0.9 * texts.length)];
  const probe = document.body.appendChild(element("div", { className: "text probe", textContent }));
  text.parentElement.style.flexBasis = `${probe.offsetHeight}px`;
  probe.remove();
  showMore();
}

// No button keeps the focus, or Space and Enter would press it again.
function takeKeys() {
  if (inDialog()) return;
  document.activeElement.blur();
  if (current()) (searching && hasKeyboard ? search : text).focus({ preventScroll: true });
}

function showChoices(index = -1) {
  const found = matches(), given = current() && answerOf(current())?.choice;
  selected = Math.min(index, found.length - 1);
  byId("unmatched").hidden = found.length > 0;
  const buttons = (found.length ? found : task.choices.slice(-1)).map((choice, number) => {
    const key = searching ? [] : [element("kbd", {}, keys.get(choice))];
    const className = number === selected ? "selected" : choice === given ? "given" : "";
    return element("button", { className, onclick: () => answer(choice) }, ...key, labelOf(choice));
  });
  byId("choices").classList.toggle("few", found.length <= 12);
  byId("choices").replaceChildren(...buttons);
  buttons[selected]?.scrollIntoView({ block: "nearest" });
}

function showList(focused) {
  const wanted = words(byId("filter").value), lines = new Map();
  for (const row of shownRows()) {
    const given = answerOf(row), facts = [`Row ${row.row}`, row.own_id, given?.state ?? "open"].filter(Boolean).join(" · ");
    if (wanted.length && !holds(`${row.text} ${given?.choice.label ?? ""} ${facts}`, wanted)) continue;
    const onclick = () => {
      list.close();
      act(() => void (given || !numbers.has(row) ? (visited = row) : goTo(row)));
    };
    lines.set(row, element("button", { onclick },
      element("span", { className: "quiet" }, numbers.get(row) ?? "–"),
      element("span", { className: "start", dir: "auto" }, row.text.slice(0, 300)),
      element("b", {}, given ? labelOf(given.choice) : ""),
      element("span", { className: "quiet facts" }, facts)));
  }
  byId("lines").replaceChildren(...(lines.size ? lines.values() : ["No text or answer has these words."]));
  if (!list.open) list.showModal();
  lines.get(focused)?.focus();
  lines.get(focused)?.scrollIntoView({ block: "center" });
}

// Searching, with no regard to case, accents, the order of words or what stands between them

function words(typed) {
  const plain = typed.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  return plain.split(/[\s_\-./:]+/).filter(Boolean);
}

function holds(name, wanted) {
  const joined = words(name).join("");
  return wanted.every((word) => joined.includes(word));
}

// An equal name comes first, then those that begin so, and then those whose words begin so.
function matches() {
  const typed = search.value.trim(), wanted = words(typed), whole = wanted.join("");
  const rank = ({ label }) => {
    const own = words(label), joined = own.join("");
    const tests = [label === typed, label.toLowerCase() === typed.toLowerCase(), joined === whole,
      joined.startsWith(whole), wanted.every((x) => own.some((word) => word.startsWith(x))), true];
    return tests.indexOf(true);
  };
  if (!typed) return searching ? alphabetical : task.choices;
  return task.choices.filter((each) => holds(each.label, wanted)).sort((a, b) => rank(a) - rank(b));
}

// Keys

// A label such as "0" or "B" is its own key, or pressing 1 would choose the class 0.
function keysOf(choices) {
  const free = new Set(KEYS), found = new Map();
  const give = (choice, key) => !found.has(choice) && free.delete(key) && found.set(choice, key);
  for (const choice of choices) give(choice, choice.label.toLowerCase());
  for (const key of "0n") give(choices.at(-1), key); // none of these
  for (const choice of choices) give(choice, [...free][0]);
  return found;
}

// A Russian keyboard has no a, and a French one no plain 1. There, the key's position counts.
function keyOf({ key, code }) {
  const [, digit, letter] = /^(?:Digit(\d)|Key(\w))$/.exec(code) ?? [];
  return (/^[a-z\d]$/i.test(key) ? key : digit ?? (/^[ -~]$/.test(key) ? key : letter ?? key)).toLowerCase();
}

// What a key does once, however long it is held down.
function stepFor(event) {
  const { key } = event, typing = search.value !== "";
  if (key === "ArrowLeft" && !typing) return undo;
  if (key === "ArrowRight" && !typing) return () => answer();
  if (key === "Escape" && visited && !typing) return () => answer();
  const choice = searching ? key === "Enter" && matches()[selected] : task.choices.find((x) => keys.get(x) === keyOf(event));
  return choice && (() => answer(choice));
}

// What a key may do over and over.
function moveFor({ key, shiftKey }) {
  const page = 0.85 * text.clientHeight, line = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (line && searching) return () => showChoices(Math.max(selected + line, 0));
  if (key === "Escape") return () => { search.value = ""; showChoices(); };
  const space = key === " " && !search.value && (shiftKey ? -page : page);
  const distance = { PageDown: page, PageUp: -page }[key] || 48 * line || space;
  return distance && (() => text.scrollBy(0, distance));
}

document.onkeydown = (event) => {
  const { key, target } = event, isCommand = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.keyCode === 229) return; // an input method has it, even Safari's last Enter
  if (isCommand && keyOf(event) === "s") {
    event.preventDefault(); // the browser would save the page, which holds no answer
    if (!event.repeat) save();
  }
  const presses = target.matches("button") && (key === "Enter" || key === " ");
  if (isCommand || event.altKey || presses || inDialog() || target === byId("number")) return;
  const step = stepFor(event), move = moveFor(event);
  if (step || move) event.preventDefault();
  if (step) event.repeat || step();
  else if (move) move();
  else if (searching && (key.length === 1 || key === "Backspace")) search.focus();
};

list.onkeydown = (event) => {
  const line = event.target.closest("#lines button"), down = event.key === "ArrowDown";
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  if (event.isComposing || !(down || event.key === "ArrowUp")) return;
  event.preventDefault();
  const next = down ? (line ? line.nextElementSibling : byId("lines").firstElementChild) : line?.previousElementSibling ?? byId("filter");
  next?.focus();
};

// The second click of a double click would land on a text that nobody has read.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not(#more)")) return;
  event.stopPropagation();
  takeKeys();
}, true);

// Another tab has changed something. This one keeps its text, unless that has just been answered.
function catchUp() {
  const { id } = turn(), wasOpen = place && !answerOf(place);
  read();
  if (turn().id !== id) resume();
  else if (wasOpen && answerOf(place) && !visited) place = nextOpen(place);
  else return showTotals();
  showRow();
}

onstorage = onfocus = catchUp;
onresize = sizeText;
onbeforeunload = (event) => { if (unsaved()) event.preventDefault(); };
text.onscroll = showMore;
text.onclick = () => { if (getSelection().isCollapsed) takeKeys(); };
search.oninput = () => showChoices(search.value.trim() ? 0 : -1);
for (const dialog of [list, options]) {
  dialog.onclose = takeKeys;
  dialog.querySelector(".close").onclick = () => dialog.close();
}
byId("more").onclick = () => { text.scrollBy(0, 0.85 * text.clientHeight); takeKeys(); };
byId("skip").onclick = () => answer();
byId("undo").onclick = undo;
byId("save").onclick = byId("finish").onclick = save;
byId("again").onclick = () => act(() => goTo(nextOpen()));
byId("review").onclick = () => { byId("filter").value = ""; showList(place); };
byId("filter").oninput = () => showList();
byId("number").onfocus = ({ target }) => target.select();
byId("number").onchange = ({ target }) => act(() => goTo(task.rows[target.value - 1] ?? place));
byId("number").onkeyup = ({ key }) => { if (key === "Enter" || key === "Escape") showRow(); };
byId("choose").onclick = () => { showOptions(); options.showModal(); };
byId("name").oninput = ({ target }) => changeTurn({ name: target.value.trim() });
byId("name").onkeydown = (event) => { if (event.key === "Enter" && !event.isComposing) { event.preventDefault(); options.close(); } };
byId("share").onchange = ({ target }) => act(() => { changeTurn({ share: target.value }); goTo(nextOpen()); });
byId("turns").onchange = ({ target }) => act(() => { takeTurn(Number(target.value)); resume(); });
byId("restart").onclick = () => { options.close(); startOver(checkerName()); };
byId("second").onclick = () => { startOver(madeUpName()); byId("name").select(); };

search.hidden = !searching;
document.body.classList.toggle("searching", searching);
read();
checkerName(); // which also finds out at once whether the browser keeps anything
resume();
showRow();
sizeText();
