// One material: its verdict, and the evidence for it.

/** @param {Material} material */
function describeBake(material) {
  const { min_level: low, max_level: high } = material;
  const levels = low === high ? `level ${high}` : `levels ${low}\u2013${high}`;
  if (!material.bytes) return "This bake gives it no micromap.";
  return `This bake: ${material.records ? levels : "whole triangles only"}, ${material.states}-state, ${describeResult(material)}.`;
}

/** @param {Material} material */
function wasMadeMask({ look_change, mode }) {
  return look_change !== null && mode === "MASK";
}

/** What this bake gives the material, and what the suggested config does. @param {Material} material */
function outcomes(material) {
  const { rule, suggested, look_change } = material;
  const changes = wasMadeMask(material)
    ? "It was made a mask, so its look changes"
    : "As a mask, its look would change";
  return element(
    "div",
    "outcomes",
    element("p", "", describeBake(material)),
    rule && suggested
      ? element(
          "p",
          "",
          "With ",
          element("code", "", rule),
          `, as in the config: ${describeResult(suggested)}.`,
        )
      : null,
    rule?.startsWith("skip") ? element("p", "", "The config leaves it unbaked.") : null,
    look_change === null
      ? null
      : element(
          "p",
          "",
          `${changes} on `,
          element("strong", "", percent(look_change)),
          " of its visible surface, against the source file.",
        ),
  );
}

/** @param {Material} material */
function levelsPanel(material) {
  if (!material.levels.length) return null;
  if (material.levels.length < 2 && material.levels[0].unknown_share < 0.01)
    return element("p", "note", "Whole triangles settle it, so there is no level to choose.");
  const series = optionsOf(material);
  const options = series.flat();
  const chosen = () => {
    const kept = chosenLevels.get(material);
    return options.find(({ level, states }) => level === kept?.level && states === kept.states);
  };
  const { chart, points } = levelChart(material, series, (option) =>
    chooseLevel(material, option === chosen() ? null : option),
  );
  const { select, labelled } = dropdown("Level", ["As suggested", ...options.map(describeOption)], (i) =>
    chooseLevel(material, options[i - 1] ?? null),
  );
  const picked = element("p", "pick");
  const link = Object.assign(element("a", "", "the config"), { href: "#settings" });

  function show() {
    const option = chosen();
    for (const [other, point] of points) point.setAttribute("aria-pressed", String(other === option));
    select.selectedIndex = option ? options.indexOf(option) + 1 : 0;
    picked.replaceChildren(
      option ? `${describeOption(option)}. It is now in ` : "Choose a level to put it in ",
      link,
      ".",
    );
  }
  const afterRule = material.rule && !/^(skip|level|no budget)/.test(material.rule);
  const panel = element(
    "div",
    "levels",
    element(
      "div",
      "row heading",
      element(
        "h4",
        "",
        "What each level costs",
        ...(afterRule ? [", with ", element("code", "", material.rule)] : []),
      ),
    ),
    chart,
    element(
      "div",
      "row legend",
      legendEntry("four", "4-state: exact; the share left unknown"),
      material.two_state_levels.length
        ? legendEntry("two", "2-state: no alpha test; the share that is wrong, estimated")
        : null,
    ),
    labelled,
    picked,
    element(
      "p",
      "note",
      "Each level cuts the micro-triangles of the last in four. ",
      material.levels[0].scene
        ? "Each point is a bake of the scene."
        : "Each point is a bake of this material alone.",
    ),
  );
  panel.addEventListener("refresh", show);
  show();
  return panel;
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
        "In this bake, only amber still needs the alpha test. Grey is unused. Click to zoom, drag to pan.",
      ),
    )
  );
}

/** @param {Material} material */
function meshTable(material) {
  const differing = material.meshes.filter(({ reason }) => reason);
  const rest = material.meshes.filter(({ reason }) => !reason);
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
        ["Why", "prose", (mesh) => named(mesh.reason ?? "As for the material.")],
      ],
    ),
  );
  details.open = differing.length > 0 && material.meshes.length <= 8;
  return details;
}

/** @param {Material} material @param {string} label its name, made unique */
function materialCard(material, label) {
  const test =
    material.cutoff === null
      ? `${material.mode} (see-through by its alpha)`
      : `${material.mode} (cut out below alpha ${Number(material.cutoff.toFixed(3))})`;
  const shares = stateShares(material).map(([state, share]) =>
    legendEntry(`state-${state}`, element("b", "", percent(share)), ` ${state}`),
  );
  const panels = [statesPanel(material), levelsPanel(material)].filter((panel) => panel !== null);
  return element(
    "article",
    "card stack",
    element(
      "div",
      "",
      element("div", "row", element("h3", "", named(label)), pill(material.verdict)),
      element("p", "reason", material.reason),
      element("p", "remedy", material.remedy, " ", material.also),
      element(
        "p",
        "note",
        `${test} \u00b7 ${counted(material.triangles, "triangle")} \u00b7 ${percent(material.area_share)} of the alpha-tested area`,
        ...(material.alpha_image ? [" \u00b7 ", named(material.alpha_image)] : []),
        material.transcodes && ` \u00b7 holds for its Basis image transcoded to ${material.transcodes}`,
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
    outcomes(material),
    panels.length ? element("div", "columns", ...panels) : null,
    meshTable(material),
  );
}
