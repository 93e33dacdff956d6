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
const TONGUE = { root: 7, tip: 38 };
const SHUT_VELUM = 0.01;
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

/**
 * One column of ROOF at every section, with its corners rounded off.
 * @param {number} column
 */
function alongRoof(column) {
  let values = Array.from({ length: SECTIONS }, (_, section) => {
    const next = ROOF.findIndex(([at], i) => i > 0 && at >= section);
    const [before, after] = [ROOF[next - 1], ROOF[next]];
    const share = (section - before[0]) / (after[0] - before[0]);
    return before[column] + share * (after[column] - before[column]);
  });
  for (let pass = 0; pass < 4; pass++) {
    values = values.map((value, i, all) =>
      i > 0 && i < SECTIONS - 1 ? (all[i - 1] + value + all[i + 1]) / 3 : value,
    );
  }
  return values;
}

const [XS, YS, BEARINGS] = [1, 2, 3].map(alongRoof);
const WALL = BEARINGS.map((degrees, section) => ({
  x: XS[section],
  y: YS[section],
  dx: Math.cos((degrees * Math.PI) / 180),
  dy: Math.sin((degrees * Math.PI) / 180),
  lift: 0.3 * Math.max(0, (section - 39) / 4), // the upper lip gives way too
}));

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
function outlines({ diameters, velum }) {
  const reaches = Array.from(diameters, (diameter) => 56 * Math.tanh(diameter / 2.6));
  const wall = (/** @type {number} */ side) =>
    WALL.map(({ x, y, dx, dy, lift }, section) => {
      const reach = reaches[section] * (side - lift);
      return /** @type {Point} */ ([x + dx * reach, y + dy * reach]);
    });
  const [roof, floor] = [wall(0), wall(1)];
  const [upperLip, lowerLip] = [roof[SECTIONS - 1][1], floor[SECTIONS - 1][1]];
  const jaw = 222 + 0.8 * (lowerLip - 213);
  const tongue = floor.slice(TONGUE.root, TONGUE.tip + 1);
  const [root, [tipX, tipY]] = [tongue[0], tongue[tongue.length - 1]];
  const port = 15 * Math.min(1, Math.max(0, velum - SHUT_VELUM) / OPEN_VELUM);
  return {
    skull: `M132 440${curve(roof)}C364 ${upperLip - 3} 364 ${upperLip - 15} 356 ${upperLip - 21}
      C349 178 346 170 348 163C362 160 388 156 384 136C378 116 346 88 334 62C330 50 338 40 336 22
      C335 6 330 -8 324 -20H0V440Z`,
    jaw: `M${floor[0][0]} 440${curve(floor)}C364 ${lowerLip + 4} 360 ${lowerLip + 21} 346 ${lowerLip + 25}
      C334 ${jaw + 34} 346 ${jaw + 52} 340 ${jaw + 70}C333 ${jaw + 94} 290 ${jaw + 94} 256 ${jaw + 98}
      C222 ${jaw + 104} 212 390 218 440Z`,
    tongue: `M${at(root)}${curve(tongue)}C${tipX + 9} ${tipY + 14} 286 ${jaw + 34} 280 ${jaw + 58}
      C272 ${jaw + 92} ${root[0] + 20} 350 ${at(root)}Z`,
    airway: `M${at(roof[0])}${curve(roof)}${curve(floor.toReversed())}Z`,
    port: `M121 256Q118 216 121 180H${121 + port}Q${118 + port} ${216 - port} ${121 + port} ${256 - 2.9 * port}Z`,
    lower: `M310 ${jaw + 26}C309 ${jaw + 14} 312 ${jaw + 4} 317 ${jaw}C323 ${jaw + 8} 321 ${jaw + 24} 314 ${jaw + 29}Z`,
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
