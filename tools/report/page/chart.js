// Bytes against what stays unknown or goes wrong, for each level of one material.

/** @typedef {{level: number, states: number, bytes: number, share: number}} Option */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {Material} material @returns {Option[][]} four states, then two */
function optionsOf(material) {
  return [
    material.levels.map(({ level, bytes, unknown_share }) => ({
      level,
      states: 4,
      bytes,
      share: unknown_share,
    })),
    material.two_state_levels.map(({ level, bytes, estimated_error }) => ({
      level,
      states: 2,
      bytes,
      share: estimated_error,
    })),
  ];
}

/** @param {Option} option */
function describeOption({ level, states, bytes, share }) {
  const outcome =
    states === 4 ? `${percent(share)} unknown, exact` : `about ${percent(share)} wrong, no alpha test`;
  return `Level ${level}, ${states}-state: ${size(bytes)}, ${outcome}.`;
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

  const grid = shape("g", {});
  for (const share of ticks.filter((tick) => tick <= ceiling))
    grid.append(
      shape("line", { class: "grid", x1: left, x2: right, y1: y(share), y2: y(share) }),
      shape("text", { x: left - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    );
  for (let power = low; power <= high; power += Math.ceil((high - low) / 6))
    grid.append(
      shape("text", { x: x(2 ** power), y: bottom + 24, "text-anchor": "middle" }, size(2 ** power)),
    );
  return { x, y, grid };
}

/** Its label goes above or below, wherever the levels leave more room.
 * @param {number} x @param {number} y @param {number[][]} taken */
function chosenMarker(x, y, taken) {
  const aside = Math.min(14, 388 - x);
  /** @param {number} drop */
  const room = (drop) =>
    Math.min(
      12,
      ...taken.map(([tx, ty]) => Math.max(Math.abs(tx - x - aside) - 28, Math.abs(ty - y - drop + 4))),
    );
  const below = y < 34 || (y < 255 && room(27) > room(-17));
  return shape(
    "g",
    { class: "chosen", transform: `translate(${x} ${y})` },
    shape("circle", { r: 11 }),
    shape("text", { x: aside, y: below ? 27 : -17, "text-anchor": "middle" }, "This bake"),
  );
}

/** @param {Material} material @param {(option: Option | null) => void} onPick null for the bake itself */
function levelChart(material, onPick) {
  const series = optionsOf(material);
  // A 2-state bake has no unknown share, so it is marked at the error of its highest level.
  const twin = series[1].find(({ level }) => level === material.max_level);
  const chosen = {
    bytes: material.bytes,
    share: material.states === 4 ? material.unknown_share : (twin?.share ?? 0),
  };
  const { x, y, grid } = chartAxes([...series.flat(), ...(chosen.bytes ? [chosen] : [])]);
  const chart = shape(
    "svg",
    { class: "chart", viewBox: "0 0 420 308", role: "group", "aria-label": "Levels" },
    grid,
  );

  /** A point that the next level would cover shrinks to a dot. @param {Option} option @param {Option} [next] */
  function point(option, next) {
    const crowded = next && Math.hypot(x(next.bytes) - x(option.bytes), y(next.share) - y(option.share)) < 13;
    const made = shape(
      "g",
      {
        class: crowded ? "point crowded" : "point",
        transform: `translate(${x(option.bytes)} ${y(option.share)})`,
        tabindex: 0,
        role: "button",
        "aria-pressed": "false",
      },
      shape("title", {}, describeOption(option)),
      shape("circle", { r: crowded ? 3 : 7.5 }),
      shape("text", { y: 3.4, "text-anchor": "middle" }, String(option.level)),
    );
    const toggle = () => {
      const pressed = made.getAttribute("aria-pressed") !== "true";
      for (const other of chart.querySelectorAll(".point"))
        other.setAttribute("aria-pressed", String(pressed && other === made));
      onPick(pressed ? option : null);
    };
    made.addEventListener("click", toggle);
    made.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
    return made;
  }
  const taken = series.flat().map(({ bytes, share }) => [x(bytes), y(share)]);
  if (chosen.bytes) chart.append(chosenMarker(x(chosen.bytes), y(chosen.share), taken));
  for (const options of [...series].reverse()) {
    const line = shape("polyline", {
      points: options.map(({ bytes, share }) => `${x(bytes)},${y(share)}`).join(" "),
    });
    chart.append(
      shape(
        "g",
        { class: options === series[0] ? "four" : "two" },
        line,
        ...options.map((option, i) => point(option, options[i + 1])),
      ),
    );
  }
  return chart;
}
