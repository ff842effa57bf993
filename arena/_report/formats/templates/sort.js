// A press on a heading sorts its table. Cells with no value stay at the end.
function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

  function valueOf(cell, isNumber) {
    const text = (cell.dataset.value ?? cell.textContent).trim();
    if (!isNumber) return text && text !== "–" ? text : null;
    // "12 of 20 (60%)" sorts by its rate, since the totals differ from row to row.
    const share = text.replaceAll(",", "").match(/^(\d+) of (\d+)/);
    if (share) return share[1] / Math.max(share[2], 1);
    const number = text.replaceAll(",", "").match(/[-+]?\d+(\.\d+)?(e[-+]?\d+)?/);
    return number && Number(number[0]);
  }

  function sortBy(heading) {
    const isNumber = heading.matches(".number, .rank");
    const largestFirst = heading.ariaSort ? heading.ariaSort === "ascending" : heading.matches(".number");
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = largestFirst ? "descending" : "ascending";
    const rows = [...table.tBodies[0].rows].map((row) => [valueOf(row.cells[heading.cellIndex], isNumber), row]);
    rows.sort(([x], [y]) => {
      if (x === null || y === null) return (x === null) - (y === null);
      return (isNumber ? x - y : collator.compare(x, y)) * (largestFirst ? -1 : 1);
    });
    table.tBodies[0].append(...rows.map(([, row]) => row));
  }

  for (const heading of headings.filter((each) => each.textContent.trim())) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading));
  }
}

function makeAllSortable() {
  for (const table of document.querySelectorAll("table.board, .scroll > table:not(.fixed)")) {
    if (table.tBodies[0].rows.length > 1) makeSortable(table);
  }
}

makeAllSortable();
