// The boxes of the answer on show. A marking is what they hold: { items, points, comment }.
import { $, $$, post } from "./dom.js";

const PREVIEW_DELAY = 150;
let previewing = 0;

export const items = () => $$(".line input");
export const maximum = () => Number($("#paper").dataset.maximum);
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function read() {
  const ticked = items().filter(box => box.checked);
  return { items: ticked.map(box => box.value), points: $("#points").value, comment: $("#comment").value };
}

// By id, the version of each of these items of the rubric, as the page shows it.
export const versionsOf = ids => Object.fromEntries(ids.map(id => [id, $(`[data-edit="${id}"]`).dataset.seen]));

export function fill(marking) {
  for (const box of items()) box.checked = marking.items.includes(box.value);
  $("#points").value = marking.points;
  $("#comment").value = marking.comment;
  preview();
}

// What I changed from `base`, on top of what somebody else has made of it. Neither comment is lost.
export function merged(base, mine, theirs) {
  const isScoreMine = !same([base.items, base.points], [mine.items, mine.points]);
  const { items, points } = isScoreMine ? mine : theirs;
  let comment = mine.comment;
  if (mine.comment === base.comment) {
    comment = theirs.comment;
  } else if (theirs.comment !== base.comment && !mine.comment.includes(theirs.comment)) {
    comment = `${theirs.comment}\n\n${mine.comment}`.trim();
  }
  return { items, points, comment };
}

export function inWords({ items, points, comment }) {
  const parts = [
    items.length && `criterios ${items.map(id => $(`.line [value="${id}"] + kbd`).textContent).join(", ")}`,
    points && `${items.length ? "ajuste" : "puntos"}: ${points}`,
    comment && `«${comment}»`,
  ];
  return parts.filter(Boolean).join("; ") || "sin puntos";
}

function typedNumber(text) {
  const plain = text.replace(/,|(?<=\d)['’´]/, ".").replace(/[−–]/g, "-");
  return Number(plain.replace(/^\s*([-+]) +/, "$1"));
}

// A sum of items counts from 0 to the maximum. Points with no items are shown as typed.
export function showTotal() {
  const ticked = items().filter(box => box.checked);
  const points = $("#points").value.trim();
  const sum = ticked.reduce((total, box) => total + Number(box.dataset.points), typedNumber(points));
  const total = ticked.length ? Math.min(Math.max(sum, 0), maximum()) : sum;
  const shown = value => value.toLocaleString("es", { maximumFractionDigits: 2 });
  const isGiven = (ticked.length > 0 || points !== "") && !Number.isNaN(sum);
  $("#total").value = isGiven ? shown(total) : "—";
  $("#sum").textContent = isGiven && shown(sum) !== shown(total) ? `suman ${shown(sum)}, y cuenta` : "";
}

export function preview() {
  const text = $("#comment").value;
  const target = $("#preview");
  clearTimeout(previewing);
  target.hidden = !text.trim();
  if (target.hidden) return;
  previewing = setTimeout(async () => {
    const reply = await post(`${document.body.dataset.base}/vista`, text).catch(() => null);
    if (reply?.ok) target.lastElementChild.innerHTML = (await reply.json()).html;
  }, PREVIEW_DELAY);
}

const matches = (button, line) => button.title.toLowerCase().includes(line.trim().toLowerCase());

// Offer the used comments that have the line being typed.
export function offerComments() {
  const line = $("#comment").value.split("\n").at(-1);
  for (const button of $$("#used button")) button.hidden = !matches(button, line);
}

// The comment with a used one in place of the line that was typed to find it.
export function commentWith(button) {
  const lines = $("#comment").value.split("\n");
  if (matches(button, lines.at(-1))) lines.pop();
  return [...lines, button.title].join("\n");
}
