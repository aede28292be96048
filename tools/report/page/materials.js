// The list of materials, and the verdict and evidence of the one that is open.

/** @param {Material} material */
function describeBake(material) {
  const { min_level: low, max_level: high } = material;
  const levels = low === high ? `level ${high}` : `levels ${low}\u2013${high}`;
  if (!material.bytes) return "This bake gives it no micromap.";
  return `This bake: ${material.records ? levels : "whole triangles only"}, ${material.states}-state, ${size(material.bytes)}.`;
}

/** @param {Material} material @param {Option | null} option */
function ruleFor(material, option) {
  const asBaked = [`max-level: ${material.max_level}`, `states: ${material.states}`];
  const lines = option
    ? [`level: ${option.level}`, `states: ${option.states}`]
    : material.rule
      ? [material.rule]
      : asBaked;
  return `materials:\n  - ${[material.selector, ...lines].join("\n    ")}\n`;
}

/** @param {Material} material */
function choicePanel(material) {
  const picked = element("div", "");
  /** @param {Option | null} option */
  const show = (option) =>
    picked.replaceChildren(
      element(
        "p",
        "pick",
        option ? describeOption(option) : describeBake(material),
        !option && material.rule ? " Suggested:" : null,
      ),
      // With no record, the bake has no level to keep: level 0 would outlive the repair of the asset.
      option || material.rule || material.records ? snippet(ruleFor(material, option)) : "",
    );
  show(null);
  if (material.levels.length < 2 && material.levels[0].unknown_share < 0.01)
    return element(
      "div",
      "",
      picked,
      element("p", "note", "Whole triangles settle it, so there is no level to choose."),
    );
  return element(
    "div",
    "",
    element("div", "row heading", element("h4", "", "What each level costs")),
    levelChart(material, show),
    element(
      "div",
      "row legend",
      legendEntry("four", "4-state: unknown"),
      material.two_state_levels.length ? legendEntry("two", "2-state: wrong (estimated)") : null,
    ),
    picked,
    element("p", "note", "Click a level for its rule, to add to the settings to keep."),
  );
}

/** @param {Material} material */
function statesPanel(material) {
  const image = picture(String(material.index), "The alpha texture, coloured by micro-triangle state");
  return (
    image &&
    element(
      "figure",
      "",
      zoomable("States over the alpha texture", image),
      element(
        "figcaption",
        "",
        "Only amber still needs the alpha test. Grey is unused. Click to zoom, drag to pan.",
      ),
    )
  );
}

/** @param {Material} material */
function meshTable(material) {
  const differing = material.meshes.filter(({ cause }) => cause !== material.cause);
  const rest = material.meshes.filter(({ cause }) => cause === material.cause);
  const details = element(
    "details",
    "",
    element(
      "summary",
      "",
      counted(material.meshes.length, "mesh", "meshes"),
      differing.length ? `, ${whole(differing.length)} with another verdict` : null,
    ),
    table(
      [...differing, ...rest],
      [
        ["Mesh", "", (mesh) => named(mesh.primitive ? `${mesh.name} [${mesh.primitive}]` : mesh.name)],
        ["Triangles", "number", (mesh) => whole(mesh.triangles)],
        ["Instances", "number", (mesh) => whole(mesh.instances)],
        ["Verdict", "", (mesh) => pill(mesh.verdict)],
        ["Why", "prose", (mesh) => named(mesh.reason)],
      ],
    ),
  );
  details.open = differing.length > 0 && material.meshes.length <= 8;
  return details;
}

/** @param {Material} material */
function materialCard(material) {
  const test =
    material.cutoff === null ? material.mode : `${material.mode} at ${Number(material.cutoff.toFixed(3))}`;
  const shares = stateShares(material).map(([state, share]) =>
    legendEntry(`state-${state}`, element("b", "", percent(share)), ` ${state}`),
  );
  return element(
    "article",
    "card stack",
    element(
      "div",
      "",
      element("div", "row", element("h3", "", named(material.name)), pill(material.verdict)),
      element("p", "reason", material.reason),
      material.remedy && element("p", "remedy", material.remedy, " ", material.also),
      element(
        "p",
        "note",
        `${test} \u00b7 ${counted(material.triangles, "triangle")} \u00b7 ${percent(material.area_share)} of the alpha-tested area`,
        ...(material.alpha_image ? [" \u00b7 ", named(material.alpha_image)] : []),
      ),
    ),
    element(
      "div",
      "",
      stateBar(material),
      element("div", "row legend", ...shares),
      material.allow_opaque
        ? null
        : element(
            "p",
            "note",
            "Its visible side stays unknown on purpose, so that the shader sees those hits: allow-opaque is off, as it is for transmissive materials.",
          ),
    ),
    element("div", "columns", statesPanel(material), choicePanel(material)),
    meshTable(material),
  );
}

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

/** The largest surfaces come first, as they cost the most rays. @param {Material[]} all */
function materialBrowser(all) {
  const materials = [...all].sort((a, b) => b.area_share - a.area_share);
  if (materials.length === 1) return element("div", "browser single", materialCard(materials[0]));
  const open = element("div", "");
  const choices = materials.map((material) => {
    const choice = element(
      "button",
      `choice ${material.verdict}`,
      element("strong", "", named(material.name)),
      element("span", "row", element("b", "", verdictLabels[material.verdict]), size(material.bytes)),
      stateBar(material),
    );
    choice.addEventListener("click", () => {
      for (const other of choices) other.ariaCurrent = String(other === choice);
      open.replaceChildren(materialCard(material));
    });
    return choice;
  });
  choices[0].click();
  const filters = materials.length > 8 ? materialFilters(materials, choices) : [];
  return element(
    "div",
    "browser",
    element("div", "card stack chooser", ...filters, element("div", "choices", ...choices)),
    open,
  );
}

/** @param {Figures} figures */
function materialsSection({ materials, skipped }) {
  return element(
    "div",
    "stack",
    materials.length ? materialBrowser(materials) : null,
    skipped.length
      ? element(
          "div",
          "card",
          element("h4", "", "Not baked"),
          table(skipped, [
            ["Mesh", "", ({ name }) => named(name)],
            ["Material", "", ({ material }) => named(material)],
            ["Why", "prose", ({ reason }) => named(reason)],
          ]),
        )
      : null,
  );
}
