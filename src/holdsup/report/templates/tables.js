// A table's data are its `columns`, the cells that are `best`, and how many of its `total` rows are `held`.
// A column has a `name` and `cells`; it may be `text`, and have its own `texts` and `low` and `high` ends.
const FILTER_FROM = 13, CELLS_AT_ONCE = 3000;
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const isBest = (table, row, at) => table.best?.has(row * table.columns.length + at);

function shown({ cells, texts }, row) {
  const cell = cells[row];
  if (texts) return texts[row];
  if (cells instanceof Float64Array) return number(cell);
  return cell === null ? "–" : typeof cell === "boolean" ? (cell ? "yes" : "no") : String(cell);
}

// Numbers, then words, then what is empty, whichever way they run.
function byCells(cells, sign) {
  const kind = cell => (cell === null || cell === "" || Number.isNaN(cell) ? 2 : typeof cell === "string" ? 1 : 0);
  return (first, second) => {
    const a = cells[first], b = cells[second];
    return kind(a) - kind(b) || (kind(a) === 2 ? 0 : sign * (kind(a) ? inOrder(a, b) : a - b));
  };
}

class Table {
  // `onRows` is given the data and the rows that pass the filter, in order.
  constructor(box, onRows = () => {}) {
    Object.assign(this, { box, onRows, grid: box.querySelector("table"), status: box.querySelector(".status") });
    this.filter = element("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter the rows" });
    this.filter.oninput = () => this.draw();
    const save = (label, suffix, write) => button(label, `Save all rows as ${label}`, () => {
      const data = this.data(), part = data.held < data.total ? `-first-${data.held}-rows` : "";
      download(`${box.dataset.name}${part}.${suffix}`, write(data, this.sorted()));
    });
    const tools = element("div", { className: "tools" }, this.filter, save("CSV", "csv", toCsv), save("LaTeX", "tex", toLatex));
    box.querySelector(".scroll").before(tools);
  }

  // For a table whose first rows stand in the page. Its data are unpacked when first needed.
  adopt(stored) {
    this.data = once(() => ({
      ...stored,
      best: new Set(column(stored.best)),
      columns: stored.columns.map(({ name, text, ...parts }) => ({ name, text, ...columns(parts) })),
    }));
    this.most = this.grid.tBodies[0].rows.length;
    this.filter.hidden = stored.total < FILTER_FROM && stored.columns.length < FILTER_FROM;
    this.grid.tHead.replaceWith(this.head(stored.columns, range(stored.columns.length)));
    this.tell(stored, stored.held, this.most);
  }

  // `sort` is the heading and the sign to sort by, until the reader chooses.
  show(table, sort) {
    const size = table.columns[0].cells.length;
    this.data = once(() => ({ held: size, total: size, ...table }));
    this.most = Math.max(20, Math.floor(CELLS_AT_ONCE / table.columns.length));
    if (!this.chosen || this.width !== table.columns.length) this.sort = sort;
    this.width = table.columns.length;
    this.grid.dataset.pinned = table.columns[0].text ? 1 : 2;
    this.filter.hidden = size < FILTER_FROM;
    this.draw();
  }

  head(all, kept) {
    const cells = kept.map(at => {
      const sorts = button(all[at].name, "Sort by this column", () => {
        Object.assign(this, { chosen: true, sort: { at, sign: this.sort?.at === at ? -this.sort.sign : 1 } });
        this.draw();
        this.grid.querySelector("[aria-sort] button").focus({ preventScroll: true });
      });
      const ariaSort = this.sort?.at !== at ? null : this.sort.sign > 0 ? "ascending" : "descending";
      return element("th", { scope: "col", className: all[at].text ? "t" : "", ariaSort }, sorts);
    });
    return element("thead", {}, element("tr", {}, ...cells));
  }

  sorted() {
    const data = this.data(), rows = range(data.held);
    return this.sort ? rows.sort(byCells(data.columns[this.sort.at].cells, this.sort.sign)) : rows;
  }

  // Each word keeps the rows in which it is found first: where a word of the pinned labels starts, or of
  // any label, or anywhere in those. One that only headings have picks columns instead.
  filtered() {
    const data = this.data(), pinned = Number(this.grid.dataset.pinned), picked = new Set();
    const [names, labels] = [data.columns.slice(0, pinned), data.columns].map(some => once(() =>
      range(data.held).map(row => some.filter(own => own.text).map(own => shown(own, row)).join("\n").toLowerCase())));
    let rows = this.sorted();
    for (const word of this.filter.value.toLowerCase().split(/\s+/).filter(Boolean)) {
      const starts = new RegExp(`(?<![\\p{L}\\p{N}])${word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}`, "u");
      const ways = [row => starts.test(names()[row]), row => starts.test(labels()[row]), row => labels()[row].includes(word)];
      const way = ways.find(finds => range(data.held).some(finds));
      const headed = range(data.columns.length).filter(at => data.columns[at].name.toLowerCase().includes(word));
      if (way || !headed.length) rows = way ? rows.filter(way) : [];
      else headed.forEach(at => picked.add(at));
    }
    return [rows, range(data.columns.length).filter(at => !picked.size || at < pinned || picked.has(at))];
  }

  draw() {
    const data = this.data(), [rows, kept] = this.filtered(), body = element("tbody");
    for (const row of rows.slice(0, this.most)) {
      const cells = kept.map(at => {
        const own = data.columns[at], text = shown(own, row);
        const className = ["string", "boolean"].includes(typeof own.cells[row]) ? "t" : "";
        return element("td", { className }, isBest(data, row, at) ? element("b", {}, text) : text);
      });
      body.append(element("tr", { className: data.marks?.[row] ?? "" }, ...cells));
    }
    this.grid.replaceChildren(this.head(data.columns, kept), body);
    this.tell(data, rows.length, body.rows.length);
    this.onRows(data, rows);
  }

  tell({ held, total }, passing, drawn) {
    const told = [];
    if (passing < held) told.push(`${whole(passing)} of ${whole(held)} rows match. `);
    if (drawn < passing) {
      told.push(`The first ${whole(drawn)} of ${whole(passing)} rows are shown. `, button("Show more", "", () => {
        this.most *= 5;
        this.draw();
      }));
    }
    if (held < total) told.push(` This page holds the first ${whole(held)} of ${whole(total)} rows; the export and the JSON have all.`);
    this.status.replaceChildren(...told);
  }
}

for (const box of document.querySelectorAll("details.table")) new Table(box).adopt(page.tables[box.dataset.name]);
