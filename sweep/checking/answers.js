// The answers: what the browser keeps, which answer stands for a row, and the CSV.
//
// Each thing that a person does is one step, stored under a name of its own and never removed. So
// two tabs cannot write over each other, and a step waits if today's page lacks its row. No text is
// stored, since Chromium lets every page from disk read the same small storage.
//
// A step has an `id` (when it was taken), a `turn` and its row's `key`. Unless it is a skip, it has
// the `names` of a class (none if an answer was taken back), those that stood `before`, and a `time`.
// It may have a `checker`, say which step it `undoes`, and be `saved`.
const task = JSON.parse(document.getElementById("task").textContent);
const allRows = [...task.earlier, ...task.rows];
const rowsByKey = new Map(allRows.map((row) => [row.key, row]));
const choicesByLabel = new Map(task.choices.map((choice) => [choice.label, choice]));
const choicesByName = new Map(task.choices.flatMap((each) => each.names.map((x) => [x, each])));

const kept = new Map(); // all that this page has read or written
const refused = new Set(); // the names that the browser would not store
let steps = []; // of this turn, the latest last
let latest = new Map(); // by row, the last step that is no skip

function read() {
  const prefix = `${task.storage}/`, stored = attempt(() => Object.entries(localStorage)) ?? [];
  const missing = new Set(kept.keys());
  for (const [path, json] of stored.filter(([path]) => path.startsWith(prefix))) {
    const name = path.slice(prefix.length), value = attempt(() => JSON.parse(json));
    if (value && !refused.has(name)) kept.set(name, value);
    missing.delete(name);
  }
  missing.forEach((name) => refused.add(name)); // the storage was cleared while the page was open
  collectSteps();
}

function collectSteps() {
  const { id } = turn();
  steps = entries("step").filter((step) => step.turn === id);
  latest = new Map(steps.filter((step) => step.names).map((step) => [step.key, step]));
}

// What was refused is tried again with each write.
function write(values) {
  for (const [name, value] of Object.entries(values)) {
    kept.set(name, value);
    refused.add(name);
  }
  collectSteps();
  attempt(() => refused.forEach((name) => {
    localStorage.setItem(`${task.storage}/${name}`, JSON.stringify(kept.get(name)));
    refused.delete(name);
  }));
}

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function entries(kind) {
  const found = [...kept].filter(([name]) => name.startsWith(`${kind}-`));
  return found.map(([, value]) => value).sort((a, b) => a.id - b.id);
}

// Starting over begins a new turn, which sees no answers but its own. A turn has its checker's
// `name`, their `share` of the rows, and the `place` that they have reached.
function turn() {
  const id = kept.get("current")?.id ?? 0;
  return { id, share: "1/1", ...kept.get(`turn-${id}`) };
}

function changeTurn(change) {
  write({ [`turn-${turn().id}`]: { ...turn(), ...change } });
}

function takeTurn(id) {
  changeTurn({ name: checkerName() });
  write({ current: { id } });
}

const madeUpName = () => `browser-${Math.random().toString(16).slice(2, 8)}`;

function checkerName() {
  if (!turn().name) changeTurn({ name: madeUpName() });
  return turn().name;
}

// After a change of label map, an answer may mean no class, or several.
function choiceOf(names) {
  const meant = new Set(names.map((name) => choicesByName.get(name)).filter(Boolean));
  return meant.size === 1 ? [...meant][0] : undefined;
}

function isHandedIn(step) {
  return step.time <= (rowsByKey.get(step.key).heard[step.checker] ?? -1);
}

// The browser's answer stands until noisesweep has it. Then noisesweep's does, which may be a later one.
function answerOf(row) {
  const step = latest.get(row.key), own = step && choiceOf(step.names);
  if (own && !isHandedIn(step)) return { ...step, choice: own, state: step.saved ? "saved" : "not saved" };
  const given = turn().id === 0 && choicesByLabel.get(row.answer);
  if (given) return { ...row, choice: given, state: "handed in" };
  return own && { ...step, choice: own, state: "handed in" };
}

// The rows of earlier pages come first, if there is anything to show for them.
function shownRows() {
  return [...task.earlier.filter((row) => latest.has(row.key) || answerOf(row)), ...task.rows];
}

function addStep(row, change) {
  const id = Math.max(Date.now(), (entries("step").at(-1)?.id ?? 0) + 1);
  // A correction must be later than what it corrects, even if that came from a clock that is ahead.
  const time = Math.max(id, ...[row.time, ...Object.values(row.heard), latest.get(row.key)?.time].map((x) => (x ?? 0) + 1));
  write({ [`step-${id}`]: { id, turn: turn().id, key: row.key, time, ...change } });
}

// A correction keeps its answer's checker, or it would count as a second opinion.
function setAnswer(row, names, undoes) {
  const old = answerOf(row), checker = old?.checker || latest.get(row.key)?.checker;
  addStep(row, { names, before: old?.choice.names ?? [], checker, undoes });
}

function stepToUndo() {
  const undone = new Set(steps.map((step) => step.undoes));
  return steps.findLast((step) => rowsByKey.has(step.key) && !step.undoes && !undone.has(step.id)
    && (step.names ? !isHandedIn(step) : !answerOf(rowsByKey.get(step.key))));
}

function undoStep(step) {
  const row = rowsByKey.get(step.key);
  if (step.names) setAnswer(row, step.before, step.id);
  else addStep(row, { undoes: step.id });
}

// Saving signs the answers. A name that is changed later must not make one person into two.
function saveCsv() {
  const signed = {};
  const lines = shownRows().map((row) => {
    const answer = answerOf(row);
    if (!answer) return `${row.csv},,,\r\n`;
    let checker = answer.checker ?? "";
    if (answer.state === "not saved") {
      checker ||= checkerName();
      signed[`step-${answer.id}`] = { ...latest.get(row.key), checker, saved: true };
    }
    const cell = checker.replace(/^[^\p{L}\p{N}]/u, "'$&").replaceAll('"', '""'); // never a formula
    return `${row.csv},${answer.choice.csv},"${cell}",${answer.time ? new Date(answer.time).toISOString() : ""}\r\n`;
  });
  const file = new Blob([`\ufeff${task.header}\r\n`, ...lines], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: task.saveAs }).click();
  write(signed);
}
