// A row of dot and interval for each of `rows`, as wide as its place. Many rows are drawn close, without names.
const BLUE = "#0072B2", ORANGE = "#D55E00", GREY = "#8A8A8A", INK = "#222222";
const NAMED_ROWS = 30, FONT = 12;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const ruler = element("canvas").getContext("2d");
ruler.font = `${FONT}px "DejaVu Sans", Verdana, sans-serif`;
const widthOf = text => ruler.measureText(text).width;

// Names differ at their ends more than in the middle.
function clipped(text, room) {
  const letters = Array.from(text);
  for (let half = Math.min(letters.length >> 1, 60); widthOf(text) > room && half > 1; half--) {
    text = `${letters.slice(0, half - 1).join("")}…${letters.slice(-half).join("")}`;
  }
  return text;
}

function ticksBetween(low, high, most) {
  const size = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = size * [1, 2, 5, 10].find(times => (high - low) / (size * times) <= most);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map(index => Number(((first + index) * step).toPrecision(12)));
}
const tickText = value => (value && (Math.abs(value) >= 1e6 || Math.abs(value) < 1e-4) ? value.toExponential() : String(value)).replace(/^-/, "−");

// A row has a `label`, `value`, `low`, `high`, `colour`, and may be `filled`. A line marks `mark`.
// `sides` say what lies to the left and to the right.
function dots({ rows, axis, sides, mark }, width) {
  const named = rows.length <= NAMED_ROWS;
  const longest = named ? Math.max(0, ...rows.map(row => widthOf(row.label))) : 0;
  const above = longest > 0.42 * width;
  const left = above || !named ? 16 : longest + 14, right = width - 20, top = 24;
  const step = named ? (above ? 32 : 20) : 400 / rows.length, bottom = top + step * rows.length + 4;
  const ends = [mark, ...rows.flatMap(row => [row.value, row.low, row.high])].filter(Number.isFinite);
  const least = ends.reduce((a, b) => Math.min(a, b), ends[0] ?? 0), most = ends.reduce((a, b) => Math.max(a, b), least);
  const margin = 0.05 * (most - least > 1e-9 * Math.abs(most) ? most - least : Math.abs(most) || 1);
  const x = value => left + ((right - left) * (value - least + margin)) / (most - least + 2 * margin);
  const text = (words, at, y, anchor, fill = INK) => shape("text", { x: at, y, "text-anchor": anchor, fill }, words);
  const line = (x1, y1, x2, y2, stroke, size = 1) => shape("line", { x1, y1, x2, y2, stroke, "stroke-width": size });
  const height = bottom + 40;
  const svg = shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": FONT, role: "img", "aria-label": axis },
    shape("rect", { width, height, fill: "white" }), text(clipped(axis, width), width / 2, bottom + 33, "middle"));
  const room = sides.every(Boolean) ? width / 2 - 8 : width;
  if (sides[0]) svg.append(text(clipped(`← ${sides[0]}`, room), Math.max(0, Math.min(left, width / 2 - widthOf(sides[0]) - 30)), 13, "start", "#555555"));
  if (sides[1]) svg.append(text(clipped(`${sides[1]} →`, room), width, 13, "end", "#555555"));
  for (const tick of ticksBetween(least - margin, most + margin, Math.max(4, Math.floor((right - left) / 70)))) {
    svg.append(line(x(tick), top - 4, x(tick), bottom, "#E8E8E8"), text(tickText(tick), x(tick), bottom + 15, "middle"));
  }
  if (Number.isFinite(mark)) svg.append(line(x(mark), top - 4, x(mark), bottom, INK));
  rows.forEach(({ label, value, low, high, colour, filled, instead }, index) => {
    const y = top + step * (index + (above ? 0.75 : 0.5));
    if (named) svg.append(above ? text(clipped(label, width - left), left, y - 10, "start") : text(label, left - 8, y + 4, "end"));
    if (named) svg.append(line(left, y, right, y, "#F0F0F0"));
    if (!Number.isFinite(value)) return named && svg.append(text(instead, left + 4, y + 4, "start", "#555555"));
    const dot = { cx: x(value), cy: y, r: named ? 4 : 2.2, stroke: colour, "stroke-width": named ? 1.5 : 1, fill: filled ? colour : "white" };
    const bar = Number.isFinite(low + high) ? [line(x(low), y, x(high), y, colour, named ? 1.5 : 0.4)] : [];
    svg.append(shape("g", {}, shape("title", {}, `${label}: ${number(value)}`), ...bar, shape("circle", dot)));
  });
  return svg;
}

// Gives a function that shows a plot in this figure, and again whenever its width changes.
function plotIn(figure) {
  const holder = figure.querySelector(".dots"), tools = figureTools(figure);
  let plot, width;
  const draw = () => plot && holder.replaceChildren(dots(plot, (width = holder.clientWidth || 560)));
  new ResizeObserver(() => holder.clientWidth && holder.clientWidth !== width && requestAnimationFrame(draw)).observe(holder);
  return (next, title, reading) => {
    plot = next;
    const caption = [element("b", {}, `${title}. `), element("span", { className: "reading" }, reading), tools];
    figure.querySelector("figcaption").replaceChildren(...caption);
    draw();
  };
}
