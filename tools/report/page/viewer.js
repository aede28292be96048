// A picture that zooms by click, wheel or button, and pans by drag or arrow key.

/** @param {string} title @param {HTMLImageElement} image @param {...HTMLElement} extraControls */
function zoomable(title, image, ...extraControls) {
  const closest = 32;
  const viewport = element("div", "viewport", image);
  viewport.tabIndex = 0;
  // Offsets are fractions of the viewport, so they outlast a change of its size.
  let zoom = 1,
    left = 0,
    top = 0,
    dragged = 0;

  /** @param {number} dx @param {number} dy */
  function pan(dx, dy) {
    left = Math.min(Math.max(left + dx, 1 - zoom), 0);
    top = Math.min(Math.max(top + dy, 1 - zoom), 0);
    image.style.transform = `translate(${100 * left}%, ${100 * top}%) scale(${zoom})`;
    viewport.classList.toggle("zoomed", zoom > 1);
    viewport.classList.toggle(
      "magnified",
      zoom * viewport.clientWidth > 2 * Math.max(image.naturalWidth, image.naturalHeight),
    );
  }

  /** @param {number} factor @param {MouseEvent} [at] the point that stays put; else the middle */
  function zoomBy(factor, at) {
    const box = viewport.getBoundingClientRect();
    const x = at ? (at.clientX - box.left) / box.width : 0.5,
      y = at ? (at.clientY - box.top) / box.height : 0.5;
    const before = zoom;
    zoom = Math.min(Math.max(zoom * factor, 1), closest);
    pan((x - left) * (1 - zoom / before), (y - top) * (1 - zoom / before));
  }

  viewport.addEventListener("pointerdown", (event) => {
    dragged = 0;
    viewport.setPointerCapture(event.pointerId);
  });
  viewport.addEventListener("pointermove", (event) => {
    if (!viewport.hasPointerCapture(event.pointerId)) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    pan(event.movementX / viewport.clientWidth, event.movementY / viewport.clientHeight);
  });
  viewport.addEventListener("click", (event) => dragged < 4 && zoomBy(2, event));
  // Until the picture is zoomed, the wheel scrolls the page as usual.
  viewport.addEventListener(
    "wheel",
    (event) => {
      if (zoom === 1 && !event.ctrlKey) return;
      event.preventDefault();
      zoomBy(event.deltaY < 0 ? 1.25 : 0.8, event);
    },
    { passive: false },
  );
  viewport.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (!step || zoom === 1) return;
    event.preventDefault();
    pan(step[0] / 8, step[1] / 8);
  });

  const controls = [
    button("+", () => zoomBy(2)),
    button("\u2212", () => zoomBy(0.5)),
    button("Fit", () => zoomBy(0)),
  ];
  controls[0].ariaLabel = "Zoom in";
  controls[1].ariaLabel = "Zoom out";
  return element(
    "div",
    "",
    element("div", "row heading", element("h4", "", title), ...controls, ...extraControls),
    viewport,
  );
}
