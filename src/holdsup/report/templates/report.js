"use strict";

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const words = new Intl.Collator(undefined, { numeric: true }).compare;
  const text = row => row.cells[header.cellIndex].textContent;
  const number = row => Number(text(row).split(" ")[0].replaceAll(",", "").replace("−", "-") || NaN);
  // What is not a number comes last, whichever way the numbers run.
  const rows = [...body.rows].sort((a, b) =>
    isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b) || words(text(a), text(b))));
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...rows);
}

for (const header of document.querySelectorAll("details th")) {
  header.tabIndex = 0;
  header.addEventListener("click", () => sortBy(header));
  header.addEventListener("keydown", event => event.key === "Enter" && sortBy(header));
}

const tip = document.getElementById("tip");
for (const data of document.querySelectorAll("figure script")) {
  const { rows, columns, values, quantity } = JSON.parse(data.textContent);
  const figure = data.parentElement;
  const show = event => {
    const box = figure.querySelector(".cells").getBoundingClientRect();
    const row = Math.floor(((event.clientY - box.top) / box.height) * rows.length);
    const column = Math.floor(((event.clientX - box.left) / box.width) * columns.length);
    tip.hidden = !(row in rows && column in columns);
    if (tip.hidden) return;
    tip.textContent = `${rows[row]}\n${columns[column]}\n${quantity}: ${values[row][column] ?? "none"}`;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
  };
  figure.addEventListener("pointermove", show);
  figure.addEventListener("pointerdown", show);
  figure.addEventListener("mouseleave", () => (tip.hidden = true));
}
addEventListener("scroll", () => (tip.hidden = true), true);
