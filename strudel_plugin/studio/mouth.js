// A head in profile whose airway follows the synthesiser's 44 diameters.

/**
 * @typedef {object} Pose
 * @property {ArrayLike<number>} diameters glottis to lips
 * @property {number} velum its diameter
 * @property {number} loudness 0 to 1
 * @property {number} voicing 0 for breath, 1 for a sung tone
 */
/** @typedef {[number, number]} Point */

export const SECTIONS = 44;
const TONGUE = { root: 9, tip: 38 };
const OPEN_VELUM = 0.4;

// Along the fixed wall of the airway: section, x, y, and the bearing of the moving wall in degrees.
const ROOF = [
  [0, 132, 376, 0],
  [6, 126, 326, 0],
  [11, 119, 282, 0],
  [15, 121, 244, 12],
  [18, 133, 215, 32],
  [21, 157, 193, 52],
  [25, 194, 178, 76],
  [29, 232, 175, 94],
  [33, 268, 183, 108],
  [36, 293, 197, 108],
  [39, 314, 210, 98],
  [41, 333, 214, 90],
  [43, 351, 213, 90],
];

const WALL = Array.from({ length: SECTIONS }, (_, section) => {
  const next = Math.max(
    1,
    ROOF.findIndex(([at]) => at >= section),
  );
  const [before, after] = [ROOF[next - 1], ROOF[next]];
  const share = (section - before[0]) / (after[0] - before[0]);
  const [, x, y, degrees] = before.map((value, i) => value + share * (after[i] - value));
  const bearing = (degrees * Math.PI) / 180;
  // The upper lip gives way too.
  const lift = 0.3 * Math.max(0, (section - 39) / 4);
  return { x, y, dx: Math.cos(bearing), dy: Math.sin(bearing), lift };
});

/** @param {Point} point */
const at = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/**
 * Path commands for a smooth line along the points.
 * @param {Point[]} points
 */
function curve(points) {
  const bends = points.slice(1, -1).map(([x, y], i) => {
    const [nextX, nextY] = points[i + 2];
    return `Q${at([x, y])} ${at([(x + nextX) / 2, (y + nextY) / 2])}`;
  });
  return `L${at(points[0])}${bends.join('')}L${at(points[points.length - 1])}`;
}

/**
 * The `d` attribute of each moving path in the drawing, by its class.
 * @param {Pose} pose
 */
export function outlines({ diameters, velum }) {
  const walls = (/** @type {number} */ side) =>
    WALL.map(({ x, y, dx, dy, lift }, section) => {
      const reach = 62 * Math.tanh(diameters[section] / 2.8) * (side - lift);
      return /** @type {Point} */ ([x + dx * reach, y + dy * reach]);
    });
  const [roof, floor] = [walls(0), walls(1)];
  const [upperLip, lowerLip] = [roof[SECTIONS - 1][1], floor[SECTIONS - 1][1]];
  const jaw = 224 + 0.6 * (lowerLip - 213);
  const port = 17 * Math.min(1, velum / OPEN_VELUM);
  return {
    skull: `M132 420${curve(roof)}C364 ${upperLip - 3} 364 ${upperLip - 15} 356 ${upperLip - 21}
      C349 178 346 170 348 163C362 160 388 156 384 136C378 116 346 88 334 62C330 50 338 40 336 22
      C335 6 330 -8 324 -20L-20 -20L-20 420Z`,
    jaw: `M${floor[0][0]} 420${curve(floor)}C364 ${lowerLip + 4} 360 ${lowerLip + 21} 346 ${lowerLip + 25}
      C334 ${jaw + 34} 346 ${jaw + 52} 340 ${jaw + 70}C333 ${jaw + 94} 290 ${jaw + 94} 256 ${jaw + 98}
      C222 ${jaw + 104} 214 380 216 420Z`,
    tongue: `M${at(floor[TONGUE.root])}${curve(floor.slice(TONGUE.root, TONGUE.tip + 1))}
      C${floor[TONGUE.tip][0] + 6} ${floor[TONGUE.tip][1] + 16} 280 ${jaw + 34} 276 ${jaw + 54}
      C260 ${jaw + 76} 200 318 ${at(floor[TONGUE.root])}Z`,
    airway: `M132 420${curve(roof)}${curve(floor.toReversed())}L${floor[0][0]} 420Z`,
    port: `M${at(roof[15])}Q114 205 126 168L${126 + port} 172Q${114 + port} 196 ${121 + port} 238Z`,
    lower: `M${floor[39][0] - 5} ${jaw + 24}C309 ${jaw + 14} 312 ${jaw + 4} 317 ${jaw}C323 ${jaw + 8} 321 ${jaw + 24} 314 ${jaw + 27}Z`,
    folds: `M${at(roof[0])}L${at(floor[0])}`,
  };
}

/**
 * @param {SVGElement} drawing the inline SVG of the studio page
 * @param {Pose} pose
 */
export function drawMouth(drawing, pose) {
  for (const [part, outline] of Object.entries(outlines(pose))) {
    drawing.querySelector(`.${part}`)?.setAttribute('d', outline);
  }
  const lips = Math.min(1, pose.diameters[SECTIONS - 1]);
  const glow = {
    loudness: pose.loudness,
    voicing: pose.loudness * pose.voicing,
    oral: pose.loudness * lips,
    nasal: pose.loudness * Math.min(1, pose.velum / OPEN_VELUM),
  };
  for (const [name, value] of Object.entries(glow)) {
    drawing.style.setProperty(`--${name}`, value.toFixed(2));
  }
}
