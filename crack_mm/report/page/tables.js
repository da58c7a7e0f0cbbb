// The survey's data, and the tables that sort and filter it.
"use strict";

const byId = (id) => document.getElementById(id);
const survey = JSON.parse(byId("index").textContent);
const ROWS_AT_ONCE = 50;
const names = new Intl.Collator(undefined, { numeric: true });

// Children that are strings become text, never markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function unpackPhoto(photo, number) {
  photo.number = number;
  photo.folder = photo.label.slice(0, photo.label.lastIndexOf("/") + 1) || "/";
  photo.cracks = photo.cracks.map((values) => {
    const crack = { photo };
    survey.crackColumns.forEach((name, column) => (crack[name] = values[column]));
    crack.widest = crack.unresolved === false ? crack.max_width : -1;
    return crack;
  });
  photo.length = photo.cracks.reduce((sum, crack) => sum + crack.length, 0);
  photo.widest = photo.cracks.reduce((a, b) => (a && a.widest >= b.widest ? a : b), null);
  return photo;
}

survey.photos.forEach(unpackPhoto);

const formatLength = (length, unit) => `${Math.round(length).toLocaleString("en")} ${unit}`;

// To the digits that the uncertainty supports, as in wording.py.
function formatWidth(crack, figure = "max_width") {
  if (crack.widest < 0) return "cannot tell";
  const error = figure === "max_width" ? crack.max_width_uncertainty : crack.width_uncertainty;
  const decimals = Math.max(0, -Math.floor(Math.log10(error / 2)));
  return `${crack[figure].toFixed(decimals)} ± ${error.toFixed(decimals)} ${crack.photo.unit}`;
}

function swatch(widthClass) {
  const square = element("span", { className: "swatch" });
  square.style.background = survey.colours[widthClass ?? ""];
  return square;
}

function linkTo(photo, crack, text) {
  const href = `#photo=${photo.number}` + (crack ? `&crack=${crack.crack}` : "");
  return element("a", { href, dir: "auto" }, text);
}

// A column has a title, a `key` to sort by, and a `cell`. One that `hasUnit` sorts mm before px.
class Table {
  constructor(section, columns, sortedBy) {
    Object.assign(this, { section, columns, sortedBy, descending: true, rows: [] });
    this.body = element("tbody");
    this.heads = columns.map((column, index) => {
      const button = element("button", { onclick: () => this.sortBy(index) }, column.title);
      return element("th", { scope: "col", className: column.style ?? "" }, button);
    });
    this.count = element("span", { className: "note" });
    this.more = element("button", { onclick: () => this.show(4 * this.shown) }, "Show more");
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.heads)), this.body);
    section.append(element("div", { className: "scroll" }, table));
    section.append(element("p", { className: "screen" }, this.count, " ", this.more));
  }

  sortBy(index) {
    this.descending = index === this.sortedBy ? !this.descending : this.columns[index].style === "number";
    this.sortedBy = index;
    this.setRows(this.rows);
  }

  setRows(rows) {
    const { key, hasUnit } = this.columns[this.sortedBy];
    const sign = this.descending ? -1 : 1;
    const keyed = rows.map((row) => [key(row), hasUnit && (row.photo ?? row).unit === "px", row]);
    const compare = typeof keyed[0]?.[0] === "string" ? names.compare : (a, b) => a - b;
    keyed.sort((a, b) => (hasUnit && a[1] - b[1]) || sign * compare(a[0], b[0]));
    this.rows = keyed.map((entry) => entry[2]);
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    this.heads[this.sortedBy].setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    this.show(ROWS_AT_ONCE);
  }

  show(count) {
    this.shown = Math.min(count, this.rows.length);
    this.body.replaceChildren();
    for (const row of this.rows.slice(0, count)) {
      const cells = this.columns.map((column) =>
        element("td", { className: column.style ?? "" }, ...[column.cell(row)].flat()),
      );
      this.body.append(element("tr", {}, ...cells));
    }
    this.count.textContent = `${this.shown.toLocaleString("en")} of ${this.rows.length.toLocaleString("en")}`;
    this.more.hidden = this.shown === this.rows.length;
  }
}

const number = (title, key, cell, hasUnit = false) => ({ title, key, cell, hasUnit, style: "number" });
const words = (title, key, cell = key) => ({ title, key, cell });

const photoTable = new Table(byId("photos"), [
  { ...words("Photo", (p) => p.label, (p) => linkTo(p, null, p.label)), style: "name" },
  number("Cracks", (p) => p.cracks.length, (p) => (p.cracks.length ? `${p.cracks.length}` : p.verdict)),
  number("Length", (p) => p.length, (p) => formatLength(p.length, p.unit), true),
  number("Widest", (p) => p.widest?.widest ?? -2, (p) => (p.widest ? linkTo(p, p.widest, formatWidth(p.widest)) : ""), true),
  words("Review", (p) => p.state),
], 3);

const crackTable = new Table(byId("cracks"), [
  { ...words("Photo and crack", (c) => c.photo.label, (c) => linkTo(c.photo, c, `${c.photo.label}, ${c.crack}`)), style: "name" },
  number("Length", (c) => c.length, (c) => formatLength(c.length, c.photo.unit), true),
  number("Mean width", (c) => (c.widest < 0 ? -1 : c.mean_width), (c) => formatWidth(c, "mean_width"), true),
  number("Widest", (c) => c.widest, (c) => formatWidth(c), true),
  ...(survey.classes.length
    ? [words("Class", (c) => survey.classes.indexOf(c.width_class), (c) => (c.width_class ? [swatch(c.width_class), c.width_class] : ""))]
    : []),
  words("Pattern", (c) => c.pattern),
  number("Confidence", (c) => c.confidence ?? 1, (c) => c.confidence?.toFixed(2) ?? ""),
  words("Reviewed", (c) => (c.reviewed ? "yes" : "no")),
], 3);

function fillFilters() {
  const fill = (id, values) =>
    byId(id).replaceChildren(new Option("All", ""), ...values.map((value) => new Option(value, value)));
  fill("folder-filter", [...new Set(survey.photos.map((photo) => photo.folder))].sort(names.compare));
  fill("class-filter", [...survey.classes, "cannot tell"]);
  byId("class-label").hidden = !survey.classes.length;
}

function fillTables() {
  const [name, folder, widthClass, review] = ["name", "folder", "class", "review"].map(
    (filter) => byId(`${filter}-filter`).value,
  );
  const fold = (text) => text.normalize("NFC").toLowerCase();
  const inClass = (crack) => !widthClass || crack.width_class === widthClass;
  const fitsReview = (isReviewed) => !review || isReviewed === (review === "yes");
  const photos = survey.photos.filter(
    (photo) => fold(photo.label).includes(fold(name)) && (!folder || photo.folder === folder),
  );
  photoTable.setRows(
    photos.filter((photo) => fitsReview(photo.state === "checked") && (!widthClass || photo.cracks.some(inClass))),
  );
  crackTable.setRows(
    photos.flatMap((photo) => photo.cracks).filter((crack) => inClass(crack) && fitsReview(crack.reviewed)),
  );
}
