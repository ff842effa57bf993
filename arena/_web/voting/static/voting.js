// Posts what the person does, and draws the screen that the server sends back.
// A second press this soon was not meant for a task that the person has read.
const AFTER_PRESS_MS = 500;
const AFTER_SHOWING_MS = 200;
const SLOW_MS = 3000;
const PATIENCE_MS = 20000;
const NEEDED = ["title", "jumps", "rules", "start", "item", "texts", "code", "vote-a", "submit", "again", "foot"];
const ERASED = "The study no longer has a record of you: your data has been erased.";

let busy = false;
let pressedAt = -Infinity;
let deafUntil = 0;
let afterFeedback = null; // the screen that waits while a practice task's answer is shown

const say = (sentence) => ($("message").textContent = sentence ?? "");

// With nothing else to say, it shows what the server last stored.
function showStatus(sentence) {
  let usual = "";
  if (screen.undone) usual = `Undone: ${inWords(screen.undone.answer)}.`;
  else if (screen.saved) usual = screen.saved.skipped ? "Last task: skipped." : `Saved: ${inWords(screen.saved.answer)}.`;
  $("status").textContent = sentence || usual;
}

async function post(action) {
  const doubt = action.task ? ", so that may not be saved" : "";
  const unreached = { error: `The study could not be reached${doubt}. Please try again.` };
  const request = () =>
    fetch(`act${location.search}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...action, browser: browserKey() }),
      signal: AbortSignal.timeout?.(PATIENCE_MS),
    });
  try {
    // Safe to repeat: the server counts each task once.
    const response = await request().catch((error) => (error instanceof TypeError ? request() : null));
    const reply = await response.json();
    return reply.screen || typeof reply.error === "string" ? reply : unreached; // a proxy may answer too
  } catch {
    return unreached;
  }
}

function setBusy(isBusy) {
  busy = isBusy;
  $("arena").dataset.busy = isBusy;
  $("work").inert = isBusy; // what is being saved must not change on the screen
}

async function act(action) {
  const closes = action.verb === "answer" || action.verb === "skip";
  keepWork();
  offer(null);
  say("");
  setBusy(true);
  showStatus(action.task ? "Saving…" : "Loading…");
  const slow = setTimeout(showStatus, SLOW_MS, "The study is slow to answer. Still trying…");
  const reply = await post(action);
  clearTimeout(slow);
  setBusy(false);
  if (reply.error) return showError(reply.error);
  const stillNothing = action.verb === "show" && [screen, reply].every((one) => one.screen === "exhausted");
  if (closes) dropDraft(action.task);
  if (action.task) deafUntil = Math.max(pressedAt + AFTER_PRESS_MS, performance.now() + AFTER_SHOWING_MS);
  if (reply.feedback) return showFeedback(reply, action.answer);
  draw(reply);
  if (stillNothing) $("ending-text").append(` Last checked at ${new Date().toLocaleTimeString("en")}.`);
}

function showError(sentence) {
  if (!screen.screen) draw({});
  deafUntil = 0; // the same task is still there
  showStatus(screen.task && "Not confirmed.");
  say(sentence);
}

function showFeedback(reply, answer) {
  const { right, better, why } = reply.feedback;
  afterFeedback = reply;
  $("arena").toggleAttribute("data-feedback", true);
  const choiceInputs = rows().flatMap((row) => [...row.querySelectorAll("input")]);
  for (const control of [commentBox(), ...choiceInputs]) control.disabled = true;
  $("feedback-title").textContent = `${right ? "Right" : "Not quite"}: ${$("name").dataset.noun} ${better} is better.`;
  $("feedback-text").textContent = why;
  $("feedback-answer").textContent = `You answered: ${inWords(answer)}. Practice does not count.`;
  showStatus("Answered.");
  show($("feedback"), true);
  $("feedback").scrollIntoView({ block: "end" });
  $("feedback-title").focus({ preventScroll: true });
  markPlace();
}

function draw(next) {
  screen = next;
  afterFeedback = scoredAt = null;
  word.text = "";
  commentBox().disabled = false;
  $("arena").dataset.screen = screen.screen ?? "error";
  $("arena").removeAttribute("data-feedback");
  show($("feedback"), false);
  show($("undo"), screen.undo);
  show($("skip"), screen.task);
  show($("help"), screen.task);
  show($("again"), !screen.task && !["welcome", "finished"].includes(screen.screen));
  $("again").textContent = { exhausted: "Check again", declined: "Go back" }[screen.screen] ?? "Try again";
  show($("who"), screen.pseudonym);
  $("pseudonym").textContent = screen.pseudonym ?? "";
  drawTask();
  drawEnding();
  offer(null);
  const erased = noteErasure();
  say(screen.notice?.includes("erased") || !erased ? screen.notice : ERASED);
  scrollTo(0, 0);
  drawJumps();
  $(screen.outcome ? "ending-title" : "title").focus({ preventScroll: true });
}

// The server keeps nothing of an erased person, so only their browser can tell them from a newcomer.
function noteErasure() {
  if (screen.pseudonym) remember(nameOf("began"), "yes");
  if (screen.screen !== "welcome" || !recall(nameOf("began"))) return false;
  for (const thing of ["began", "drafts"]) remember(nameOf(thing), null);
  return true;
}

function tooSoon(event) {
  const doubleClick = event.detail > 1 && event.timeStamp < pressedAt + AFTER_PRESS_MS;
  return busy || doubleClick || event.timeStamp < deafUntil;
}

function press(event, action) {
  pressedAt = event.timeStamp;
  act(action);
}

function send(event, action) {
  const comment = commentBox().value.toWellFormed?.() ?? commentBox().value;
  if (commentTooLong()) return commentBox().focus();
  press(event, { ...action, task: screen.task, comment, seconds: stopwatch.read(), render: rendering() });
}

function commentTooLong() {
  const over = [...commentBox().value].length - $("name").dataset.longest;
  if (over > 0) say(`Your comment is too long to save. Please shorten it by ${over} character${over > 1 ? "s" : ""}.`);
  else if ($("message").textContent.startsWith("Your comment is too long")) say("");
  return over > 0;
}

function answer(event, winner) {
  const missing = firstEmptyRow();
  if (missing) {
    if (winner) offer($(`vote-${winner}`));
    say(winner ? `Not saved yet. First answer: ${missing.dataset.name}` : `${missing.dataset.name} has no score yet.`);
    return goToRow(missing);
  }
  const criteria = choices();
  const overall = winner ?? criteria.get("");
  criteria.delete("");
  send(event, { verb: "answer", answer: overall, criteria: Object.fromEntries(criteria), wording: screen.wording });
}

function openSkipping() {
  const left = screen.skips_left;
  offer(null);
  $("skips-left").textContent =
    left > 0 ? `You have ${left} skip${left > 1 ? "s" : ""} left.` : "You have no skips left. A skip now ends your session.";
  show($("skips-left"), left !== null);
  $("skipping").showModal();
}

function activate(event, button) {
  if (button.id === "help") return openReading("Instructions", $("guide"));
  if (button.id === "show-scale") return openReading("How to score", $("scale"));
  if (button.id === "exact") return switchRendering();
  if (button.id === "skip") return busy || openSkipping();
  if (tooSoon(event)) return;
  if (button.dataset.reason) send(event, { verb: "skip", answer: button.dataset.reason });
  else if (button.id.startsWith("vote-")) answer(event, button.id.slice("vote-".length));
  else if (button.id === "submit") answer(event);
  else if (button.id === "undo") press(event, { verb: "undo", task: screen.undo });
  else if (button.id === "again") press(event, { verb: screen.screen === "exhausted" ? "show" : "resume" });
  else if (button.id === "start" || button.id === "decline") press(event, { verb: button.id });
  else if (button.id === "continue") {
    deafUntil = event.timeStamp + AFTER_PRESS_MS;
    draw(afterFeedback);
  }
}

function onClick(event) {
  const row = event.target.closest(".choices");
  const button = event.target.closest("button");
  // The second click of a double click may land on the next task.
  if (row && event.timeStamp < deafUntil && event.detail > 1) return event.preventDefault();
  if (row && event.detail) onPointerChoice(row);
  if (!button) return;
  button.closest("dialog")?.close();
  // A button that kept the focus would take the next Space or Enter.
  if (event.detail && screen.task) $("work").focus({ preventScroll: true });
  if (!button.closest("#jumps")) activate(event, button);
}

function onChoice(row) {
  say("");
  if (!offered) showStatus(`Chose ${row.querySelector("input:checked + span").textContent} for ${row.dataset.name}`);
  markScores();
  keepWork();
}

// Gradio loads each kind of component by itself, in no set order.
function begin() {
  if (!NEEDED.every($) || !commentBox()) return setTimeout(begin, 20);
  document.documentElement.lang = "en";
  commentBox().dir = "auto";
  $("work").tabIndex = $("bar").tabIndex = -1;
  $("arena").addEventListener("click", onClick);
  $("work").addEventListener("change", ({ target }) => target.closest(".choices") && onChoice(target.closest(".choices")));
  commentBox().addEventListener("input", () => {
    commentTooLong();
    keepWork();
  });
  document.addEventListener("keydown", onKey);
  document.addEventListener("visibilitychange", () => {
    stopwatch.set(stopwatch.read());
    if (!afterFeedback) keepWork();
  });
  watchPlace();
  act({ verb: "resume" });
}
begin();
