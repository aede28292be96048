// Numbers in words, and the pieces that every section is made of. Text only ever enters the page as text
// nodes, so a name cannot become markup.

/** @typedef {Node | string | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  for (const child of children) if (child !== null) made.append(child);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** A name from the scene, whose direction of writing stays its own. @param {string} name */
function named(name) {
  return element("bdi", "", name || "(unnamed)");
}

/** @param {string} label @param {() => void} action */
function button(label, action) {
  const made = element("button", "", label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} label @param {string[]} options @param {(index: number) => void} onChange */
function dropdown(label, options, onChange) {
  const select = element("select", "", ...options.map((text) => element("option", "", text)));
  select.addEventListener("change", () => onChange(select.selectedIndex));
  return { select, labelled: element("label", "dropdown", label, select) };
}

/** @param {string} name @param {string} description */
function picture(name, description) {
  const data = document.getElementById(`picture-${name}`);
  if (!(data instanceof HTMLDataElement)) return null;
  return Object.assign(new Image(), { src: data.value, alt: description, draggable: false });
}

/** @param {number} value */
function whole(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} count @param {string} one @param {string} [many] */
function counted(count, one, many = `${one}s`) {
  return `${whole(count)} ${count === 1 ? one : many}`;
}

/** Never rounds a little to none, or nearly all to all. @param {number} share */
function percent(share) {
  if (share > 1e-9 && share < 0.0005) return "<0.1%";
  if (share > 0.9995 && share < 1 - 1e-9) return ">99.9%";
  return `${Number((100 * share).toFixed(1))}%`;
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 3);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))}\u00a0${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {number} seconds */
function duration(seconds) {
  return seconds < 0.9995 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(2)} s`;
}

/** @type {Record<Verdict, string>} */
const verdictLabels = {
  fix: "Fix first",
  use: "Use micromaps",
  opaque: "No test needed",
  skip: "Not worth it",
};

/** @param {Verdict} tone @param {string} [label] */
function pill(tone, label = verdictLabels[tone]) {
  return element("span", `pill ${tone}`, label);
}

/** @param {Stats} stats @returns {[string, number][]} */
function stateShares({ shares, unknown_share }) {
  return [
    ["opaque", shares.opaque],
    ["transparent", shares.transparent],
    ["unknown", unknown_share],
  ];
}

/** @param {Stats} stats */
function stateBar(stats) {
  const bar = element("span", "bar");
  for (const [state, share] of stateShares(stats))
    bar.appendChild(element("span", `state-${state}`)).style.width = `${100 * share}%`;
  return bar;
}

/** @param {string} swatch its class @param {...Child} label */
function legendEntry(swatch, ...label) {
  return element("span", "", element("i", swatch), ...label);
}

/**
 * Rows come a page at a time, as a scene can have thousands.
 * @template Item
 * @param {Item[]} items
 * @param {[heading: string, classes: string, cell: (item: Item) => Child][]} columns
 */
function table(items, columns) {
  const pageRows = 25;
  const head = element("tr", "", ...columns.map(([heading, classes]) => element("th", classes, heading)));
  const body = element("tbody", "");
  const more = button("", () => showRows(4 * body.rows.length));
  more.className = "more";

  /** @param {number} count */
  function showRows(count) {
    for (const item of items.slice(body.rows.length, count))
      body.append(
        element(
          "tr",
          "",
          ...columns.map(([heading, classes, cell]) => {
            const made = element("td", classes, cell(item));
            made.dataset.heading = heading; // A narrow window shows it before each cell.
            return made;
          }),
        ),
      );
    more.textContent = `Show more (${whole(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  }
  showRows(pageRows);
  return element(
    "div",
    "",
    element("div", "scroller", element("table", "", element("thead", "", head), body)),
    more,
  );
}

/** @param {[term: string, value: Child][]} rows those with a null value are left out */
function facts(rows) {
  const shown = rows.filter(([, value]) => value !== null);
  return element(
    "dl",
    "",
    ...shown.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]),
  );
}
