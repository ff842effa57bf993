// What the browser keeps over a reload: its key, and the unsent work on each task.
const $ = (id) => document.getElementById(id);
const show = (element, shown) => element.toggleAttribute("hidden", !shown);

// Where storage is blocked or full, things last only as long as the page.
const kept = new Map();

function recall(name) {
  try {
    return kept.get(name) ?? localStorage.getItem(name);
  } catch {
    return null;
  }
}

function remember(name, text) {
  kept.set(name, text);
  try {
    if (text === null) localStorage.removeItem(name);
    else localStorage.setItem(name, text);
  } catch {}
}

function browserKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  remember("arenaKey", recall("arenaKey") ?? fresh);
  return recall("arenaKey");
}

// A name for one thing that is kept about this link in this study.
function nameOf(thing) {
  const link = new Map([...new URLSearchParams(location.search)].map(([name, id]) => [name.toLowerCase(), id]));
  const ids = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "annotator"].map((name) => link.get(name.toLowerCase()));
  return `arena ${$("name").dataset.study} ${ids} ${thing}`;
}

// There are two drafts at most: the task on the screen, and one that waits behind an undo.
const drafts = () => JSON.parse(recall(nameOf("drafts")) ?? "[]");
const draftOf = (task) => drafts().find((draft) => draft.task === task);

function keepDraft(draft) {
  const others = drafts().filter(({ task }) => task !== draft.task);
  remember(nameOf("drafts"), JSON.stringify([draft, ...others.slice(0, 1)]));
}

function dropDraft(task) {
  remember(nameOf("drafts"), JSON.stringify(drafts().filter((draft) => draft.task !== task)));
}

// Counts the seconds for which a task is in view.
const stopwatch = {
  before: 0,
  since: null,
  read() {
    return this.before + (this.since === null ? 0 : (performance.now() - this.since) / 1000);
  },
  set(seconds) {
    this.before = seconds;
    this.since = document.hidden ? null : performance.now();
  },
};
