// Bytes against what stays unknown or goes wrong, for each level of one material.

/** @typedef {{level: number, states: number, bytes: number, share: number, scene: Result | null}} Option */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {Material} material @returns {Option[][]} four states, then two */
function optionsOf(material) {
  return [
    material.levels.map(({ level, bytes, unknown_share, scene }) => ({
      level,
      scene,
      states: 4,
      bytes,
      share: unknown_share,
    })),
    material.two_state_levels.map(({ level, bytes, estimated_error, scene }) => ({
      level,
      scene,
      states: 2,
      bytes,
      share: estimated_error,
    })),
  ];
}

/** @param {Option} option */
function describeOption({ level, states, bytes, share }) {
  const outcome = states === 4 ? `${percent(share)} unknown` : `about ${percent(share)} wrong`;
  return `Level ${level}, ${states}-state: ${size(bytes)}, ${outcome}`;
}

/** Bytes go by their logarithm, and shares by their square root, which spreads the small ones.
 * @param {{bytes: number, share: number}[]} points */
function chartAxes(points) {
  const left = 40,
    right = 404,
    top = 16,
    bottom = 276,
    inset = 12;
  const powers = points.map(({ bytes }) => Math.log2(Math.max(bytes, 1)));
  const low = Math.floor(Math.min(...powers)),
    high = Math.max(Math.ceil(Math.max(...powers)), low + 1);
  const most = Math.max(...points.map(({ share }) => share));
  const ticks = [0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1];
  const ceiling = ticks.find((tick) => tick >= Math.max(most, 0.05)) ?? 1;
  /** @param {number} bytes */
  const x = (bytes) =>
    left + inset + ((Math.log2(Math.max(bytes, 1)) - low) / (high - low)) * (right - left - 2 * inset);
  /** @param {number} share */
  const y = (share) => bottom - Math.sqrt(share / ceiling) * (bottom - top);

  const grid = svgElement("g", {});
  for (const share of ticks.filter((tick) => tick <= ceiling))
    grid.append(
      svgElement("line", { class: "grid", x1: left, x2: right, y1: y(share), y2: y(share) }),
      svgElement("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    );
  for (let power = low; power <= high; power += Math.ceil((high - low) / 6))
    grid.append(
      svgElement("text", { x: x(2 ** power), y: bottom + 24, "text-anchor": "middle" }, size(2 ** power)),
    );
  return { x, y, grid };
}

/** Its label goes above or below, wherever the levels leave more room.
 * @param {number} x @param {number} y @param {number[][]} taken @param {string} label */
function bakeMarker(x, y, taken, label) {
  const aside = Math.min(14, 388 - x);
  /** @param {number} drop */
  const room = (drop) =>
    Math.min(
      12,
      ...taken.map(([tx, ty]) => Math.max(Math.abs(tx - x - aside) - 28, Math.abs(ty - y - drop + 4))),
    );
  const below = y < 34 || (y < 255 && room(27) > room(-17));
  return svgElement(
    "g",
    { class: "chosen", transform: `translate(${x} ${y})` },
    svgElement("circle", { r: 11 }),
    svgElement("text", { x: aside, y: below ? 27 : -17, "text-anchor": "middle" }, label),
  );
}

/** The bake to mark on a material's chart: the suggested one if the verdict has a rule. @param {Material} material */
function markedBake(material) {
  const suggested = material.rule ? material.suggested : null;
  const { bytes, unknown_share } = suggested ?? material;
  // A 2-state bake has no unknown share, so it is marked at the error of its highest level.
  const twin = material.two_state_levels.find(({ level }) => level === material.max_level);
  const share = material.states === 4 ? unknown_share : (twin?.estimated_error ?? 0);
  return { bytes, share, label: suggested ? "Suggested" : "This bake" };
}

/**
 * @param {Material} material
 * @param {Option[][]} series
 * @param {(option: Option) => void} onPick
 */
function levelChart(material, series, onPick) {
  const marked = markedBake(material);
  const options = series.flat();
  const { x, y, grid } = chartAxes([...options, ...(marked.bytes ? [marked] : [])]);
  const chart = svgElement(
    "svg",
    { class: "chart", viewBox: "0 0 420 308", role: "group", "aria-label": "Levels" },
    grid,
  );
  /** @type {Map<Option, SVGElement>} */
  const points = new Map();

  /** A point that the next level would cover shrinks to a dot. @param {Option} option @param {Option} [next] */
  function point(option, next) {
    const crowded = next && Math.hypot(x(next.bytes) - x(option.bytes), y(next.share) - y(option.share)) < 13;
    const made = svgElement(
      "g",
      {
        class: crowded ? "point crowded" : "point",
        transform: `translate(${x(option.bytes)} ${y(option.share)})`,
        tabindex: 0,
        role: "button",
      },
      svgElement("title", {}, describeOption(option)),

      svgElement("circle", { class: "ring", r: 17 }),
      svgElement("circle", { class: "dot", r: crowded ? 3 : 7.5 }),
      svgElement("text", { y: 3.4, "text-anchor": "middle" }, String(option.level)),
    );
    made.addEventListener("click", (event) => {
      event.stopPropagation();
      onPick(option);
    });
    made.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPick(option);
    });
    points.set(option, made);
    return made;
  }

  // A finger is wider than a point, so a tap beside the points goes to the nearest.
  const reach = 30;
  chart.addEventListener("click", ({ clientX, clientY }) => {
    const box = chart.getBoundingClientRect();
    const scale = box.width / 420;
    /** @param {Option} option */
    const distance = ({ bytes, share }) =>
      Math.hypot(box.left + x(bytes) * scale - clientX, box.top + y(share) * scale - clientY);
    const nearest = options.reduce((best, option) => (distance(option) < distance(best) ? option : best));
    if (distance(nearest) < reach) onPick(nearest);
  });

  const taken = options.map(({ bytes, share }) => [x(bytes), y(share)]);
  if (marked.bytes) chart.append(bakeMarker(x(marked.bytes), y(marked.share), taken, marked.label));
  for (const line of [...series].reverse())
    chart.append(
      svgElement(
        "g",
        { class: line === series[0] ? "four" : "two" },
        svgElement("polyline", {
          points: line.map(({ bytes, share }) => `${x(bytes)},${y(share)}`).join(" "),
        }),
        ...line.map((option, i) => point(option, line[i + 1])),
      ),
    );
  return { chart, points };
}
