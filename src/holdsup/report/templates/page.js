// The contents, the folds, the cues for what scrolls, and the values under the pointer.
const menu = document.querySelector("nav details"), folds = [...document.querySelectorAll("main details[id]")];
const unfold = hash => document.getElementById(hash.slice(1))?.closest(".section")?.setAttribute("open", "");
addEventListener("click", ({ target }) => {
  if (target.hash) unfold(target.hash);
  if (target.hash || !menu.contains(target)) menu.open = false;
});
addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));

// Coming back from another page, the reader finds the same parts open.
if (history.state?.open) for (const fold of folds) fold.open = history.state.open.includes(fold.id);
else unfold(location.hash);
const remember = () => history.replaceState({ open: folds.filter(fold => fold.open).map(fold => fold.id) }, "");
document.querySelector("main").addEventListener("toggle", remember, true);
addEventListener("hashchange", () => {
  unfold(location.hash);
  remember();
});

const PRINTED_WIDTH = 670;
for (const box of document.querySelectorAll(".scroll")) {
  const cue = element("p", { className: "cue", hidden: true }), content = box.firstElementChild;
  const fade = () => box.classList.toggle("more", box.scrollLeft + box.clientWidth < box.scrollWidth - 2);
  const measure = () => {
    const sideways = box.scrollWidth > box.clientWidth + 1, down = box.scrollHeight > box.clientHeight + 1;
    cue.textContent = sideways ? `Scrolls sideways${down ? " and down" : ""} →` : "Scrolls down ↓";
    cue.hidden = !sideways && !down;
    box.classList.toggle("sideways", sideways);
    content.style.setProperty("--first", `${content.querySelector("th")?.getBoundingClientRect().width ?? 0}px`);
    content.style.setProperty("--fit", Math.min(1, PRINTED_WIDTH / content.offsetWidth));
    fade();
  };
  box.before(cue);
  box.addEventListener("scroll", fade);
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  for (const part of [box, content]) observer.observe(part);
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
