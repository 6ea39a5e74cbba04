"use strict";
// The twin of Standings for a weighted sum and the mean rank. A browser test holds them equal.
{
  const panel = document.getElementById("sliders");
  const { methods, metrics, datasetWeights, cells } = JSON.parse(panel.querySelector("script").textContent);
  const scaled = new Float64Array(Uint8Array.from(atob(cells), letter => letter.charCodeAt(0)).buffer);
  const inputs = [...panel.querySelectorAll("input")];
  const TIE = 1e-12;

  const composite = (method, dataset, weights) => {
    const start = (method * datasetWeights.length + dataset) * metrics.length;
    let sum = 0, total = 0, failures = 0;
    weights.forEach((weight, metric) => {
      const value = scaled[start + metric];
      if (isNaN(value) || !weight) return;
      sum += weight * Math.max(value, 0);
      total += weight;
      failures += value < 0;
    });
    return { value: sum / total, failures };
  };

  const meanRanks = weights => {
    const lost = methods.map(() => new Float64Array(methods.length));
    const shared = methods.map(() => new Float64Array(methods.length));
    datasetWeights.forEach((share, dataset) => {
      const runs = methods.map((_, method) => composite(method, dataset, weights));
      runs.forEach((a, i) => runs.forEach((b, j) => {
        const gap = b.value - a.value;
        if (isNaN(gap)) return;
        lost[i][j] += share * Math.sign(Math.abs(gap) > TIE ? gap : a.failures - b.failures);
        shared[i][j] += share;
      }));
    });
    return lost.map((row, i) => row.reduce((sum, net, j) => sum + 0.5 + (net / shared[i][j] / 2 || 0), 0.5));
  };

  const update = () => {
    const weights = inputs.map(input => input.valueAsNumber);
    const total = weights.reduce((a, b) => a + b);
    inputs.forEach((input, i) => (input.nextElementSibling.textContent = `${Math.round((100 * weights[i]) / total || 0)}%`));
    const means = meanRanks(weights);
    const rows = methods
      .map((name, i) => [1 + means.filter(mean => mean < means[i] * (1 - TIE)).length, name, means[i].toFixed(3)])
      .sort((a, b) => a[0] - b[0]);
    const body = panel.querySelector("tbody");
    body.replaceChildren();
    for (const row of total ? rows : [["", "Give some metric a weight.", ""]]) {
      const line = body.insertRow();
      for (const cell of row) line.insertCell().textContent = cell;
      line.cells[1].className = "t";
    }
  };

  panel.addEventListener("input", update);
  panel.addEventListener("reset", () => setTimeout(update));
  update();
}
