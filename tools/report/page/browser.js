// The list of materials, and which of them is open.

/** A search box and a button for each verdict. @param {Material[]} materials @param {HTMLElement[]} choices */
function materialFilters(materials, choices) {
  const search = Object.assign(element("input", ""), {
    type: "search",
    placeholder: "Find a material",
    ariaLabel: "Find a material",
  });
  const nothing = element("p", "note", "No material matches.");
  const chips = element("div", "row");
  /** @type {string | null} */
  let wanted = null;

  function apply() {
    const words = search.value.toLowerCase();
    materials.forEach(({ name, verdict }, i) => {
      choices[i].hidden = !name.toLowerCase().includes(words) || (wanted !== null && verdict !== wanted);
    });
    nothing.hidden = choices.some((choice) => !choice.hidden);
  }
  for (const [verdict, label] of Object.entries(verdictLabels)) {
    const count = materials.filter((material) => material.verdict === verdict).length;
    const chip = button(`${label} ${whole(count)}`, () => {
      wanted = wanted === verdict ? null : verdict;
      for (const other of chips.children) other.ariaPressed = String(other === chip && wanted !== null);
      apply();
    });
    if (count) chips.append(chip);
  }
  search.addEventListener("input", apply);
  apply();
  return [search, chips, nothing];
}

/** Materials of one name are told apart by their place in the file. @param {Material[]} materials */
function uniqueLabels(materials) {
  const uses = new Map();
  for (const { name } of materials) uses.set(name.trim(), (uses.get(name.trim()) ?? 0) + 1);
  return materials.map(({ name, index }) => (uses.get(name.trim()) > 1 ? `${name} #${index}` : name));
}

const verdictOrder = Object.keys(verdictLabels);

/** The largest surfaces come first by default, as they cost the most rays.
 * @type {[string, (a: Material, b: Material) => number][]} */
const materialOrders = [
  ["Area", (a, b) => b.area_share - a.area_share],
  ["Unknown share", (a, b) => b.unknown_share - a.unknown_share],
  ["Memory", (a, b) => b.bytes - a.bytes],
  ["Verdict", (a, b) => verdictOrder.indexOf(a.verdict) - verdictOrder.indexOf(b.verdict)],
  ["Name", (a, b) => a.name.localeCompare(b.name, "en", { numeric: true })],
];

/** On paper every material shows: as a card if it has a chart or a picture, else as a row.
 * @param {Material[]} materials @param {string[]} labels */
function printedMaterials(materials, labels) {
  const all = materials.map((material, i) => ({ material, label: labels[i] }));
  /** @param {{material: Material}} entry */
  const isDetailed = ({ material }) =>
    material.levels.length > 0 || document.getElementById(`picture-${material.index}`) !== null;
  const rest = all.filter((entry) => !isDetailed(entry));
  return [
    ...all.filter(isDetailed).map(({ material, label }) => materialCard(material, label)),
    rest.length
      ? table(rest, [
          ["Material", "", ({ label }) => named(label)],
          ["Memory", "number", ({ material }) => size(material.bytes)],
          ["Unknown", "number", ({ material }) => percent(material.unknown_share)],
          ["Verdict", "", ({ material }) => pill(material.verdict)],
          ["Why", "prose", ({ material }) => named(`${material.reason} ${material.remedy ?? ""}`)],
        ])
      : "",
  ];
}

/** @param {Material[]} all */
function materialBrowser(all) {
  const materials = [...all].sort(materialOrders[0][1]);
  const labels = uniqueLabels(materials);
  if (materials.length === 1) return materialCard(materials[0], labels[0]);
  const open = element("div", "");
  const choices = materials.map((material, i) => {
    const choice = element(
      "button",
      `choice ${material.verdict}`,
      element("strong", "", named(labels[i])),
      element("b", "", verdictLabels[material.verdict]),
      element(
        "span",
        "row",
        element("span", "", `${percent(material.unknown_share)} unknown`),
        size(material.bytes),
      ),
      stateBar(material),
    );
    choice.addEventListener("click", () => {
      for (const other of choices) other.ariaCurrent = String(other === choice);
      open.replaceChildren(materialCard(material, labels[i]));
    });
    return choice;
  });
  choices[0].click();
  const list = element("div", "choices", ...choices);
  const { labelled } = dropdown(
    "Sort by",
    materialOrders.map(([name]) => name),
    (order) => {
      const places = [...materials.keys()].sort((a, b) =>
        materialOrders[order][1](materials[a], materials[b]),
      );
      for (const place of places) list.append(choices[place]);
      list.scrollTop = 0;
    },
  );
  const filters = materials.length > 8 ? materialFilters(materials, choices) : [];
  const printed = element("div", "stack printed");
  printed.addEventListener("fill", () => printed.replaceChildren(...printedMaterials(materials, labels)));
  return element(
    "div",
    "",
    element("div", "browser", element("div", "card stack chooser", ...filters, labelled, list), open),
    printed,
  );
}

/** @param {Figures} figures */
function materialsSection({ materials, skipped, unbaked_share }) {
  return element(
    "div",
    "stack",
    materials.length ? materialBrowser(materials) : null,
    skipped.length
      ? element(
          "div",
          "card",
          element(
            "h4",
            "",
            `Not baked: ${percent(unbaked_share)} of the alpha-tested area, counted as unknown`,
          ),
          table(skipped, [
            ["Mesh", "", ({ name }) => named(name)],
            ["Material", "", ({ material }) => named(material)],
            ["Why", "prose", ({ reason }) => named(reason)],
          ]),
        )
      : null,
  );
}
