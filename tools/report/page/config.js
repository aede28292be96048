// The one config that the page offers, and the levels that the reader has chosen for it.

/** @type {Map<Material, Option>} */
const chosenLevels = new Map();

/** @param {Material} material @param {Option | null} option null to go back to the suggestion */
function chooseLevel(material, option) {
  if (option) chosenLevels.set(material, option);
  else chosenLevels.delete(material);
  for (const view of document.querySelectorAll(".levels, .config")) view.dispatchEvent(new Event("refresh"));
}

/** A later rule wins, so a chosen level replaces what its material's verdict suggests. @param {Figures} figures */
function configText({ config, level_config }) {
  if (!chosenLevels.size) return config || "# The defaults need no settings.\n";
  const rules = [...chosenLevels].map(([{ selector, rule }, { level, states }]) => {
    const lines = [selector, `level: ${level}`, `states: ${states}`];
    if (rule?.startsWith("skip")) lines.push("skip: false");
    return `  - ${lines.join("\n    ")}\n`;
  });
  return level_config + rules.join("");
}

/** @param {Result} result */
function describeResult({ bytes, unknown_share }) {
  return `${size(bytes)}, ${percent(unknown_share)} unknown`;
}

/** Gives figures only for a config that was baked just as it stands. @param {Figures} figures */
function configOutcome({ suggested, suggestion_failed }) {
  const choices = [...chosenLevels.values()];
  const result = choices.length === 0 ? suggested : choices.length === 1 ? choices[0].scene : null;
  if (!result && choices.length)
    return [
      element(
        "p",
        "outcome",
        "The scene as a whole was not baked with these levels, so there is no total here. ",
        "Each material's own figures are under its chart, and ",
        element("code", "", "dapple bake"),
        " prints the total.",
      ),
    ];
  if (!result)
    return [element("p", "outcome", "This config cannot be baked: ", named(suggestion_failed ?? ""))];
  if (!choices.length && suggested?.unbaked_share === 1)
    return [element("p", "outcome", "This config bakes nothing, and leaves all to the alpha test.")];
  const line = element(
    "p",
    "outcome",
    "This config bakes ",
    element("strong", "", size(result.bytes)),
    ` (${counted(result.bytes, "byte")}), and leaves `,
    element("strong", "", percent(result.unknown_share)),
    " of what it bakes unknown.",
  );
  if (choices.length || !suggested) return [line];
  const { unbaked_share, larger_budget } = suggested;
  return [
    line,
    unbaked_share > 0
      ? element(
          "p",
          "note",
          `It leaves ${percent(unbaked_share)} of the alpha-tested area unbaked, to the alpha test.`,
        )
      : "",
    larger_budget
      ? element(
          "p",
          "note",
          "The default limits stop it early. With the line ",
          element("code", "", `budget: ${larger_budget.budget}`),
          "bytes" in larger_budget
            ? ` added, it bakes ${describeResult(larger_budget)}.`
            : ` added, it would leave an estimated ${percent(larger_budget.estimated_unknown_share)} unknown; that is too large to bake here.`,
        )
      : "",
  ];
}

/** @param {Figures} figures */
function configSection(figures) {
  const outcome = element("div", "");
  outcome.ariaLive = "polite";
  const code = element("pre", "");
  code.tabIndex = 0;
  // Where the browser refuses to copy, the text is left selected.
  const copy = button("Copy", () => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(configText(figures)).then(
      () => (copy.textContent = "Copied"),
      () => {},
    );
  });
  const download = button("Download", () => {
    const href = URL.createObjectURL(new Blob([configText(figures)], { type: "application/yaml" }));
    Object.assign(element("a", ""), {
      href,
      download: `${figures.scene.replace(/\.\w+$/, "")}.yaml`,
    }).click();
  });
  const undo = button("Forget the chosen levels", () =>
    [...chosenLevels.keys()].forEach((material) => chooseLevel(material, null)),
  );

  function show() {
    outcome.replaceChildren(...configOutcome(figures));
    code.textContent = configText(figures);
    copy.textContent = "Copy";
    undo.hidden = chosenLevels.size === 0;
  }
  const card = element(
    "div",
    "card stack config",
    outcome,
    code,
    element("div", "row", copy, download, undo),
  );
  card.addEventListener("refresh", show);
  show();
  return card;
}
