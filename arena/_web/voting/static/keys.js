// The keyboard has two rules:
// 1. A choice key answers the marked question, which is always an empty one. Only Enter saves.
// 2. U offers to undo, S skips, and any other letter starts a comment.
const CHOICE_KEYS = {
  pairwise: { a: "a", b: "b", t: "tie", x: "both_bad" },
  label: { y: "yes", n: "no" },
  likert: { 1: "1", 2: "2", 3: "3", 4: "4", 5: "5", 6: "6", 7: "7" },
};
const WORD_GAP_MS = 2000;
const ARROW_STEP = 60;
const SAME_PLACE = 120; // a message that comes or goes can move the page this far

let offered = null; // the button that Enter will press
let typed = { text: "", at: -Infinity }; // the keys just pressed that chose nothing: they may begin a comment
let answeredAt = null; // the row that was answered last, and the scroll position after it

function offer(button) {
  offered?.classList.remove("offered");
  offered = button;
  button?.classList.add("offered");
  showStatus(button && words("status.confirm", { button: button.textContent.trim() }));
}

// A Latin letter is itself, wherever the layout puts it. Other letters and the digits go by the key's place.
function keyName({ key, code, shiftKey }) {
  if (/^[a-z0-9]$/i.test(key)) return key.toLowerCase();
  if (/^Digit/.test(code) && (!shiftKey || /^\p{Nd}$/u.test(key))) return code.at(-1);
  if (/^Key/.test(code) && !/^[ -~]$/.test(key)) return code.at(-1).toLowerCase();
  return key;
}

function onKey(event) {
  if (event.target === commentBox()) return event.key === "Escape" && $("work").focus({ preventScroll: true });
  if (event.ctrlKey || event.metaKey || event.altKey || $("reading").open) return;
  const row = event.target.closest?.(".choices");
  if (row && guardRow(event, row)) return;
  if (event.repeat) return event.key === "Enter" && event.preventDefault(); // a held key presses once
  if (busy || afterFeedback) return;
  const isCharacter = /^\P{L}$|^[\p{L}\p{M}]$|^\P{ASCII}+$/u.test(event.key);
  const before = event.timeStamp - typed.at < WORD_GAP_MS ? typed.text : "";
  if (event.key !== "Shift") typed = { text: isCharacter ? (before + event.key).trimStart() : "", at: event.timeStamp };
  const isLetter = isCharacter && /\p{L}/u.test(event.key);
  // The last screen has no comment box, and a "thank you" there must not offer an undo.
  if (!screen.task && before && isCharacter) return offer(null);
  if (shortcut(event, keyName(event)) || (isLetter && startComment())) event.preventDefault();
}

// A browser lets arrows and Space change the focused choice, even when it has scrolled out of sight.
function guardRow(event, row) {
  const step = { ArrowDown: ARROW_STEP, ArrowUp: -ARROW_STEP }[event.key];
  if (step) scrollBy(0, step);
  else if (event.key === " ") scrollBy(0, 0.9 * (viewBottom() - viewTop()) * (event.shiftKey ? -1 : 1));
  else if (rowInView(row) || !["ArrowLeft", "ArrowRight"].includes(event.key)) return false;
  event.preventDefault();
  return true;
}

function startComment() {
  offer(null);
  if (!screen.task) return false;
  $("skipping").close();
  setComment([commentBox().value, typed.text].filter(Boolean).join(" "));
  typed.text = "";
  commentBox().focus();
  return true;
}

// Whether the key was a shortcut.
function shortcut(event, key) {
  const choice = CHOICE_KEYS[screen.screen]?.[key];
  const onControl = event.target.closest?.("button, a");
  if ($("skipping").open) return false;
  if (key === "Escape" || key === "Tab") {
    offer(null);
    return false;
  }
  if (key === "u" && (screen.undo || screen.task)) offer(screen.undo ? $("undo") : null);
  else if (key === "s" && screen.task) openSkipping();
  else if (key === "Enter" && offered) activate(event, offered);
  else if (key === "Enter" && screen.screen === "likert" && !onControl) activate(event, $("submit"));
  else if (choice) choose(choice);
  else return false;
  return true;
}

// The empty row that has the focus, or else the first that is in sight, or else the next.
function markedRow() {
  const empty = rows().filter((row) => !chosen(row));
  const inSight = empty.filter(rowInView);
  const later = rows().slice(rows().indexOf(answeredAt?.row) + 1);
  const focused = inSight.find((row) => row.contains(document.activeElement));
  return focused ?? inSight[0] ?? empty.find((row) => later.includes(row)) ?? empty[0];
}

function markRow() {
  const marked = afterFeedback ? null : markedRow();
  for (const row of rows()) row.classList.toggle("marked", row === marked);
  $("bar").classList.toggle("marked", !marked && screen.screen === "pairwise" && rows().length > 0);
}

function choose(value) {
  const row = markedRow();
  if (!row) return screen.screen === "likert" ? say(words("notice.all_scored")) : offer($(`vote-${value}`));
  // In a run of scores the next text may be far below, but its overall score shows in the bar.
  const inBar = Math.abs(answeredAt?.scroll - scrollY) < SAME_PLACE && row.dataset.criterion === "" && shownInBar(row);
  const isSeen = rowInView(row) || inBar;
  if (offered?.id === "undo") offer(null);
  if (isSeen) {
    typed.text = "";
    answeredAt = { row };
    row.querySelector(`input[value="${value}"]`).checked = true;
    onChoice(row);
  } else {
    say(words("notice.out_of_sight"));
  }
  const next = markedRow();
  if (next && isSeen) bringUp(next);
  else if (next) next.scrollIntoView({ block: "center" });
  // Not on a choice, or the next arrow would change it.
  (next ?? row).closest("section").focus({ preventScroll: true });
  if (isSeen) answeredAt.scroll = scrollY;
  markRow();
}

function shownInBar(row) {
  const { left, right } = stops.find(({ target }) => target.contains(row)).button.getBoundingClientRect();
  const bar = $("jumps").getBoundingClientRect();
  return left >= bar.left - 1 && right <= bar.right + 1;
}

function goToRow(row) {
  if (!rowInView(row)) row.scrollIntoView({ block: "center" });
  row.querySelector("input").focus({ preventScroll: true });
}

// After a click or tap on a choice, keys must not act on it.
function onPointerChoice(row) {
  row.closest("section").focus({ preventScroll: true });
  answeredAt = { row, scroll: scrollY };
  typed.text = "";
}
