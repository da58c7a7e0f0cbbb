// On paper, the tables are whole, and every photo with cracks stands beside its marks.
"use strict";

function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function plate(photo) {
  const marks = svg("svg", { viewBox: `-0.5 -0.5 ${photo.width} ${photo.height}` });
  for (const crack of photo.cracks) {
    const stroke = survey.colours[crack.width_class ?? ""];
    for (const line of linesOf(crack)) marks.append(svg("polyline", { points: line.join(" "), stroke }));
  }
  const picture = () => element("img", { src: photo.preview, alt: photo.label });
  const caption = element("figcaption", {}, `${photo.label}: ${photo.state}`);
  return element("figure", {}, caption, element("div", {}, picture(), picture(), marks));
}

function prepareToPrint() {
  if (byId("gallery").hasChildNodes()) return;
  byId("filters").reset();
  fillTables();
  for (const table of [photoTable, crackTable]) table.show(Infinity);
  for (const details of document.querySelectorAll("details")) details.open = true;
  byId("gallery").append(element("h2", {}, "Photos with cracks"));
  for (const photo of survey.photos) if (photo.cracks.length) byId("gallery").append(plate(photo));
}

async function printReport() {
  prepareToPrint();
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  print();
}

function endPrinting() {
  byId("gallery").replaceChildren();
  fillTables();
}
