// Draws a task, and reads the person's answer. The answer is always read from the controls that they see.
const ITEM_PARTS = ["context", "question", "answer", "reference"];

let screen = {};

const commentBox = () => document.querySelector("#comment textarea");
const cards = () => [...$("texts").children];
const rows = () => [...$("work").querySelectorAll(":is(#texts, #criteria) .choices")];
const chosen = (row) => row.querySelector("input:checked")?.value;
const firstEmptyRow = () => rows().find((row) => !chosen(row));
const blank = (selector) => $("blanks").querySelector(selector).cloneNode(true);
const letter = (index) => String.fromCharCode(65 + (index % 26)) + (index < 26 ? "" : Math.floor(index / 26) + 1);
const rendering = () => (screen.html && $("exact").getAttribute("aria-pressed") === "false" ? "markdown" : "plain");

function drawTask() {
  $("position").textContent = screen.task ? words(screen.practice ? "page.practice_position" : "page.position", screen) : "";
  Object.assign($("progress"), { max: screen.total ?? 1, value: (screen.position ?? 1) - 1 });
  $("texts").replaceChildren(...(screen.texts ?? []).map(card));
  const asked = screen.screen === "pairwise" ? screen.criteria : [];
  $("criteria").replaceChildren(...asked.map((criterion) => choiceRow(".sides", criterion)));
  show($("criteria"), asked.length);
  $("arena").toggleAttribute("data-criteria", Boolean(screen.criteria?.length));
  rows().forEach((row, index) => row.querySelectorAll("input").forEach((input) => (input.name = `row-${index}`)));
  show($("exact"), screen.html);
  $("exact").setAttribute("aria-pressed", false); // every task opens as the researcher chose
  drawTexts();
  restoreWork();
}

function textName(index) {
  if (screen.screen !== "label") return words("texts.lettered", { letter: letter(index) });
  return $("name").dataset.one;
}

function card(_text, index) {
  const section = blank(".card");
  const name = textName(index);
  section.querySelector("h2").textContent = name;
  if (screen.screen === "likert") {
    const overall = { name: "", question: screen.criteria.length ? words("page.overall") : "" };
    section.append(...[overall, ...screen.criteria].map((criterion) => choiceRow(".scores", criterion, name)));
  }
  return section;
}

function choiceRow(kind, criterion, name) {
  const row = blank(kind);
  row.dataset.criterion = criterion.name;
  row.dataset.name = [name, criterion.question].filter(Boolean).join(": ");
  // A row of scores may be on the screen while its heading is not, so it says whose it is.
  const asks = row.querySelector(".asks");
  const question = Object.assign(document.createElement("bdi"), { textContent: criterion.question });
  question.dir = criterion.direction ?? DIRECTION;
  if (name) asks.append(words("page.score_for", { name }), criterion.question && ": ");
  else asks.dir = question.dir;
  asks.append(question);
  row.setAttribute("aria-label", asks.textContent);
  return row;
}

function drawTexts() {
  const html = rendering() === "markdown" ? screen.html : screen.exact;
  for (const part of ITEM_PARTS) {
    fill($(part), screen[part] ?? "", html?.[part]);
    show($(part).parentElement, screen[part]);
  }
  cards().forEach((section, index) => fill(section.querySelector(".text"), screen.texts[index], html?.texts[index]));
}

function fill(element, text, html) {
  if (html) {
    element.innerHTML = html; // the server has sanitised it
  } else {
    const exact = Object.assign(document.createElement("div"), { className: "user-text exact", dir: "ltr" });
    exact.textContent = text;
    element.replaceChildren(exact);
  }
}

// For each question, its choices in the order of the texts. The overall question's name is "".
function choices() {
  const found = new Map();
  for (const row of rows()) {
    found.set(row.dataset.criterion, [...(found.get(row.dataset.criterion) ?? []), chosen(row) ?? ""]);
  }
  return new Map([...found].map(([name, values]) => [name, values.join()]));
}

function keepWork() {
  if (!screen.task) return;
  const work = { wording: screen.wording, choices: [...choices()], comment: commentBox().value };
  keepDraft({ task: screen.task, seconds: stopwatch.read(), ...work });
}

function restoreWork() {
  const draft = draftOf(screen.task);
  const undone = screen.undone ? [["", screen.undone.answer], ...Object.entries(screen.undone.criteria)] : [];
  for (const [name, answer] of draft?.choices ?? undone) {
    if (name && draft && draft.wording !== screen.wording) continue;
    const values = answer.split(",");
    const itsRows = rows().filter((row) => row.dataset.criterion === name);
    itsRows.forEach((row, index) => {
      for (const input of row.querySelectorAll("input")) input.checked = input.value === values[index];
    });
  }
  stopwatch.set(draft?.seconds ?? 0);
  setComment(draft?.comment ?? screen.comment ?? "");
}

function setComment(text) {
  commentBox().value = text;
  commentBox().dispatchEvent(new Event("input", { bubbles: true })); // tells Gradio
}

// Such as "A is better", "A 7, B 2" or, for a reason to skip, "skipped".
function inWords(answer) {
  if (/^\d/.test(answer)) return answer.split(",").map((score, index) => `${letter(index)} ${score}`).join(", ");
  return $(`vote-${answer}`)?.textContent.trim() ?? words("status.skipped");
}
