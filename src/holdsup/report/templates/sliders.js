// The ranking under the reader's weights. sliders.py gives the data.
function weighAgain(panel, { methods, ranks, provisional, start, factors, shares, scaled, failed, aggregation, pool, figure }) {
  const form = panel.querySelector("form"), inputs = [...form.querySelectorAll("input")], all = range(methods.length);
  const cube = (ids, dataset) => all.map(method => ids.map(own => column(own[method])[dataset]));
  const datasets = Array.from(column(shares), (_, dataset) => [cube(scaled, dataset), cube(failed, dataset)]);

  function rankedBy(chosen) {
    const runs = datasets.map(([rows, failures], dataset) => {
      const given = chosen.map((weight, metric) =>
        rows.some(row => !Number.isNaN(row[metric])) * weight * (factors ? column(factors[metric])[dataset] : 1));
      const total = sum(given), values = AGGREGATIONS[aggregation](rows, given.map(weight => weight / total));
      return all.map(method => ({
        value: total && seen(rows[method]).length ? values[method] : NaN,
        failures: dot(failures[method], given.map(Boolean)),
      }));
    });
    const scores = POOLINGS[pool](runs, column(shares));
    const merits = scores.map(score => (Number.isNaN(score) ? -1e9 : pool === "mean_rank" ? -score : score));
    const beats = (rival, method) => (provisional[method] - provisional[rival] || ahead(merits[rival], merits[method])) > 0;
    return { scores, places: all.map(method => 1 + all.filter(rival => beats(rival, method)).length) };
  }

  if (rankedBy(start).places.some((place, method) => place !== ranks[method])) {
    panel.querySelector(".scripted").hidden = true;
    panel.querySelector(".unlike").hidden = false;
    return;
  }
  const table = new Table(panel.querySelector(".table"));
  follow(form, () => {
    const changed = inputs.map((input, metric) => Math.abs(input.valueAsNumber - start[metric]) > 1e-9);
    const chosen = inputs.map((input, metric) => (changed[metric] ? input.valueAsNumber : start[metric])), total = sum(chosen);
    inputs.forEach((input, metric) => {
      input.nextElementSibling.textContent = `${Math.round((100 * chosen[metric]) / total || 0)}%`;
      input.parentElement.classList.toggle("changed", changed[metric]);
    });
    const { scores, places } = total ? rankedBy(chosen) : { scores: all.map(() => NaN), places: all.map(() => NaN) };
    const moves = places.map((place, method) => ranks[method] - place), moved = moves.filter(Boolean).length;
    panel.querySelector(".moved").textContent = !total ? "Give some metric a weight."
      : moved ? `${moved} of ${methods.length} methods ${moved > 1 ? "have" : "has"} moved from the verdict’s ranking.`
      : "This is the verdict’s ranking.";
    table.show({
      columns: [
        integers("Rank", places),
        labels("Method", methods),
        { ...integers("Moved", moves), texts: moves.map(move => (move > 0 ? `up ${move}` : move < 0 ? `down ${-move}` : "")) },
        floats(figure, scores),
      ],
      marks: moves.map(move => (move > 0 ? "up" : move < 0 ? "down" : "")),
    }, { at: 0, sign: 1 });
  });
}

if (page.sliders && !page.sliders.tooLarge) weighAgain(document.getElementById("sliders"), page.sliders);
