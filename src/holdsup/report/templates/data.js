// Reads what packing.py stored, and words numbers as wording.py does. A browser test holds the two equal.
const page = JSON.parse(document.getElementById("data").textContent);
const packed = Uint8Array.from(atob(page.packed), letter => letter.charCodeAt(0));
const bytes = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
const starts = [0];
for (const [, size] of page.index) starts.push(starts.at(-1) + size);

const once = make => {
  let made;
  return () => (made ??= make());
};
const unpacked = page.index.map(([floats], id) => once(() => {
  const own = bytes.slice(starts[id], starts[id + 1]);
  return floats ? new Float64Array(own) : JSON.parse(new TextDecoder().decode(own));
}));
const column = id => unpacked[id]();
const columns = ids => Object.fromEntries(Object.entries(ids).map(([name, id]) => [name, column(id)]));

const range = size => Array.from({ length: size }, (_, index) => index);
const sum = values => values.reduce((total, value) => total + value, 0);
const whole = value => value.toLocaleString("en-US", { maximumFractionDigits: 0, roundingMode: "halfEven" });
const capital = text => text[0].toUpperCase() + text.slice(1);

function number(value) {
  if (Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  if (Math.abs(value) >= 1e4 && Math.abs(value) < 1e15) return whole(value);
  // An exact half goes to the even digit.
  const rounded = /\.\d\d[02468]50*e/.test(value.toExponential(100)) ? value * (1 - 1e-15) : value;
  const [digits, power] = rounded.toExponential(3).split("e");
  if (power >= -4 && power < 4) return rounded.toFixed(3 - power);
  return `${digits}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}

// Text goes in as text, never as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const button = (label, title, onclick) => element("button", { type: "button", title, onclick }, label);

// Going back, a browser puts the reader's choices into a form again, and sends no event for that.
function follow(form, update) {
  form.addEventListener("input", update);
  form.addEventListener("reset", () => setTimeout(update));
  addEventListener("pageshow", () => setTimeout(update));
  update();
}

document.body.classList.add("ready");
