// A photo that zooms and pans. Points are [x, y] in the photo's pixels, with 0 at a pixel's centre.
"use strict";

const TAP_DISTANCE = 5; // In screen pixels. A pointer that moves further is dragging.
const CLOSEST_ZOOM = 24;

// The owner sets `drawMarks(context)`, `onTap(point)`, `onMoved()`, and `onTrace(point)` to sketch.
class Stage {
  constructor(area) {
    Object.assign(this, { area, zoom: 1, left: 0, top: 0, width: 1, height: 1, layers: [] });
    this.pointers = new Map();
    area.onpointerdown = (event) => this.press(event);
    area.onpointermove = (event) => this.drag(event);
    area.onpointerup = area.onpointercancel = (event) => this.release(event);
    area.onwheel = (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-Math.max(-120, Math.min(120, event.deltaY)) / 400), this.place(event));
    };
    new ResizeObserver(() => this.draw()).observe(area);
  }

  get size() {
    return [this.area.clientWidth, this.area.clientHeight];
  }

  get fittingZoom() {
    return Math.min(this.size[0] / this.width, this.size[1] / this.height);
  }

  place(event) {
    const box = this.area.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  toPhoto([x, y]) {
    return [(x - this.left) / this.zoom - 0.5, (y - this.top) / this.zoom - 0.5];
  }

  toScreen([x, y]) {
    return [(x + 0.5) * this.zoom + this.left, (y + 0.5) * this.zoom + this.top];
  }

  lookAt([x, y], zoom) {
    this.zoom = zoom;
    this.left = this.size[0] / 2 - (x + 0.5) * zoom;
    this.top = this.size[1] / 2 - (y + 0.5) * zoom;
    this.panBy(0, 0);
  }

  fit() {
    this.lookAt([this.width / 2 - 0.5, this.height / 2 - 0.5], this.fittingZoom);
  }

  zoomBy(factor, [x, y] = this.size.map((side) => side / 2)) {
    const zoom = Math.max(this.fittingZoom / 2, Math.min(CLOSEST_ZOOM, this.zoom * factor));
    const growth = zoom / this.zoom;
    this.zoom = zoom;
    this.panBy((x - this.left) * (1 - growth), (y - this.top) * (1 - growth));
  }

  // The photo cannot leave the middle of the view.
  panBy(across, down) {
    const [x, y] = this.size.map((side) => side / 2);
    this.left = Math.min(x, Math.max(x - this.width * this.zoom, this.left + across));
    this.top = Math.min(y, Math.max(y - this.height * this.zoom, this.top + down));
    this.draw();
    this.onMoved();
  }

  press(event) {
    this.area.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, this.place(event));
    this.isTap = this.pointers.size === 1 && event.button === 0;
    this.isTracing = this.isTap && !!this.onTrace;
  }

  drag(event) {
    const [before, now] = [this.pointers.get(event.pointerId), this.place(event)];
    if (!before || (this.isTap && distance(before, now) < TAP_DISTANCE)) return;
    const other = [...this.pointers.values()].find((point) => point !== before);
    this.pointers.set(event.pointerId, now);
    if (other) {
      this.zoomBy(distance(now, other) / distance(before, other), other);
    } else if (this.isTracing) {
      for (const point of this.isTap ? [before, now] : [now]) this.onTrace?.(this.toPhoto(point));
    } else {
      this.panBy(now[0] - before[0], now[1] - before[1]);
    }
    this.isTap = false;
  }

  release(event) {
    const wasPressed = this.pointers.delete(event.pointerId);
    if (wasPressed && this.isTap && event.type === "pointerup") this.onTap(this.toPhoto(this.place(event)));
  }

  // Each layer has an `image`, and the `box` of the photo that it covers: left, top, width, height.
  draw() {
    const picture = this.cleared("picture");
    for (const { image, box } of this.layers.filter((layer) => layer?.image.naturalWidth)) {
      const [x, y] = this.toScreen([box[0] - 0.5, box[1] - 0.5]);
      picture.drawImage(image, x, y, box[2] * this.zoom, box[3] * this.zoom);
    }
    this.drawMarks(this.cleared("lines"));
  }

  cleared(id) {
    const canvas = byId(id);
    [canvas.width, canvas.height] = this.size.map((side) => Math.round(side * devicePixelRatio));
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingQuality = "high";
    context.lineCap = context.lineJoin = "round";
    return context;
  }

  path(lines) {
    const path = new Path2D();
    for (const line of lines) {
      line.forEach((point, index) => path[index ? "lineTo" : "moveTo"](...this.toScreen(point)));
    }
    return path;
  }
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function distanceToLine(point, line) {
  let least = Infinity;
  for (let index = 1; index < line.length; index++) {
    const [a, b] = [line[index - 1], line[index]];
    const [across, down] = [b[0] - a[0], b[1] - a[1]];
    const along = ((point[0] - a[0]) * across + (point[1] - a[1]) * down) / (across ** 2 + down ** 2 || 1);
    const share = Math.max(0, Math.min(1, along));
    least = Math.min(least, distance(point, [a[0] + share * across, a[1] + share * down]));
  }
  return least;
}
