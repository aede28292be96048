// The overview, and filling the page.

/** @param {Figures} figures */
function headline({ materials, skipped }) {
  /** @type {[Verdict, string, string][]} */
  const phrases = [
    ["use", "gains from micromaps", "gain from micromaps"],
    ["fix", "should be fixed first", "should be fixed first"],
    ["opaque", "needs no alpha test", "need no alpha test"],
    ["skip", "is not worth a micromap", "are not worth micromaps"],
  ];
  if (!materials.length)
    return skipped.length
      ? "Nothing in this scene was baked."
      : "Nothing in this scene is alpha-tested, so it needs no micromaps.";
  const parts = [];
  for (const [verdict, one, many] of phrases) {
    const count = materials.filter((material) => material.verdict === verdict).length;
    if (count === materials.length)
      return count === 1
        ? `Its alpha-tested material ${one}.`
        : `${count === 2 ? "Both" : `All ${whole(count)}`} alpha-tested materials ${many}.`;
    if (count) parts.push(counted(count, one, many));
  }
  return `Of ${whole(materials.length)} alpha-tested materials, ${new Intl.ListFormat("en-GB").format(parts)}.`;
}

/** @param {string} label @param {string} value @param {string} note */
function tile(label, value, note) {
  return element(
    "div",
    "card",
    element("p", "eyebrow", label),
    element("strong", "", value),
    element("p", "note", note),
  );
}

/** @param {Figures} figures */
function tiles({ render, bytes, triangles, unknown_share }) {
  const made = [
    tile("Memory", size(bytes), `for ${counted(triangles, "triangle")}`),
    tile("Still unknown", percent(unknown_share), "of the surface area"),
  ];
  if (render && render.alpha_tests_saved !== null)
    made.unshift(tile("Alpha tests saved", percent(render.alpha_tests_saved), "counted in the render"));
  if (render) made.push(tile("Pixels changed", whole(render.differing_pixels), "micromaps off against on"));
  return made;
}

/** @param {Figures} figures */
function showReport(figures) {
  document.title = `${figures.scene}: micromap report`;
  byId("scene").append(named(figures.scene));
  byId("top").append(picture("off", "The scene") ?? "");
  byId("headline").append(headline(figures));
  byId("footer").append(`Made by Dapple ${figures.version}. This page is one file, and uses no network.`);
  for (const { passed, message } of figures.checks)
    if (!passed) byId("alerts").append(element("p", "card alert", message));
  byId("materials").append(materialsSection(figures));
  byId("renders").append(rendersSection(figures));
  byId("devices").append(devicesSection(figures));
  byId("settings").append(
    element(
      "div",
      "card",
      snippet(figures.config || "# No config: this bake used the defaults, and no verdict has a rule.\n"),
    ),
  );
  byId("record").append(recordSection(figures));
  if (figures.materials.length) {
    byId("tiles").append(...tiles(figures));
    return;
  }
  for (const id of ["devices", "settings", "checklist", ...(figures.skipped.length ? [] : ["materials"])]) {
    byId(id).remove();
    document.querySelector(`nav a[href="#${id}"]`)?.remove();
  }
}

showReport(JSON.parse(byId("figures").textContent ?? ""));
