// The page reads well without this script, which adds sorting, searching, enlarging and unpacking.
// It only ever reads and writes a cell's text, so nothing that a user typed can act as HTML.

const FEWEST_ROWS_TO_SEARCH = 11;
const naturalOrder = new Intl.Collator("en", { numeric: true });

// Read "1,234.5", "+0.3" or "40%" as a number. Anything else gives NaN.
function numberIn(text) {
  return text === "" ? NaN : Number(text.replace(/[,%]/g, "").replace("−", "-"));
}

// Numbers come before text, and blanks come last, whichever way the column is sorted.
function compareCells(first, second, direction) {
  const kindOf = (text) => (text === "" || text === "–" ? 2 : Number.isNaN(numberIn(text)) ? 1 : 0);
  if (kindOf(first) !== kindOf(second)) return kindOf(first) - kindOf(second);
  if (kindOf(first) === 0) return direction * (numberIn(first) - numberIn(second));
  return direction * naturalOrder.compare(first, second);
}

function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";

  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => ({ row, text: row.cells[heading.cellIndex].textContent }));
  rows.sort((first, second) => compareCells(first.text, second.text, direction));
  body.replaceChildren(...rows.map(({ row }) => row));
}

function addSearch(table) {
  const rows = [...table.tBodies[0].rows];
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Search this table" });
  box.ariaLabel = box.placeholder;
  const count = Object.assign(document.createElement("span"), { className: "quiet" });

  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
    const found = rows.filter((row) => !row.hidden).length;
    count.textContent = wanted ? `${found} of ${rows.length} rows match.` : "";
  });

  const bar = Object.assign(document.createElement("div"), { className: "search" });
  bar.append(box, count);
  table.parentElement.before(bar);
}

// A large table is stored compressed, and is unpacked here so that a spreadsheet can open it.
async function downloadUnpacked(link) {
  const packed = await fetch(link.href);
  const csv = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).blob();
  const download = link.download.replace(/\.gz$/, "");
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(csv), download }).click();
}

for (const table of document.querySelectorAll("table")) {
  if (table.tBodies[0].rows.length >= FEWEST_ROWS_TO_SEARCH) addSearch(table);
}

for (const heading of document.querySelectorAll("th")) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}

for (const link of document.querySelectorAll('a[download$=".gz"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    downloadUnpacked(link);
  });
}

for (const picture of document.querySelectorAll(".picture")) {
  picture.addEventListener("click", () => picture.classList.toggle("enlarged"));
  picture.addEventListener("keydown", (event) => event.key === "Escape" && picture.classList.remove("enlarged"));
}

// A browser prints only what is unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
