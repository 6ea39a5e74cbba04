// Any two methods against each other, and all methods on any one dataset. explorer.py gives the data.
const explorer = page.explorer;
const floats = (name, cells, more) => ({ name, cells: Float64Array.from(cells), ...more });
const labels = (name, cells) => ({ name, cells, text: true });
const integers = (name, cells) => ({ name, cells: cells.map(cell => (Number.isFinite(cell) ? cell : null)) });
const known = own => own.cells.some(cell => cell !== null && cell !== "" && !Number.isNaN(cell));

const valueOf = (part, metric, method, dataset) => column(explorer[part][metric][method])[dataset];
const rankOf = (method, dataset) => column(explorer.ranks[method])[dataset];

// `places` are pairs of method and dataset.
function valuesAt(name, metric, places) {
  const cells = places.map(place => (valueOf("failed", metric, ...place) ? "failed" : valueOf("values", metric, ...place)));
  return { name, cells, texts: cells.map(cell => (cell === "failed" ? cell : number(cell))) };
}

// Gives a function that finds the record with some values of `keys`, or undefined.
function finder(stored, keys) {
  const all = once(() => columns(stored));
  const rows = once(() => new Map(all()[keys[0]].map((_, row) => [keys.map(key => all()[key][row]).join("\n"), row])));
  return (...values) => {
    const row = stored ? rows().get(values.join("\n")) : undefined;
    return row === undefined ? row : Object.fromEntries(Object.entries(all()).map(([name, cells]) => [name, cells[row]]));
  };
}

function headToHead(panel) {
  const { methods, datasets, metrics, pairs, unit, units, at } = explorer;
  const form = panel.querySelector("form"), inOrderOfRank = (a, b) => [methods[Math.min(a, b)], methods[Math.max(a, b)]];
  const scopes = pairs.scopes.map(scope => [scope, finder({ a: pairs.a, b: pairs.b, ...scope.parts }, ["a", "b"])]);
  const tested = finder(explorer.leads, ["a", "b", "metric", "site"]);

  const claims = (a, b) => scopes.map(([{ title, lead, measure }, find]) => {
    const { claim, size, swapped, test } = find(...inOrderOfRank(a, b)) ?? { claim: pairs.lacking, test: "" };
    const sized = size ? ` The ${lead} of ${methods[a]} over ${methods[b]} in ${measure} is ${a < b ? size : swapped}.` : "";
    return element("div", {}, element("h3", {}, title), element("p", {}, element("b", {}, claim), `${sized} ${test}`));
  });

  // A failure is behind any value.
  const merit = (part, metric, method, dataset) => {
    const { sign, target } = metrics[metric], value = valueOf(part, metric, method, dataset);
    return valueOf("failed", metric, method, dataset) ? -Infinity : sign * (target === null ? value : Math.abs(value - target));
  };

  // `metric` is -1 for all of them together, in which a lead is in places.
  function leadAt(a, b, metric, dataset) {
    const record = tested(...inOrderOfRank(a, b), metrics[metric]?.measure ?? "composite", datasets[dataset]);
    const imputed = column(explorer.imputed[a])[dataset] || column(explorer.imputed[b])[dataset];
    const places = imputed ? NaN : rankOf(b, dataset) - rankOf(a, dataset);
    const better = !record || Number.isNaN(record.p_adjusted) ? "" : record.better || "neither";
    if (metric < 0) return { lead: places, low: NaN, high: NaN, side: Math.sign(places), better };
    const ours = merit("ranked", metric, a, dataset), theirs = merit("ranked", metric, b, dataset), turn = a < b ? 1 : -1;
    const gap = ours === theirs || Math.abs(ours - theirs) < 1e-12 * Math.abs(ours) ? 0 : ours - theirs;
    const side = Math.sign(metrics.length > 1 ? gap : places);
    if (!record) return { lead: Number.isFinite(ours + theirs) ? gap : NaN, low: NaN, high: NaN, side, better };
    const [low, high] = turn > 0 ? [record.low, record.high] : [-record.high, -record.low];
    return { lead: turn * record.lead + 0, low, high, p: record.p_adjusted, side, better };
  }

  function tally(a, b, found, measure) {
    const times = side => found.filter(each => each.side === side).length;
    const some = size => `${at} ${whole(size)} ${size === 1 ? unit : units}`;
    const [ours, theirs] = [a, b].map(name => found.filter(each => each.better === name).length);
    const tests = found.filter(each => each.better).length, lacking = found.filter(each => each.lacking && each.side).length;
    return [
      `In ${measure}, ${a} is ahead ${some(times(1))} and ${b} ${some(times(-1))}`,
      times(0) ? `, with ${whole(times(0))} tied.` : ".",
      lacking ? ` That includes ${whole(lacking)} where one of them has no value, and counts as behind.` : "",
      explorer.leftOut.includes("leads") ? ` The tests by ${unit} are too many for this page; the JSON has them.`
        : explorer.onlyLosses || (explorer.onKept && !tests) ? explorer.onKept
        : ours + theirs ? ` Of the ${whole(tests)} that were tested, ${a} wins beyond noise ${some(ours)}, and ${b} ${some(theirs)}.`
        : tests ? ` Of the ${whole(tests)} that were tested, none is beyond noise.`
        : " These are not tested one by one.",
      datasets.length < explorer.total ? ` This page holds the first ${whole(datasets.length)} of ${whole(explorer.total)} ${units}.` : "",
    ].join("");
  }

  const box = panel.querySelector(".table"), plot = box && plotIn(panel.querySelector("figure"));
  const table = box && new Table(box, ({ found, a, b, axis, reading }, rows) => {
    const points = rows.map(row => ({
      ...found[row],
      label: datasets[row],
      value: found[row].lead,
      colour: found[row].lead > 0 ? BLUE : found[row].lead < 0 ? ORANGE : GREY,
      filled: [a, b].includes(found[row].better),
      instead: found[row].side ? "one failed" : "no value",
    }));
    const order = ` The rows follow the table${rows.length > NAMED_ROWS ? `; filter it to ${NAMED_ROWS} to see their names` : ""}.`;
    plot({ rows: points, axis, sides: [b, a], mark: 0 }, "Where each is ahead", reading + order);
  });

  function byDataset(a, b) {
    const metric = form.elements.metric ? form.elements.metric.value - 1 : 0, all = range(datasets.length);
    const lacks = (method, dataset) => metrics.every((_, k) => Number.isNaN(valueOf("values", k, method, dataset)));
    const found = all.map(dataset => ({ ...leadAt(a, b, metric, dataset), lacking: lacks(a, dataset) || lacks(b, dataset) }));
    const of = name => found.map(each => each[name]);
    const names = [methods[a], methods[b]], measure = metrics[metric]?.measure ?? "the composite";
    const own = method => (metric < 0
      ? integers(`Rank of ${methods[method]}`, all.map(dataset => rankOf(method, dataset)))
      : valuesAt(methods[method], metric, all.map(dataset => [method, dataset])));
    const bars = of("low").some(Number.isFinite) ? ` The bars are ${explorer.level} intervals that hold all at once.` : "";
    const noise = of("better").some(Boolean) ? " A filled dot is beyond noise." : "";
    const plain = dataset => merit("values", metric, a, dataset) - merit("values", metric, b, dataset);
    const adjusted = metric >= 0 && found.some(({ lead }, dataset) => Math.abs(lead - plain(dataset)) > 1e-6 * Math.abs(lead) + 1e-12);
    const differs = explorer.onLeads || (adjusted ? " A lead is over the runs that both have." : "");
    const basis = metric >= 0 && (adjusted || bars) ? differs : "";
    // As in the verdict, a lead in a share is in points.
    const points = metrics[metric]?.points, inPoints = points ? ", in points" : "";
    for (const each of points ? found : []) for (const part of ["lead", "low", "high"]) each[part] *= points;
    const aheads = of("side").map(side => (side > 0 ? names[0] : side < 0 ? names[1] : side === 0 ? "tie" : ""));
    const beyond = of("better").map((better, dataset) => (better && better === aheads[dataset] ? "yes" : better === "neither" ? "no" : better));
    for (const part of panel.querySelectorAll("[data-name]")) part.dataset.name = `${names[0]}-against-${names[1]}`;
    panel.querySelector(".tally").textContent = tally(...names, found, measure);
    table.show({
      columns: [
        labels(capital(unit), datasets),
        (metric < 0 ? integers : floats)(metric < 0 ? "Lead, in places" : `Lead${inPoints}`, of("lead")),
        ...[floats("Low", of("low")), floats("High", of("high"))].filter(known),
        labels("Ahead", aheads),
        ...[labels("Beyond noise", beyond)].filter(known),
        own(a),
        own(b),
        ...[floats("Adjusted p", of("p"))].filter(known),
      ],
      found,
      a: names[0],
      b: names[1],
      axis: metric < 0 ? `Lead of ${names[0]}, in places` : `Lead of ${names[0]} in ${measure}${inPoints}`,
      reading: `Above 0, ${names[0]} is better.${bars}${noise}${basis}`,
    }, explorer.ordered ? undefined : { at: 1, sign: -1 });
  }

  let last = pairs.first;
  follow(form, () => {
    let [a, b] = [form.elements.a, form.elements.b].map(choice => Number(choice.value));
    // Picking the method that is on the other side swaps the two.
    if (a === b) [form.elements.a.value, form.elements.b.value] = [a, b] = [last[1], last[0]];
    last = [a, b];
    panel.querySelector(".claims").replaceChildren(...claims(a, b));
    if (table) byDataset(a, b);
  });
}

function oneDataset(panel) {
  const { methods, datasets, metrics, at } = explorer, form = panel.querySelector("form"), all = range(methods.length);
  const estimate = finder(explorer.intervals, ["method", "site", "metric"]), plot = plotIn(panel.querySelector("figure"));
  const table = new Table(panel.querySelector(".table"), ({ points, metric, title, reading }, rows) => {
    const { id, sign, target } = metrics[metric], cut = rows.length > NAMED_ROWS ? ` The table’s first ${NAMED_ROWS} rows are drawn.` : "";
    const sides = target !== null ? ["", ""] : sign > 0 ? ["", "better"] : ["better", ""];
    const axis = target === null ? id : `${id}, best at ${target}`;
    plot({ rows: rows.slice(0, NAMED_ROWS).map(row => points[row]), axis, sides, mark: target }, title, reading + cut);
  });

  follow(form, () => {
    const dataset = Number(form.elements.dataset.value), metric = Number(form.elements.metric?.value ?? 0);
    const places = all.map(method => [method, dataset]), ranks = all.map(method => rankOf(method, dataset));
    const found = methods.map(name => estimate(name, datasets[dataset], metrics[metric].id) ?? {});
    const own = valuesAt(metrics[metric].id, metric, places), ranked = places.map(place => valueOf("ranked", metric, ...place));
    const adjusted = explorer.asRanked && ranked.some((value, method) => number(value) !== own.texts[method]);
    const best = all.map(method => (explorer.best ? column(explorer.best[method])[dataset] : ranks[method] === 1));
    const reading = [
      explorer.best ? `Those in blue could be best here, by a test of this ${explorer.unit} alone.` : "The first is in blue.",
      found.some(each => Number.isFinite(each.low)) ? `Each bar is a value’s own ${explorer.level} interval.` : "",
      explorer.leftOut.includes("intervals") ? "The intervals are too many for this page; the JSON has them." : "",
      metrics.length > 1 ? "The rank is by all metrics." : "",
      adjusted ? `“As ranked” is ${explorer.asRanked}.` : "",
      datasets.length < explorer.total ? `This page holds the first ${whole(datasets.length)} of ${whole(explorer.total)} ${explorer.units}.` : "",
    ];
    for (const part of panel.querySelectorAll("[data-name]")) part.dataset.name = `methods-${at}-${datasets[dataset]}`;
    table.show({
      columns: [
        integers("Rank", ranks),
        labels("Method", methods),
        own,
        ...[
          floats("Low", found.map(each => each.low)),
          floats("High", found.map(each => each.high)),
          floats("As ranked", adjusted ? ranked : []),
          integers(explorer.counted, found.map(each => each.n)),
        ].filter(known),
        ...metrics.flatMap(({ id }, other) => (other === metric ? [] : [valuesAt(id, other, places)])),
      ],
      points: all.map(method => ({
        ...found[method],
        label: methods[method],
        value: own.cells[method],
        colour: best[method] ? BLUE : GREY,
        filled: best[method],
        instead: own.cells[method] === "failed" ? "failed" : "no value",
      })),
      metric,
      title: `${metrics[metric].id} ${at} ${datasets[dataset]}`,
      reading: reading.filter(Boolean).join(" ") + explorer.onValues,
    }, { at: 0, sign: 1 });
  });
}

if (explorer) headToHead(document.getElementById("head-to-head"));
if (explorer?.total > 1) oneDataset(document.getElementById("one-dataset"));
