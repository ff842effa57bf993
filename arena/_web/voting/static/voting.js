// Posts what the person does, and draws the screen that the server sends back.
// A second press this soon was not meant for a task that the person has read.
const AFTER_PRESS_MS = 500;
const AFTER_SHOWING_MS = 200;
const SLOW_MS = 3000;
const PATIENCE_MS = 20000;
const NEEDED = ["title", "jumps", "rules", "instructions", "consent", "start", "item", "texts", "code", "vote-a", "submit", "again", "foot"];

let busy = false;
let wasTooLong = false;
let pressedAt = -Infinity;
let deafUntil = 0;
let afterFeedback = null; // the screen that waits while a practice task's answer is shown

const say = (sentence) => ($("message").textContent = sentence ?? "");

// With nothing else to say, it shows what the server last stored.
function showStatus(sentence) {
  let usual = "";
  if (screen.undone) usual = words("status.undone", { answer: inWords(screen.undone.answer) });
  else if (screen.saved?.skipped) usual = words("status.last_skipped");
  else if (screen.saved) usual = words("status.saved", { answer: inWords(screen.saved.answer) });
  $("status").textContent = sentence || usual;
}

async function post(action) {
  const unreached = { error: words(action.task ? "error.unreached_unsaved" : "error.unreached") };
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
  showStatus(words(action.task ? "status.saving" : "status.loading"));
  const slow = setTimeout(showStatus, SLOW_MS, words("status.slow"));
  const reply = await post(action);
  clearTimeout(slow);
  setBusy(false);
  if (reply.error) return showError(reply.error);
  const stillNothing = action.verb === "show" && [screen, reply].every((one) => one.screen === "exhausted");
  if (closes) dropDraft(action.task);
  if (action.task) deafUntil = Math.max(pressedAt + AFTER_PRESS_MS, performance.now() + AFTER_SHOWING_MS);
  const practice = reply.feedback ? { task: screen, answer: action.answer, feedback: reply.feedback } : unreadFeedback(reply);
  if (practice) return showFeedback(practice, reply);
  draw(withErasure(reply));
  if (stillNothing) $("ending-text").append(" ", words("status.last_checked", { time: new Date().toLocaleTimeString(LANGUAGE) }));
}

function showError(sentence) {
  if (!screen.screen) draw({});
  deafUntil = 0; // the same task is still there
  showStatus(screen.task && words("status.not_confirmed"));
  say(sentence);
}

// The explanation of a practice task is kept until the person goes on, so that a reload does not lose it.
function unreadFeedback(reply) {
  return reply.pseudonym && !screen.screen ? JSON.parse(recall(nameOf("feedback"))) : null;
}

function showFeedback(practice, reply) {
  const { task, answer, feedback } = practice;
  remember(nameOf("feedback"), JSON.stringify(practice));
  if (screen !== task) draw(task);
  afterFeedback = reply;
  $("arena").toggleAttribute("data-feedback", true);
  const choiceInputs = rows().flatMap((row) => [...row.querySelectorAll("input")]);
  for (const control of [commentBox(), ...choiceInputs]) control.disabled = true;
  const expected =
    screen.screen === "label"
      ? words("practice.expected", { answer: inWords(feedback.expected) })
      : words("practice.better", { name: textName("ab".indexOf(feedback.expected)) });
  $("feedback-title").textContent = words(feedback.right ? "practice.right" : "practice.wrong", { answer: expected });
  fill($("feedback-text"), feedback.why, feedback.html);
  $("feedback-answer").textContent = words("practice.yours", { answer: inWords(answer) });
  showStatus(words("status.answered"));
  show($("feedback"), true);
  $("feedback").scrollIntoView({ block: "end" });
  $("feedback-title").focus({ preventScroll: true });
  markPlace();
}

function draw(next) {
  screen = next;
  afterFeedback = answeredAt = null;
  typed.text = "";
  if (screen.pseudonym) remember(nameOf("began"), "yes");
  commentBox().disabled = false;
  $("arena").dataset.screen = screen.screen ?? "error";
  $("arena").removeAttribute("data-feedback");
  show($("feedback"), false);
  show($("undo"), screen.undo);
  show($("skip"), screen.task);
  show($("help"), screen.task);
  show($("again"), !screen.task && !["welcome", "finished"].includes(screen.screen));
  $("again").textContent = words({ exhausted: "page.check_again", declined: "page.go_back", erased: "page.go_back" }[screen.screen] ?? "page.try_again");
  show($("who"), screen.pseudonym);
  $("pseudonym").textContent = screen.pseudonym ?? "";
  drawTask();
  drawEnding();
  offer(null);
  say(screen.notice);
  scrollTo(0, 0);
  drawJumps();
  $(screen.outcome ? "ending-title" : "title").focus({ preventScroll: true });
}

// The server keeps nothing of an erased person, so only their browser can tell them from a newcomer.
function withErasure(reply) {
  const isErased = reply.screen === "erased" || (reply.screen === "welcome" && recall(nameOf("began")));
  if (!isErased) return reply;
  for (const thing of ["drafts", "feedback"]) remember(nameOf(thing), null);
  return { screen: "erased", outcome: "erased", notice: reply.screen === "erased" ? reply.notice : null };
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
  if (over > 0) say(words("notice.long_comment", { count: over }));
  else if (wasTooLong) say("");
  wasTooLong = over > 0;
  return over > 0;
}

function answer(event, winner) {
  const missing = firstEmptyRow();
  if (missing) {
    if (winner) offer($(`vote-${winner}`));
    say(words(winner ? "notice.answer_first" : "notice.no_score", missing.dataset));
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
  $("skips-left").textContent = left > 0 ? words("skipping.left", { count: left }) : words("skipping.none_left");
  show($("skips-left"), left !== null);
  $("skipping").showModal();
}

function activate(event, button) {
  if (button.id === "help") return openReading(words("page.instructions"), $("guide"));
  if (button.id === "show-scale") return openReading(words("page.how_to_score"), $("scale"));
  if (button.id === "exact") return switchRendering();
  if (button.id === "skip") return busy || openSkipping();
  if (tooSoon(event)) return;
  if (screen.screen === "erased") remember(nameOf("began"), null); // they may begin again as a newcomer
  if (button.dataset.reason) send(event, { verb: "skip", answer: button.dataset.reason });
  else if (button.id.startsWith("vote-")) answer(event, button.id.slice("vote-".length));
  else if (button.id === "submit") answer(event);
  else if (button.id === "undo") press(event, { verb: "undo", task: screen.undo });
  else if (button.id === "again") press(event, { verb: screen.screen === "exhausted" ? "show" : "resume" });
  else if (button.id === "start" || button.id === "decline") press(event, { verb: button.id });
  else if (button.id === "continue") {
    deafUntil = event.timeStamp + AFTER_PRESS_MS;
    remember(nameOf("feedback"), null);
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
  const answer = row.querySelector("input:checked + span").textContent;
  if (!offered) showStatus(words("status.chose", { answer, name: row.dataset.name }));
  markRow();
  markScores();
  keepWork();
}

// Gradio loads each kind of component by itself, in no set order.
function begin() {
  if (!NEEDED.every($) || !commentBox()) return setTimeout(begin, 20);
  Object.assign(document.documentElement, { lang: LANGUAGE, dir: DIRECTION });
  $("arena").dir = DIRECTION;
  $("skip-limit")?.append(words("rules.skips", { count: Number($("skip-limit").dataset.count) }));
  commentBox().dir = "auto";
  $("work").tabIndex = $("bar").tabIndex = -1;
  $("arena").addEventListener("click", onClick);
  $("work").addEventListener("change", ({ target }) => target.closest(".choices") && onChoice(target.closest(".choices")));
  commentBox().addEventListener("input", () => {
    commentTooLong();
    keepWork();
  });
  $("work").addEventListener("focusin", markRow);
  document.addEventListener("keydown", onKey);
  document.addEventListener("visibilitychange", () => {
    stopwatch.set(stopwatch.read());
    if (!afterFeedback) keepWork();
  });
  watchPlace();
  act({ verb: "resume" });
}
begin();
