// The sections about the whole scene: renders, devices and the record.

/** @param {string} name @param {string} title */
function enlarge(name, title) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("enlarged"));
  const image = picture(name, title);
  if (!image) return;
  dialog.replaceChildren(
    zoomable(
      title,
      image,
      button("Close", () => dialog.close()),
    ),
  );
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  dialog.showModal();
}

/** @param {string} name @param {string} title @param {string} caption @param {Child} [overlay] */
function shot(name, title, caption, overlay = null) {
  const opener = element("button", "shot", picture(name, title), overlay);
  opener.ariaLabel = `Enlarge: ${title}`;
  opener.addEventListener("click", () => enlarge(name, title));
  return element("figure", "", opener, element("figcaption", "", element("strong", "", title), " ", caption));
}

/** @param {Figures} figures */
function rendersSection({ render, not_rendered, materials }) {
  if (!render) return element("p", "card", "The scene was not rendered: ", named(not_rendered ?? ""));
  const same = render.differing_pixels === 0;
  const masked = materials.some(wasMadeMask);
  const saved = render.alpha_tests_saved === null ? "" : `, ${percent(render.alpha_tests_saved)} fewer`;
  return element(
    "div",
    "card stack",
    element(
      "div",
      "columns",
      shot("off", "Micromaps off.", ""),
      shot(same ? "off" : "on", "Micromaps on.", ""),
      shot(
        "difference",
        "Difference.",
        `${whole(render.differing_pixels)} of ${counted(render.width * render.height, "pixel")}.`,
        same ? element("span", "", render.compared ? "No pixel differs" : "No ray met a micromap") : null,
      ),
    ),
    element(
      "div",
      "columns",
      shot("heat-off", "Alpha tests, off.", `${whole(render.off.alpha_tests)}.`),
      shot("heat-on", "Alpha tests, on.", `${whole(render.on.alpha_tests)}${saved}.`),
    ),
    element(
      "div",
      "",
      element(
        "div",
        "row legend",
        "Tests per sample, camera and shadow rays: 0",
        element("span", "heat"),
        `${render.hottest} or more`,
      ),
      masked
        ? element(
            "p",
            "note",
            "Both pictures show blends as the masks that they became. Each material says how much that changes its look.",
          )
        : null,
      render.textures_left_out
        ? element(
            "p",
            "note",
            `To save memory, the materials of ${counted(render.textures_left_out, "alpha texture")} are drawn coarsely, without micromaps, and are neither compared nor counted. The verifier checks them all.`,
          )
        : null,
      ...render.warnings.map((warning) => element("p", "note", named(warning))),
    ),
  );
}

/** @param {Device} device */
function deviceOutcome(device) {
  const lowered = `${counted(device.records_lowered, "record")} lowered`;
  const split = `Split into ${whole(device.micromaps)}${device.meshes_cut ? `, ${counted(device.meshes_cut, "mesh", "meshes")} cut` : ""}`;
  const changes = [
    device.records_lowered ? pill("fix", lowered) : null,
    device.micromaps > 1 ? pill("opaque", split) : null,
  ];
  return changes.some(Boolean) ? element("span", "row", ...changes) : pill("use", "Fits as it is");
}

/** @param {Device} device @param {Figures["usage"][0]} bar */
function levelOutcome(device, { level, states }) {
  const limit = states === 2 ? device.max_2_state_level : device.max_4_state_level;
  return level > limit ? pill("fix", `lowered to ${limit}`) : "fits";
}

/** @param {Figures} figures */
function devicesSection({ devices, usage }) {
  /** @param {Device} device */
  const nameOf = (device) => (device.lossy ? `${device.name}, lossy` : device.name);
  /** @param {Device} device @returns {[string, string, (bar: Figures["usage"][0]) => Child]} */
  const column = (device) => [nameOf(device), "", (bar) => levelOutcome(device, bar)];
  return element(
    "div",
    "card stack",
    table(devices, [
      ["Device", "", (device) => named(nameOf(device))],
      ["Outcome", "", deviceOutcome],
      [
        "Highest level, 2 / 4-state",
        "number",
        (device) => `${device.max_2_state_level} / ${device.max_4_state_level}`,
      ],
      ["Records", "number", (device) => whole(device.records)],
      ["Record limit", "number", ({ max_records }) => (max_records === null ? "none" : whole(max_records))],
      ["Memory", "number", (device) => size(device.bytes)],
      ["Unknown", "number", (device) => percent(device.unknown_share)],
    ]),
    usage.length
      ? element(
          "details",
          "",
          element("summary", "", "Level by level"),
          table(usage, [
            ["Records of", "", ({ level, states }) => `Level ${level}, ${states}-state`],
            ["Count", "number", ({ records }) => whole(records)],
            ...devices.map(column),
          ]),
        )
      : null,
  );
}

/** @param {Figures} figures */
function measuredFacts(figures) {
  const { render, verifier, machine } = figures;
  return facts([
    [
      "Memory",
      `${counted(figures.bytes, "byte")}: ${size(figures.state_bytes)} of states, ${size(figures.record_bytes)} of records, ${size(figures.index_bytes)} of indices`,
    ],
    ["Triangles", `${whole(figures.triangles)}, sharing ${counted(figures.records, "record")}`],
    [
      "States, by area",
      stateShares(figures)
        .map(([state, share]) => `${percent(share)} ${state}`)
        .join(", "),
    ],
    [
      "Verifier, which checks every known state",
      verifier.wrong_triangles
        ? `Wrong states in ${counted(verifier.wrong_triangles, "triangle")}`
        : "No wrong 4-state data",
    ],
    [
      "Alpha tests in the render",
      render && `${whole(render.off.alpha_tests)} off, ${whole(render.on.alpha_tests)} on`,
    ],
    [
      "Bake, decoding included",
      figures.bake_seconds === null
        ? "Not run: the micromaps came from a file"
        : duration(figures.bake_seconds),
    ],
    ["Verification", duration(verifier.seconds)],
    [
      "CPU render, states looked up in software",
      render &&
        `${duration(render.off.cpu_seconds)} off, ${duration(render.on.cpu_seconds)} on (${render.tracer}, one run each)`,
    ],
    ["Machine", `${machine.name}, ${counted(machine.threads, "thread")}, ${machine.instructions}`],
  ]);
}

/** @param {Figures} figures */
function recordSection(figures) {
  const error = figures.verifier.two_state_error;
  return element(
    "div",
    "stack",
    element(
      "div",
      "columns",
      element("div", "card", element("h4", "", "Measured"), measuredFacts(figures)),
      element(
        "div",
        "stack",
        element(
          "div",
          "card",
          element("h4", "", "Estimated"),
          facts([
            [
              "Alpha tests saved from any view",
              `About ${percent(1 - figures.unknown_share)}, if rays meet all surfaces evenly`,
            ],
            ["2-state area that is wrong", error === null ? null : `About ${percent(error)}`],
          ]),
        ),
        element(
          "div",
          "card",
          element("h4", "", "Not measured"),
          element(
            "p",
            "note",
            "Frame time and memory on micromap hardware. The CPU times say nothing about them: fewer alpha tests do not always make a faster frame, so time it in your engine.",
          ),
        ),
        element(
          "div",
          "card",
          element("h4", "", "Made with"),
          facts([
            ["Version", `Dapple ${figures.version}`],
            [
              "Settings",
              Object.keys(figures.settings).length
                ? element("code", "", JSON.stringify(figures.settings))
                : "The defaults",
            ],
            [
              "Checks",
              element(
                "span",
                "row",
                ...figures.checks.map(({ name, passed }) =>
                  pill(passed ? "use" : "fix", `${name} ${passed ? "passed" : "failed"}`),
                ),
              ),
            ],
          ]),
        ),
      ),
    ),
    element(
      "div",
      "card",
      table(figures.sources, [
        ["Source", "", ({ file }) => named(file)],
        ["Size", "number", ({ bytes }) => (bytes === null ? "missing" : size(bytes))],
        ["Hash (XXH128)", "hash number", ({ xxh128 }) => xxh128],
      ]),
    ),
  );
}
