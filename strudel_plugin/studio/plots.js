// Numbers to SVG path commands, in a box that is 1 wide and 1 high.

const COLUMNS = 600;

/** @type {(x: number, height: number) => string} */
const point = (x, height) => `${x.toFixed(4)} ${(1 - height).toFixed(3)}`;

/**
 * The outline of a waveform, scaled to its own peak.
 * @param {Float32Array} samples
 */
export function waveform(samples) {
  const step = samples.length / COLUMNS;
  const peaks = Array.from({ length: COLUMNS }, (_, column) =>
    samples
      .subarray(column * step, (column + 1) * step + 1)
      .reduce((most, sample) => Math.max(most, Math.abs(sample)), 0),
  );
  const highest = Math.max(...peaks) || 1;
  const side = (/** @type {number} */ sign) =>
    peaks.map((peak, i) => point(i / (COLUMNS - 1), 0.5 + sign * (0.01 + (0.49 * peak) / highest)));
  return `M${[...side(1), ...side(-1).reverse()].join('L')}Z`;
}

/**
 * A track as a line and as the area under it, both broken wherever its height is NaN.
 * @param {Float32Array} heights from 0 to 1
 */
export function trace(heights) {
  const step = Math.ceil(heights.length / COLUMNS);
  /** @type {[number, number][][]} */
  const runs = [[]];
  for (let i = 0; i < heights.length; i += step) {
    if (Number.isNaN(heights[i])) runs.push([]);
    else runs[runs.length - 1].push([i / (heights.length - 1), heights[i]]);
  }
  let [line, area] = ['', ''];
  for (const run of runs.filter(({ length }) => length > 1)) {
    const path = `M${run.map(([x, height]) => point(x, height)).join('L')}`;
    line += path;
    area += `${path}V1H${run[0][0].toFixed(4)}Z`;
  }
  return { line, area };
}
