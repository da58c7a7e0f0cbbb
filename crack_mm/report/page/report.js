// Wires the page up. A link such as #photo=3&crack=2, #class=... or #folder=... leads to its figures.
"use strict";

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const photo = survey.photos[link.get("photo")];
  if (photo) return openPhoto(photo, link.get("crack"));
  for (const [filter, section] of [["class", "cracks"], ["folder", "photos"]]) {
    if (!link.has(filter)) continue;
    byId("filters").reset();
    byId(`${filter}-filter`).value = link.get(filter);
    fillTables();
    location.replace(`#${section}`);
  }
  if (byId("viewer").open) byId("viewer").close();
}

function pressKey(event) {
  const target = event.target;
  const isOwnKey = target.matches("input") || (target.matches("button") && ["Enter", " "].includes(event.key));
  if (!viewer.photo || isOwnKey || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const [id, , act] = actions.find(([, keys]) => keys.includes(key)) ?? [];
  if (!act) return;
  event.preventDefault();
  if (!id || !byId(id).disabled) act();
}

if (survey.mode === "review") startReview();
for (const [id, , act] of actions) if (id) byId(id).onclick = act;
byId("viewer").onclose = () => {
  if (byId("viewer").open) return;
  viewer.photo = null;
  if (location.hash.startsWith("#photo=")) history.replaceState(null, "", location.href.split("#")[0]);
  viewer.onClose?.();
};
byId("filters").oninput = fillTables;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("print").onclick = printReport;
addEventListener("keydown", pressKey);
addEventListener("hashchange", followLink);
addEventListener("beforeprint", prepareToPrint);
addEventListener("afterprint", endPrinting);
addEventListener("load", followLink);
fillFilters();
fillTables();
