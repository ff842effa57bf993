// Where the person is in a long task: the bar that says so, jumps, and what is in view.
const MARGIN = 8;

let stops = [];
let jumped = null; // the last jump's target, and the scroll position after it

const viewTop = () => $("top").getBoundingClientRect().bottom;

function viewBottom() {
  const covers = getComputedStyle($("bar")).position === "sticky";
  return Math.min(innerHeight, covers ? $("bar").getBoundingClientRect().top : Infinity);
}

function inView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= viewTop() - 1 && bottom <= viewBottom() + 1;
}

const rowInView = (row) => [...row.querySelectorAll("label")].every(inView);

function scrollToStart(element) {
  scrollBy(0, element.getBoundingClientRect().top - viewTop() - MARGIN);
}

// Shows a row without passing the start of a text that the person has yet to reach.
function bringUp(row) {
  const section = row.closest("section");
  const startsBelow = section.getBoundingClientRect().top > viewTop() + 2 * MARGIN;
  if (startsBelow && !inView(section)) scrollToStart(section);
  else if (!rowInView(row)) row.scrollIntoView({ block: "center" });
}

function drawJumps() {
  jumped = null;
  const item = ITEM_PARTS.filter((part) => screen[part]).map((part) => [words(`jump.${part}`), $(part).parentElement]);
  const texts = cards().map((section, index) => [screen.screen === "label" ? textName(index) : letter(index), section]);
  const end = words(screen.screen === "likert" ? "jump.submit" : "jump.vote");
  stops = [...item, ...texts, [end, $("criteria").hidden ? $("bar") : $("criteria")]].map(([name, target]) => {
    const button = Object.assign(document.createElement("button"), { type: "button", onclick: () => jump(target) });
    button.append(name, document.createElement("b"));
    button.classList.toggle("to-bar", target === $("bar"));
    return { button, target };
  });
  $("jumps").replaceChildren(...stops.map(({ button }) => button));
  markScores();
  markPlace();
}

function jump(target) {
  scrollToStart(target);
  target.focus({ preventScroll: true });
  jumped = { target, scroll: scrollY };
  markPlace();
}

// The bar repeats each overall score, so that it stays in sight.
function markScores() {
  for (const { button, target } of stops) {
    const row = target.querySelector(".scores");
    if (row) button.lastChild.textContent = ` ${chosen(row) ?? "–"}`;
  }
}

function markPlace() {
  // A short part at the end cannot reach the top, so the scroll alone would not mark it.
  const target = jumped?.scroll === scrollY ? jumped.target : null;
  const shown = stops.filter(({ button }) => button.offsetParent);
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const line = atEnd ? innerHeight : viewTop() + 6 * MARGIN;
  const top = (stop) => stop.target.getBoundingClientRect().top;
  const here = shown.find((stop) => stop.target === target) ?? shown.findLast((stop) => top(stop) <= line) ?? shown[0];
  for (const stop of shown) {
    const isHere = stop === here || (!target && top(stop) === top(here)); // A and B may be side by side
    stop.button.setAttribute("aria-current", isHere);
  }
  if (here) $("jumps").scrollLeft = here.button.offsetLeft - ($("jumps").clientWidth - here.button.offsetWidth) / 2;
  markRow();
}

function switchRendering() {
  const here = stops.find(({ button }) => button.getAttribute("aria-current") === "true").target;
  const share = (viewTop() - here.getBoundingClientRect().top) / here.offsetHeight;
  const atTop = scrollY === 0;
  $("exact").setAttribute("aria-pressed", rendering() === "markdown");
  drawTexts();
  if (!atTop) scrollBy(0, here.getBoundingClientRect().top + share * here.offsetHeight - viewTop());
}

// In a dialog, so that the page keeps its place behind it.
function openReading(title, source) {
  $("reading-title").textContent = title;
  $("reading-text").innerHTML = source.innerHTML;
  for (const copy of $("reading-text").querySelectorAll("[id]")) copy.removeAttribute("id");
  $("reading").showModal();
  $("reading-text").scrollTop = 0;
}

function watchPlace() {
  addEventListener("scroll", markPlace, { passive: true });
  $("reading").addEventListener("close", () => $("reading").open || $("reading-text").replaceChildren());
  new ResizeObserver(() => {
    $("arena").style.setProperty("--below-top", `${$("top").offsetHeight + MARGIN}px`);
  }).observe($("top"));
}
