// A cookie now stands for the key, so an address that is copied from here does not give it away.
const own = new URL(location);
if (own.searchParams.has("key")) {
  own.searchParams.delete("key");
  history.replaceState(null, "", own);
}

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const isToday = moment.toDateString() === new Date().toDateString();
    time.textContent = isToday ? moment.toLocaleTimeString() : moment.toLocaleString();
  }
}
showLocalTimes();

for (const form of document.forms) {
  form.addEventListener("change", (event) => event.target.type !== "search" && form.requestSubmit());
  // A link reads better without the filters that are not set.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
}
// Going back restores a form as it was left, which is with the choice that led away from this page.
// A fresh page is left alone: someone may have begun to type.
addEventListener("pageshow", ({ persisted }) => {
  const arrival = performance.getEntriesByType("navigation")[0]?.type;
  const isRestored = persisted || arrival === "back_forward" || arrival === "reload";
  if (isRestored) setTimeout(() => [...document.forms].forEach((form) => form.reset()));
});

if (matchMedia("(max-width: 760px)").matches) {
  for (const filters of document.querySelectorAll(".wide-open")) {
    filters.open = false;
    const inUse = filters.querySelectorAll(".set, input:checked").length;
    if (inUse) filters.querySelector("summary").append(` (${inUse})`);
  }
}

const opened = document.querySelector(".list [aria-current]");
if (opened) opened.parentElement.scrollTop = opened.offsetTop - 160;

// A long text is in a box that scrolls, and its first match may lie below the box's edge.
for (const box of document.querySelectorAll(".text:has(mark)")) {
  const below = box.querySelector("mark").getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (below > box.clientHeight - 48) box.scrollTop = below - box.clientHeight / 2;
}

const STEPS = { ArrowRight: "next", j: "next", J: "next", ArrowLeft: "prev", k: "prev", K: "prev" };
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search) {
    event.preventDefault();
    search.select();
  }
  const key = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", ""); // on any keyboard layout
  if (key in STEPS) document.querySelector(`a[rel=${STEPS[key]}]`)?.click();
});
