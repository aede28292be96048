// The report in a real browser. run_page_test starts this.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const { DAPPLE = "", EXAMPLE_TREE = "", CHROMIUM } = process.env;
const folder = mkdtempSync(join(tmpdir(), "dapple-page-"));
const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});

const awkwardNames = [
  "</script><script>document.title = 'ran'</script>",
  "<img src=x onerror=\"document.title = 'ran'\">",
  "<!--<script> /* script */ &amp; ${1} \u2028 \\",
  "\u202eleft \u05e2\u05dc\u05d4 \u{1f33f}",
  "W".repeat(400),
];

/** A card for each name, all on one disc of alpha. Every fifth is blended. @param {string[]} names */
function writeCards(names, radius = 12) {
  const side = 32;
  const image = Buffer.alloc(18 + 4 * side * side, 200);
  image.set([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, side, 0, side, 0, 32, 8]);
  for (let i = 0; i < side * side; i++)
    image[21 + 4 * i] = Math.hypot((i % side) - 16, i / side - 16) < radius ? 255 : 0;
  writeFileSync(join(folder, "disc.tga"), image);
  writeFileSync(join(folder, "card.bin"), new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]));
  const attribute = { bufferView: 0, componentType: 5126, count: 3 };
  const path = join(folder, `cards-${names.length}.gltf`);
  const scene = {
    asset: { version: "2.0" },
    scenes: [{ nodes: names.map((_, i) => i) }],
    nodes: names.map((_, i) => ({ mesh: i, translation: [i % 25, Math.floor(i / 25), 0] })),
    meshes: names.map((name, material) => ({
      name,
      primitives: [{ material, attributes: { POSITION: 0, TEXCOORD_0: 1 } }],
    })),
    materials: names.map((name, i) => ({
      name,
      alphaMode: i % 5 === 4 ? "BLEND" : "MASK",
      pbrMetallicRoughness: { baseColorTexture: { index: 0 } },
    })),
    textures: [{ source: 0 }],
    images: [{ uri: "disc.tga" }],
    accessors: [
      { ...attribute, type: "VEC3", min: [0, 0, 0], max: [1, 1, 0] },
      { ...attribute, type: "VEC2" },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36, byteStride: 12 }],
    buffers: [{ uri: "card.bin", byteLength: 36 }],
  };
  writeFileSync(path, JSON.stringify(names.length ? scene : { asset: scene.asset }));
  return path;
}

/**
 * Reports on a scene and runs `check` on the page, which may raise no error and ask for no other file.
 * @param {string[]} options the scene first
 * @param {(page: Page, figures: any) => Promise<void>} check
 */
async function withReport(options, check, hasTouch = false) {
  const path = join(folder, "report.html");
  const printed = execFileSync(
    DAPPLE,
    ["report", "--render-width", "200", ...options, "-o", path, "--json"],
    {
      encoding: "utf8",
      maxBuffer: 1 << 26,
      stdio: "pipe",
    },
  );
  const address = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, hasTouch });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      request.url() === address || /^(data|blob):/.test(request.url()) || faults.push(request.url()),
  );
  await page.goto(address);
  await check(page, JSON.parse(printed));
  assert.doesNotMatch(await page.innerText("body"), /\b(undefined|NaN|null)\b/);
  assert.deepEqual(faults, []);
  await page.close();
}

/** Bakes the config that the page shows, and compares that with the figures beside it.
 * @param {Page} page @param {string} scene */
async function assertConfigBakesAsShown(page, scene) {
  const config = join(folder, "shown.yaml");
  writeFileSync(config, await page.innerText(".config pre"));
  const options = ["bake", scene, "-o", join(folder, "shown.dapple"), "-c", config, "--json"];
  const baked = JSON.parse(execFileSync(DAPPLE, options, { encoding: "utf8", stdio: "pipe" }));
  const [, bytes, unknown] =
    (await page.innerText(".outcome")).match(/\(([\d,]+) bytes?\), and leaves [<>]?([\d.]+)%/) ??
    assert.fail();
  assert.equal(Number(bytes.replaceAll(",", "")), baked.bytes);
  assert.ok(Math.abs(Number(unknown) - 100 * baked.unknown_share) <= 0.1);
}

/** @param {Page} page */
async function assertFitsAnyWindow(page) {
  for (const width of [340, 720, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    assert.ok(
      (await page.evaluate(() => document.documentElement.scrollWidth)) <= width,
      `wider than ${width}`,
    );
  }
}

/** The lowest WCAG contrast of any text with the card or page behind it. @param {Page} page */
function lowestContrast(page) {
  return page.evaluate(() => {
    /** @param {string} color */
    const luminance = (color) =>
      [0.2126, 0.7152, 0.0722].reduce(
        (sum, weight, i) =>
          sum + weight * ((Number(color.match(/[\d.]+/g)?.[i]) / 255 + 0.055) / 1.055) ** 2.4,
        0.05,
      );
    const texts = document.querySelectorAll("h1, h2, p:not(.shot p), a, td, th, dt, dd, figcaption, .pill");
    return Math.min(
      ...[...texts].map((text) => {
        const behind = getComputedStyle(text.closest(".card") ?? document.body).backgroundColor;
        const ratio = luminance(getComputedStyle(text).color) / luminance(behind);
        return Math.max(ratio, 1 / ratio);
      }),
    );
  });
}

describe("the report's page", () => {
  after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  it("shows the figures and pictures, in light and dark and at any width", () =>
    withReport([EXAMPLE_TREE], async (page, figures) => {
      const text = await page.innerText("body");
      const open = await page.innerText("h3");
      const material = figures.materials.find((/** @type {{name: string}} */ { name }) => name === open);
      for (const part of [material.reason, figures.bytes.toLocaleString("en-US"), figures.sources[0].xxh128])
        assert.ok(text.includes(part), part);
      assert.equal(
        await page.locator(".chart .point").count(),
        material.levels.length + material.two_state_levels.length,
      );
      const widths = await page.evaluate(() =>
        Promise.all([...document.images].map((image) => image.decode().then(() => image.naturalWidth))),
      );
      assert.equal(widths.filter((width) => width >= 200).length, figures.render ? 7 : 1);
      const backgrounds = new Set();
      for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
        await page.emulateMedia({ colorScheme });
        backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
        assert.ok((await lowestContrast(page)) >= 4.5, colorScheme);
      }
      assert.equal(backgrounds.size, 2);
      await assertFitsAnyWindow(page);
    }));

  it("zooms, pans and enlarges", () =>
    withReport([writeCards(["leaf"])], async (page, figures) => {
      const box = async () => (await page.locator(".viewport img").boundingBox()) ?? assert.fail();
      await page.click(".viewport");
      const zoomed = await box();
      await page.keyboard.press("ArrowRight");
      assert.ok((await box()).x < zoomed.x);
      await page.click("text=Fit >> nth=0");
      assert.equal(Math.round(zoomed.width / (await box()).width), 2);

      if (!figures.render) return;
      const small = (await page.locator(".shot").first().boundingBox()) ?? assert.fail();
      await page.locator(".shot").first().click();
      assert.ok(((await page.locator("dialog img").boundingBox())?.width ?? 0) > 2 * small.width);
      await page.keyboard.press("Escape");
      assert.equal(await page.locator("dialog img:visible").count(), 0);
    }));

  it("offers only configs that bake what it says, under a budget too", () => {
    // The last is a blend, and two share a name.
    const scene = writeCards(["a", "twin", "twin", "b", "blend"]);
    return withReport([scene, "--budget", "300", "--max-level", "5"], async (page) => {
      await assertConfigBakesAsShown(page, scene);
      for (const label of ["twin #2", "blend"]) {
        await page.locator(".choice", { hasText: label }).click();
        const points = await page.locator(".point").all();
        assert.ok(points.length > 6);
        for (const point of points) {
          await point.press("Space");
          assert.equal(await point.getAttribute("aria-pressed"), "true");
          await assertConfigBakesAsShown(page, scene);
        }
        const [download] = await Promise.all([page.waitForEvent("download"), page.click("text=Download")]);
        assert.equal(readFileSync(await download.path(), "utf8"), await page.textContent(".config pre"));
        await page.click("text=Forget the chosen levels");
      }
      await page.locator(".point").last().press("Enter");
      await page.locator(".choice").first().click();
      await page.locator(".point").last().press("Enter");
      assert.doesNotMatch(await page.innerText(".outcome"), /\d/);

      await page.getByLabel("Sort by").selectOption("Name");
      assert.deepEqual(await page.locator(".choice strong").allInnerTexts(), [
        "a",
        "b",
        "blend",
        "twin #1",
        "twin #2",
      ]);
    });
  });

  it("can be tapped and read on a phone", () =>
    withReport(
      [writeCards(["leaf"])],
      async (page) => {
        await page.setViewportSize({ width: 360, height: 740 });
        const point = page.locator(".four .point").last();
        await point.scrollIntoViewIfNeeded();
        const box = (await point.locator(".dot").boundingBox()) ?? assert.fail();
        await page.touchscreen.tap(box.x + box.width / 2, box.y - 12);
        assert.equal(await point.getAttribute("aria-pressed"), "true");
        const overflows = await page
          .locator(".scroller")
          .evaluateAll((all) => all.some((one) => one.scrollWidth > one.clientWidth));
        assert.ok(!overflows);
      },
      true,
    ));

  it("keeps names as text, and stays usable with 500 materials", () => {
    const names = [...awkwardNames, ...Array.from({ length: 495 }, (_, i) => `Leaf ${i}`)];
    return withReport([writeCards(names)], async (page) => {
      for (const [i, name] of awkwardNames.entries()) {
        await page.locator(".choice").nth(i).click();
        assert.equal(await page.textContent("h3"), name);
      }
      await assertFitsAnyWindow(page);
      assert.match(await page.title(), /^cards-500.gltf: micromap report \w{6}$/);
      await page.emulateMedia({ media: "print" });
      await page.waitForSelector(".printed article");
      const printed = await page.innerText("#materials");
      assert.equal(new Set(printed.match(/Leaf \d+/g)).size, 495);
      await page.emulateMedia({ media: "screen" });
      await page.evaluate(() => dispatchEvent(new Event("afterprint")));
      assert.equal(await page.locator("script").count(), 2);
      assert.ok((await page.evaluate(() => document.body.scrollHeight)) < 6000);
      await page.click(".chooser >> text=Fix first 100");
      assert.equal(await page.locator(".choice:visible").count(), 100);
      await page.fill("[type=search]", "leaf 494");
      await page.click(".choice:visible");
      assert.equal(await page.textContent("h3"), "Leaf 494");
    });
  });

  it("offers no level where whole triangles settle the material", () =>
    withReport([writeCards(["solid"], 99)], async (page) => {
      assert.match(await page.innerText("#materials"), /no level to choose/);
      assert.equal(await page.locator(".chart").count(), 0);
    }));

  it("has words for two states, for no micromap and for no alpha test", async () => {
    await withReport([writeCards(["leaf"]), "--states", "2", "--level", "1"], async (page) =>
      assert.match(await page.innerText("#record"), /2-state area that is wrong\s+About \d/),
    );
    await withReport([writeCards(["leaf"]), "--budget", "0"], async (page) =>
      assert.match(await page.innerText("#materials"), /gives it no micromap/),
    );
    await withReport([writeCards([])], async (page) =>
      assert.match(await page.innerText("#headline"), /needs no micromaps/),
    );
  });
});
