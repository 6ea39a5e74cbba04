// Files from the page. The tables are those that export.py writes; a browser test holds them equal.
function download(name, content) {
  const href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  element("a", { href, download: name.replace(/[\\/:*?"<>|\s]+/g, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function csvCell(cell) {
  if (typeof cell === "boolean") return cell ? "True" : "False";
  if (typeof cell !== "string") return cell === null || Number.isNaN(cell) ? "" : String(cell).replace("Infinity", "inf");
  // An apostrophe keeps a spreadsheet from running text as a formula.
  const text = /^\s*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function toCsv(table, rows) {
  const data = table.columns.flatMap(({ name, cells, low, high }) =>
    low ? [[name, cells], [`${name}: low`, low], [`${name}: high`, high]] : [[name, cells]]);
  const lines = [data.map(([name]) => name), ...rows.map(row => data.map(([, cells]) => cells[row]))];
  const text = lines.map(line => `${line.map(csvCell).join(",")}\n`).join("");
  return /[^\0-\x7f]/.test(text) ? `\ufeff${text}` : text;
}

const latexText = text =>
  Array.from(text, letter => page.latex[letter.codePointAt(0)] ?? letter).join("")
    .replace(/([-',])(?=\1)/g, "$1{}").replaceAll(" {(}", " (");

function toLatex(table, rows) {
  const line = cells => `${cells.join(" & ")} \\\\`;
  const cell = (row, own, at) => {
    const text = latexText(shown(own, row));
    return isBest(table, row, at) ? `\\textbf{${text}}` : text;
  };
  return [
    "% Needs \\usepackage{booktabs} and \\usepackage[T1]{fontenc}.",
    `\\begin{tabular}{${table.columns.map(own => (own.text ? "l" : "r")).join("")}}`,
    "\\toprule",
    line(table.columns.map(own => latexText(own.name))),
    "\\midrule",
    ...rows.map(row => line(table.columns.map((own, at) => cell(row, own, at)))),
    "\\bottomrule",
    "\\end{tabular}",
    "",
  ].join("\n");
}

// A file has no style sheet, so the copy takes the page's font with it.
function standalone(svg) {
  const copy = svg.cloneNode(true);
  const { fontFamily, strokeLinejoin } = getComputedStyle(svg);
  Object.assign(copy.style, { fontFamily, strokeLinejoin });
  return new XMLSerializer().serializeToString(copy);
}

const MOST_PIXELS = 16e6, MOST_SIDE = 16_000;

async function asPng(svg) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(standalone(svg))}` });
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(3, Math.sqrt(MOST_PIXELS / (width * height)), MOST_SIDE / Math.max(width, height));
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise(done => canvas.toBlob(done));
}

function figureTools(figure) {
  const svg = () => figure.querySelector("svg");
  return element("span", { className: "tools" },
    button("SVG", "Save this figure as SVG", () => download(`${figure.dataset.name}.svg`, standalone(svg()))),
    button("PNG", "Save this figure as PNG", async () => download(`${figure.dataset.name}.png`, await asPng(svg()))));
}

for (const figure of document.querySelectorAll("figure[id]")) figure.querySelector("figcaption").append(figureTools(figure));
