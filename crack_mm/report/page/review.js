// Correcting a photo, under `crack-mm review`. The server's answer is what the page then shows.
"use strict";

const HINTS = {
  draw: "Click or drag along the crack, then Finish.",
  leave_out: "Click or drag around the area, then Finish.",
  scale: "Click two points, and type their distance.",
};
const BRUSH = 9; // In screen pixels. The server looks for the crack under so wide a line.
const review = { tool: null, points: [], requests: Promise.resolve(), detailTimer: null };

function say(text, failed = false) {
  byId("status").textContent = text;
  byId("status").className = failed ? "failed" : "";
}

// Requests go one at a time, so that the answers come in order.
function ask(path, edit) {
  const headers = { "Content-Type": "application/json" };
  const send = async () => {
    const response = await fetch(`api/${path}`, edit && { method: "POST", headers, body: JSON.stringify(edit()) });
    return response.json();
  };
  const gone = () => ({ error: "The server does not answer. Start `crack-mm review` again, and open its new link." });
  return (review.requests = review.requests.then(send).catch(gone));
}

function receivePhoto(number, answer) {
  if (answer.photo) survey.photos[number] = unpackPhoto(answer.photo, number);
  if (answer.photo && viewer.photo?.number === number) showPhoto(survey.photos[number]);
}

async function save(edit) {
  const number = viewer.photo.number;
  say("Saving…");
  const answer = await ask(`photos/${number}`, () => ({ revision: survey.photos[number].revision, ...edit }));
  receivePhoto(number, answer);
  say(answer.error ? `Not saved. ${answer.error}` : "Saved.", !!answer.error);
  if (answer.error && viewer.photo?.number !== number) alert(`${survey.photos[number].label}: not saved. ${answer.error}`);
  return !answer.error;
}

function judge(kind) {
  const crack = viewer.crack;
  if (crack) save({ kind, crack: [crack.x, crack.y, crack.length] });
}

function chooseTool(tool) {
  review.tool = tool === review.tool ? null : tool;
  review.points = [];
  stage.onTap = review.tool ? addPoint : pickCrack;
  stage.onTrace = review.tool && review.tool !== "scale" ? addPoint : null;
  byId("stage").classList.toggle("sketching", !!review.tool);
  for (const id in HINTS) byId(id).setAttribute("aria-pressed", id === review.tool);
  byId("sketch").hidden = !review.tool;
  byId("distance-label").hidden = review.tool !== "scale";
  if (review.tool) say(HINTS[tool]);
  byId("stage").focus();
  stage.draw();
}

function addPoint(point) {
  if (review.tool === "scale" && review.points.length === 2) review.points = [];
  review.points.push(point);
  if (review.tool === "scale" && review.points.length === 2) byId("distance").select();
  stage.draw();
}

async function finishSketch() {
  const { tool, points } = review;
  if (!tool || review.isFinishing) return;
  review.isFinishing = true;
  const isSaved = await save({ kind: tool, points, width: BRUSH / stage.zoom, distance: byId("distance").value, zoom: stage.zoom });
  review.isFinishing = false;
  if (isSaved && review.points === points) chooseTool(null);
}

function drawSketch(context) {
  const { tool, points } = review;
  if (!tool) return;
  const path = stage.path([tool === "leave_out" ? [...points, ...points.slice(0, 1)] : points]);
  const middle = stage.toPhoto(stage.size.map((side) => side / 2)); // Where the space bar puts a point.
  for (const point of [...points.slice(0, 1), ...points.slice(-1), middle]) {
    const [x, y] = stage.toScreen(point);
    path.rect(x - 3, y - 3, 6, 6);
  }
  Object.assign(context, { strokeStyle: "cyan", lineWidth: 1.5 });
  context.stroke(path);
}

function enableTools() {
  byId("reject").disabled = byId("confirm").disabled = !viewer.crack;
  byId("check").disabled = viewer.photo.state === "checked";
  byId("undo").disabled = !viewer.photo.undoes;
}

function fetchDetail() {
  clearTimeout(review.detailTimer);
  review.detailTimer = setTimeout(() => {
    if (!viewer.photo) return;
    const { number, width, height } = viewer.photo;
    const within = (point) => [width, height].map((side, axis) => Math.max(0, Math.min(side, Math.round(point[axis]))));
    const [[left, top], [right, bottom]] = [[-2, -2], stage.size].map((corner) => within(stage.toPhoto(corner)));
    const source = `api/photos/${number}/detail/${left}/${top}/${right}/${bottom}`;
    loadLayer(1, source, [left, top, right - left, bottom - top]);
  }, 150);
}

async function refreshOverview() {
  const answer = await ask("overview");
  if (answer.error) return fillTables();
  byId("overview").innerHTML = answer.overview; // The server has escaped users' text.
  const changed = answer.revisions.some((revision, number) => revision !== survey.photos[number].revision);
  if ((changed || answer.classUnit !== survey.classUnit) && !viewer.photo) return location.reload();
  fillTables();
}

function startReview() {
  Object.assign(viewer, { drawSketch, fetchDetail, onShow: enableTools, onClose: refreshOverview });
  viewer.onOpen = async ({ number }) => {
    chooseTool(null);
    say("");
    const answer = await ask(`photos/${number}`);
    receivePhoto(number, answer);
    if (answer.error ?? answer.warning) say(answer.error ?? answer.warning, true);
  };
  byId("sketch").onsubmit = (event) => {
    event.preventDefault();
    finishSketch();
  };
  byId("viewer").oncancel = (event) => {
    if (!review.tool) return;
    event.preventDefault();
    chooseTool(null);
    say("");
  };
  actions.push(
    ["reject", ["r", "Delete"], () => judge("reject")],
    ["confirm", ["c"], () => judge("confirm")],
    ["draw", ["d"], () => chooseTool("draw")],
    ["leave_out", ["l"], () => chooseTool("leave_out")],
    ["scale", ["s"], () => chooseTool("scale")],
    ["check", ["k"], () => save({ kind: "check" })],
    ["undo", ["u"], () => save({ kind: "undo" })],
    [null, ["Enter"], finishSketch],
    [null, [" "], () => review.tool && addPoint(stage.toPhoto(stage.size.map((side) => side / 2)))],
  );
}
