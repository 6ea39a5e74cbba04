// The twins of mcda/aggregate.py and mcda/pooling.py. A browser test holds them equal.
const TIE = 1e-12;
const seen = values => values.filter(value => !Number.isNaN(value));
const dot = (terms, weights) => sum(terms.map((term, metric) => (term || 0) * weights[metric]));
const ahead = (a, b) => (Math.abs(a - b) > TIE * Math.max(1, Math.abs(a), Math.abs(b)) ? Math.sign(a - b) : 0);

// Each value's distance to the best and to the worst.
function gaps(values) {
  const best = Math.max(...seen(values)), worst = Math.min(...seen(values));
  return values.map(value => [best - value, value - worst]);
}
const byMetric = (rows, each) => {
  const found = rows[0].map((_, metric) => each(rows.map(row => row[metric])));
  return rows.map((_, method) => found.map(own => own[method]));
};
const shareOf = (part, rest) => (part + rest > TIE ? part / (part + rest) : 0);

// From method × metric on [0, 1], and weights that add up to 1.
const AGGREGATIONS = {
  saw: (rows, weights) => rows.map(row => dot(row, weights) / dot(row.map(value => !Number.isNaN(value)), weights)),
  topsis: (rows, weights) => byMetric(rows, gaps).map(row => {
    const [toBest, toWorst] = [0, 1].map(end => Math.hypot(...row.map((gap, metric) => (gap[end] || 0) * weights[metric])));
    return toBest + toWorst ? toWorst / (toBest + toWorst) : 0.5;
  }),
  vikor: (rows, weights) => {
    const regrets = byMetric(rows, gaps).map(row => row.map((gap, metric) => shareOf(...gap) * weights[metric]));
    const [summed, largest] = [sum, row => Math.max(...row)].map(of =>
      gaps(regrets.map((row, method) => (seen(rows[method]).length ? of(row) : NaN))).map(([above, below]) => shareOf(below, above)));
    return summed.map((share, method) => -(share + largest[method]) / 2);
  },
  promethee_ii: (rows, weights) => byMetric(rows, values => {
    const rivals = seen(values);
    return values.map(value => sum(rivals.map(rival => ahead(value, rival))) / (rivals.length - 1));
  }).map(row => dot(row, weights)),
  comet: (rows, weights) => {
    const corners = range(2 ** weights.length).map(corner => sum(weights.filter((_, metric) => (corner >> metric) & 1)));
    const levels = [], order = range(corners.length).sort((a, b) => corners[a] - corners[b]);
    order.forEach((corner, at) => (levels[corner] = at && levels[order[at - 1]] + ahead(corners[corner], corners[order[at - 1]])));
    const between = (row, first, metric) => {
      if (metric < 0) return levels[first] / levels[order.at(-1)];
      const low = between(row, first, metric - 1);
      return low + (row[metric] || 0) * (between(row, first + 2 ** metric, metric - 1) - low);
    };
    return rows.map(row => between(row, 0, weights.length - 1));
  },
};

// The mean of what lies between the weighted quantiles `trim` and 1 - `trim`.
const middle = trim => (runs, shares) => runs[0].map((_, method) => {
  const own = runs.map((run, dataset) => [run[method].value, shares[dataset]]).filter(([value]) => !Number.isNaN(value));
  const total = sum(own.map(([, share]) => share));
  let top = 0, found = 0, mass = 0;
  for (const [value, share] of own.sort((a, b) => a[0] - b[0])) {
    const inside = Math.min(top + share / total, 1 - trim) - Math.max(top, trim);
    const counted = trim < 0.5 ? Math.max(inside, 0) : inside > -1e-9;
    [top, found, mass] = [top + share / total, found + counted * value, mass + counted];
  }
  return found / mass;
});

// From dataset × method composites, each with its number of failures, which break ties.
const POOLINGS = {
  mean_rank: (runs, shares) => runs[0].map((_, method) => 0.5 + sum(runs[0].map((_, rival) => {
    let lost = 0, met = 0;
    runs.forEach((run, dataset) => {
      const ours = run[method], theirs = run[rival];
      if (Number.isNaN(ours.value + theirs.value)) return;
      lost += shares[dataset] * (ahead(theirs.value, ours.value) || Math.sign(ours.failures - theirs.failures));
      met += shares[dataset];
    });
    return 0.5 + (lost / met / 2 || 0);
  }))),
  mean: middle(0),
  median: middle(0.5),
  iqm: middle(0.25),
};
