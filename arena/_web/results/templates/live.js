const LEAST_WAIT = 5000;
// A press this soon after the rows have moved was aimed at what was there before.
const AFTER_MOVING_MS = 700;
const [stale, done] = ["stale", "done"].map((id) => document.getElementById(id));
// `fetch` refuses an address with a password in it, which the page's own may have.
const here = location.origin + location.pathname + location.search;
let timer;
let latest = 0;
let justPressed = false;
let deafUntil = 0;

function tellIfStale(sentence) {
  stale.textContent = sentence;
  stale.hidden = !sentence;
}

// It stays until it is closed, or the next press replaces it.
function tellResult(sentence, hasFailed) {
  done.firstChild.textContent = sentence;
  done.classList.toggle("caution", hasFailed);
  done.hidden = false;
}

// The new page keeps the reader's sorting and focus, and the row that they pressed keeps its place on the screen.
function replace(html, pressed) {
  const sorted = [...document.querySelectorAll("th[aria-sort]")].map((heading) => [
    `#${heading.closest("section").id} thead tr > :nth-child(${heading.cellIndex + 1})`,
    heading.ariaSort,
  ]);
  const focused = pressed ?? document.activeElement.id;
  const topOf = () => document.getElementById(pressed)?.getBoundingClientRect().top;
  const before = topOf();
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("live");
  document.getElementById("live").replaceWith(fresh);
  makeAllSortable();
  showLocalTimes();
  for (const [selector, order] of sorted) {
    const heading = document.querySelector(selector);
    for (let press = 0; press < 2 && heading && heading.ariaSort !== order; press++) heading.click();
  }
  scrollBy(0, topOf() - before || 0);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

// Rows may change places, so nothing moves under selected text, or under a pointer that is on a button.
function whyPaused() {
  if (!getSelection().isCollapsed) return "Paused while text is selected, so these figures may be old.";
  const isAiming = matchMedia("(hover: hover)").matches && document.querySelector("[data-people]:hover") && !justPressed;
  return isAiming ? "Paused while the pointer is on a button, so these figures may be old." : "";
}

async function refresh(pressed) {
  clearTimeout(timer);
  const number = ++latest;
  const began = performance.now();
  if (pressed || !document.hidden) {
    try {
      const response = await fetch(here);
      const html = await response.text();
      if (number !== latest) return;
      if (!response.ok) throw new Error(response.statusText);
      const pause = pressed ? "" : whyPaused();
      if (!pause) replace(html, pressed);
      tellIfStale(pause);
    } catch {
      tellIfStale("The study cannot be reached, so these figures are old. Trying again.");
    }
  }
  // A large study takes longer to sum up, and so is asked less often.
  if (number === latest) timer = setTimeout(refresh, Math.max(LEAST_WAIT, 4 * (performance.now() - began)));
}

async function setExcluded(button) {
  const people = JSON.parse(button.dataset.people);
  const excluded = button.dataset.excluded === "true";
  const names = people.join(", ");
  const failed = `${names} could not be ${excluded ? "excluded" : "included"}`;
  try {
    const response = await fetch(here, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Arena-Results": "1" },
      body: JSON.stringify({ people, excluded }),
    });
    if (response.ok) tellResult(`${excluded ? "Excluded" : "Included"} ${names}.`, false);
    else tellResult(`${failed} (${response.status}). ${response.status < 500 && response.status !== 401 ? await response.text() : "Reload the page."}`, true);
  } catch {
    tellResult(`The study cannot be reached, so ${names} may not have been ${excluded ? "excluded" : "included"}.`, true);
  }
}

addEventListener("pointermove", () => (justPressed = false));
addEventListener("click", async ({ target, detail }) => {
  if (target.matches("#done button")) done.hidden = true;
  if (!target.matches("button[data-people]") || detail > 1 || performance.now() < deafUntil) return;
  deafUntil = Infinity;
  target.disabled = justPressed = true;
  await setExcluded(target);
  await refresh(target.id);
  target.disabled = false;
  deafUntil = performance.now() + AFTER_MOVING_MS;
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
timer = setTimeout(refresh, LEAST_WAIT);
