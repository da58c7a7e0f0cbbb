// One photo with its cracks.
"use strict";

const PICK_DISTANCE = 14; // In screen pixels.
const stage = new Stage(byId("stage"));
// Reviewing sets `onOpen`, `onShow`, `onClose`, `fetchDetail` and `drawSketch`.
const viewer = { photo: null, crack: null, order: [], showsMarks: true };

function receiveMarks(marks) {
  survey.photos.forEach((photo) => (photo.lines ??= marks[photo.number]));
  if (viewer.photo) showPhoto(viewer.photo);
}

// A line comes as base64 of float32 pairs.
function unpackLine(text) {
  const values = new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  return Array.from({ length: values.length / 2 }, (_, index) => [values[2 * index], values[2 * index + 1]]);
}

function linesOf(crack) {
  crack.lines ??= crack.photo.lines?.[crack.crack - 1]?.map(unpackLine);
  return crack.lines ?? [];
}

function openPhoto(photo, crackNumber) {
  if (!byId("viewer").open) {
    const listed = photoTable.rows.some((row) => row.number === photo.number);
    viewer.order = (listed ? photoTable.rows : survey.photos).map((row) => row.number);
    byId("viewer").showModal();
  }
  history.replaceState(null, "", `#photo=${photo.number}`);
  Object.assign(stage, { width: photo.width, height: photo.height, layers: [] });
  if (photo.preview) loadLayer(0, photo.preview, [0, 0, photo.width, photo.height]);
  viewer.crack = null;
  showPhoto(photo);
  stage.fit();
  byId("stage").focus();
  const crack = photo.cracks[crackNumber - 1];
  if (crack) selectCrack(crack, true);
  viewer.onOpen?.(photo);
}

function loadLayer(index, source, box, fits = () => true) {
  const [layers, image] = [stage.layers, new Image()];
  image.onload = () => {
    if (fits(image)) layers[index] = { image, box };
    stage.draw();
  };
  image.src = source;
}

// The same photo may be shown again, as corrected. A crack that is unchanged stays selected.
function showPhoto(photo) {
  const [selected, at] = [viewer.crack, viewer.order.indexOf(photo.number)];
  viewer.photo = photo;
  byId("photo-name").textContent = `${photo.label} (${at + 1} of ${viewer.order.length})`;
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === viewer.order.length - 1;
  const found = photo.cracks.length ? `${formatLength(photo.length, photo.unit)} of crack` : photo.verdict;
  const lacking = photo.preview ? "" : " This file holds only the photos with cracks.";
  byId("photo-facts").textContent = `${found}; ${photo.state}. Scale: ${photo.scale}.${lacking}`;
  const classes = survey.classes.length ? [...survey.classes, "cannot tell"] : [];
  byId("legend").replaceChildren(...classes.map((name) => element("span", {}, swatch(name), name)));
  byId("crack-list").replaceChildren(...photo.cracks.map(listItem));
  selectCrack(photo.cracks.find((crack) => crack.x === selected?.x && crack.y === selected.y));
}

function listItem(crack) {
  const title = `#${crack.crack}: ${formatLength(crack.length, crack.photo.unit)}, ${crack.pattern}`;
  const facts = `Widest: ${formatWidth(crack)}. ${crack.reviewed ? "Reviewed" : "Not reviewed"}.`;
  const onclick = () => selectCrack(crack, true);
  return element("li", {}, element("button", { onclick }, swatch(crack.width_class), title, element("small", {}, facts)));
}

function selectCrack(crack, zoomsToIt = false) {
  viewer.crack = crack;
  byId("crack-list").querySelectorAll("button").forEach((button, index) => {
    button.setAttribute("aria-pressed", index + 1 === crack?.crack);
    if (index + 1 === crack?.crack) button.scrollIntoView({ block: "nearest" });
  });
  const points = crack && zoomsToIt ? linesOf(crack).flat() : [];
  if (points.length) {
    const extreme = (pick) => points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]);
    const [low, high] = [extreme(Math.min), extreme(Math.max)];
    const zooms = stage.size.map((side, axis) => (0.8 * side) / (high[axis] - low[axis]));
    const zoom = Math.max(Math.min(...zooms, 4), 0.8 * stage.fittingZoom);
    stage.lookAt([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2], zoom);
  }
  stage.draw();
  viewer.onShow?.();
}

function stepPhoto(step) {
  const photo = survey.photos[viewer.order[viewer.order.indexOf(viewer.photo.number) + step]];
  if (photo) openPhoto(photo);
}

function stepCrack(step) {
  const cracks = viewer.photo.cracks;
  const at = viewer.crack ? viewer.crack.crack - 1 + step : Math.min(step, 0);
  selectCrack(cracks.at(at % cracks.length), true);
}

function toggleMarks() {
  viewer.showsMarks = !viewer.showsMarks;
  byId("marks").setAttribute("aria-pressed", viewer.showsMarks);
  stage.draw();
}

function pickCrack(point) {
  const away = (crack) => Math.min(...linesOf(crack).map((line) => distanceToLine(point, line)));
  const near = viewer.photo.cracks.map((crack) => [away(crack), crack]).sort((a, b) => a[0] - b[0])[0];
  selectCrack(near && near[0] * stage.zoom < PICK_DISTANCE ? near[1] : null);
}

// A thin line runs along each side of a crack, so that the crack itself stays in view.
function drawCrack(context, crack) {
  const path = stage.path(linesOf(crack));
  const gap = 4 + stage.zoom * (2 + Math.max(crack.widest, 0) / crack.photo.pixel);
  const strokes = crack === viewer.crack ? [[7, "white"], [4]] : [[2.5]];
  for (const [extra, colour = survey.colours[crack.width_class ?? ""]] of strokes) {
    Object.assign(context, { strokeStyle: colour, lineWidth: gap + extra });
    context.stroke(path);
  }
  Object.assign(context, { globalCompositeOperation: "destination-out", lineWidth: gap });
  context.stroke(path);
  context.globalCompositeOperation = "source-over";
}

function drawLabels(context, photo) {
  const taken = [];
  const label = (text, point) => {
    const [x, y] = stage.toScreen(point);
    if (x < 0 || y < 0 || x > stage.size[0] || y > stage.size[1]) return;
    if (taken.some((other) => distance(other, [x, y]) < 30)) return;
    taken.push([x, y]);
    context.strokeText(text, x + 10, y + 20);
    context.fillText(text, x + 10, y + 20);
  };
  Object.assign(context, { font: "600 14px system-ui", fillStyle: "white", strokeStyle: "black", lineWidth: 3 });
  const selected = viewer.crack;
  if (selected?.widest > 0) {
    const widest = [selected.widest_x, selected.widest_y];
    label(`widest: ${formatWidth(selected)}`, widest);
    const ring = new Path2D();
    ring.arc(...stage.toScreen(widest), 10, 0, 2 * Math.PI);
    context.stroke(ring);
  }
  for (const crack of photo.cracks) label(`${crack.crack}${crack.reviewed ? " ✓" : ""}`, [crack.x, crack.y]);
}

function drawScaleBar(photo) {
  const most = (120 / stage.zoom) * photo.pixel;
  const power = 10 ** Math.floor(Math.log10(most));
  const length = [5, 2, 1].find((step) => step * power <= most) * power;
  byId("scale-bar").style.width = `${(length / photo.pixel) * stage.zoom}px`;
  const where = photo.inPerspective ? " at the marker" : "";
  byId("scale-bar").textContent = `${+length.toPrecision(1)} ${photo.unit}${where}`;
}

stage.onTap = pickCrack;

stage.drawMarks = (context) => {
  const photo = viewer.photo;
  if (!photo) return;
  drawScaleBar(photo);
  if (viewer.showsMarks) {
    context.fillStyle = "rgb(70 40 90 / 45%)";
    for (const outline of photo.leftOut) context.fill(stage.path([unpackLine(outline)]));
    for (const crack of photo.cracks) drawCrack(context, crack);
    drawLabels(context, photo);
  }
  viewer.drawSketch?.(context);
};

// The preview is at most 2,048 px long. Closer than that, the photo itself takes over.
stage.onMoved = () => {
  const photo = viewer.photo;
  if (Math.max(photo.width, photo.height) * Math.min(stage.zoom * devicePixelRatio, 1) <= 2048) return;
  viewer.fetchDetail?.();
  if (photo.original && !stage.layers.triedOriginal) {
    stage.layers.triedOriginal = true;
    const fits = (image) => image.naturalWidth === photo.width && image.naturalHeight === photo.height;
    loadLayer(1, photo.original, [0, 0, photo.width, photo.height], fits);
  }
};

// Each action has a button's id, or null, and its keys.
const actions = [
  ["previous", ["p", "PageUp"], () => stepPhoto(-1)],
  ["next", ["n", "PageDown"], () => stepPhoto(1)],
  ["zoom-in", ["+", "="], () => stage.zoomBy(1.5)],
  ["zoom-out", ["-"], () => stage.zoomBy(1 / 1.5)],
  ["fit", ["0"], () => stage.fit()],
  ["marks", ["m"], toggleMarks],
  ["close", [], () => byId("viewer").close()],
  [null, ["]"], () => stepCrack(1)],
  [null, ["["], () => stepCrack(-1)],
  [null, ["ArrowLeft"], () => stage.panBy(60, 0)],
  [null, ["ArrowRight"], () => stage.panBy(-60, 0)],
  [null, ["ArrowUp"], () => stage.panBy(0, 60)],
  [null, ["ArrowDown"], () => stage.panBy(0, -60)],
];
