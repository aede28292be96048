// The overview, and filling the page.

/** @param {Figures} figures */
function headline({ materials, skipped, unbaked_share }) {
  const kind = skipped.length ? "baked" : "alpha-tested";
  const rest = unbaked_share > 0 ? ` ${percent(unbaked_share)} of the alpha-tested area is not baked.` : "";
  /** @type {[Verdict, string, string][]} */
  const phrases = [
    ["use", "gains from micromaps", "gain from micromaps"],
    ["fix", "should be fixed first", "should be fixed first"],
    ["opaque", "needs no alpha test", "need no alpha test"],
    ["skip", "is not worth a micromap", "are not worth micromaps"],
  ];
  if (!materials.length)
    return skipped.length
      ? "Nothing in this scene was baked, so all of it still needs the alpha test."
      : "Nothing in this scene is alpha-tested, so it needs no micromaps.";
  const parts = [];
  for (const [verdict, one, many] of phrases) {
    const count = materials.filter((material) => material.verdict === verdict).length;
    if (count === materials.length)
      return count === 1
        ? `Its ${kind} material ${one}.${rest}`
        : `${count === 2 ? "Both" : `All ${whole(count)}`} ${kind} materials ${many}.${rest}`;
    if (count) parts.push(counted(count, one, many));
  }
  return `Of ${whole(materials.length)} ${kind} materials, ${new Intl.ListFormat("en-GB").format(parts)}.${rest}`;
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
function tiles({ render, bytes, triangles, unknown_share, unbaked_share, materials }) {
  const unbaked = unbaked_share > 0 ? `, counting ${percent(unbaked_share)} that is not baked` : "";
  const made = [
    tile("Memory", size(bytes), `for ${counted(triangles, "triangle")}`),
    tile("Still unknown", percent(unknown_share), `of the area needs the alpha test${unbaked}`),
  ];
  if (render && render.alpha_tests_saved !== null)
    made.unshift(tile("Alpha tests saved", percent(render.alpha_tests_saved), "counted in the render"));
  if (render?.compared)
    made.push(tile("Pixels changed", whole(render.differing_pixels), "micromaps off against on"));
  const masked = materials.filter(wasMadeMask);
  if (masked.length) {
    const most = Math.max(...masked.map(({ look_change }) => look_change ?? 0));
    const where =
      masked.length > 1
        ? `the most changed of ${whole(masked.length)} blends made masks`
        : "the blend made a mask";
    made.push(tile("Look changed", percent(most), `of ${where}, against the source`));
  }
  return made;
}

/** @param {Figures} figures @returns {(Node | string)[]} */
function describeOrigin({ micromaps_from, pack, scene_has_micromaps }) {
  if (micromaps_from === "pack")
    return ["This report judges the micromaps stored in ", named(pack ?? ""), "."];
  if (micromaps_from === "scene") return ["This report judges the micromaps stored in the file."];
  return [
    `This report judges a new bake${scene_has_micromaps ? ", not the micromaps stored in the file" : ", as the file holds no micromaps"}.`,
  ];
}

/** One line for each kind, which opens to show the others.
 * @param {Figures["scene_warnings"][string]} kind */
function warningLine({ count, messages: [first, ...others] }) {
  if (count === 1) return element("p", "card warning", named(first));
  const unlisted = count - 1 - others.length;
  return element(
    "details",
    "card warning",
    element("summary", "", named(first), ` (and ${whole(count - 1)} more like it)`),
    ...others.map((message) => element("p", "note", named(message))),
    unlisted ? element("p", "note", `And ${whole(unlisted)} more.`) : null,
  );
}

/** Paper has no buttons, so all that they would show is laid out before printing. */
function unfoldForPrint() {
  document.querySelector(".printed")?.dispatchEvent(new Event("fill"));
  for (const details of document.querySelectorAll("details")) details.open = true;
  for (const more of document.querySelectorAll("button.more"))
    while (more instanceof HTMLElement && !more.hidden) more.click();
}

/** @param {Figures} figures */
function showReport(figures) {
  // The start of the file's hash tells equal names apart.
  const hash = figures.sources[0].xxh128?.slice(0, 6) ?? "";
  document.title = `${figures.title}: micromap report ${hash}`;
  byId("kind").append(" ", hash);
  byId("scene").append(named(figures.title));
  byId("origin").append(...describeOrigin(figures));
  byId("top").append(picture("off", "The scene") ?? "");
  byId("headline").append(headline(figures));
  byId("footer").append(`Made by Dapple ${figures.version}. This page is one file, and uses no network.`);
  for (const { passed, message } of figures.checks)
    if (!passed) byId("alerts").append(element("p", "card alert", message));
  byId("warnings").append(...Object.values(figures.scene_warnings).map(warningLine));
  byId("materials").append(materialsSection(figures));
  byId("renders").append(rendersSection(figures));
  byId("devices").append(devicesSection(figures));
  byId("settings").append(configSection(figures));
  byId("record").append(recordSection(figures));
  if (figures.materials.length || figures.skipped.length) byId("tiles").append(...tiles(figures));
  if (figures.materials.length) return;
  for (const id of ["devices", "settings", "checklist", ...(figures.skipped.length ? [] : ["materials"])]) {
    byId(id).remove();
    document.querySelector(`nav a[href="#${id}"]`)?.remove();
  }
}

addEventListener("beforeprint", unfoldForPrint);
matchMedia("print").addEventListener("change", ({ matches }) => matches && unfoldForPrint());
addEventListener("afterprint", () => document.querySelector(".printed")?.replaceChildren());
showReport(JSON.parse(byId("figures").textContent ?? ""));
