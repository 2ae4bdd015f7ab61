// The form that adds or changes an item of the rubric.
import { $ } from "./dom.js";

// The item that the form was opened on: { id, seen, text, points, retired }.
let opened = null;

// `typed` takes the place of the item's own text or points.
export function open(button, typed = {}) {
  const { edit: id, seen, text, points, uses } = button.dataset;
  opened = { id, seen, text, points, retired: Boolean(button.closest(".retired")) };
  const form = $("#editor");
  form.elements.text.value = typed.text ?? text;
  form.elements.points.value = typed.points ?? points;
  form.elements.retire.hidden = !seen;
  form.hidden = false;
  $("#reach").textContent = uses > 0 ? `Cambia en las respuestas que lo tienen: ${uses}.` : "";
  form.elements.points.focus();
  form.elements.points.select();
}

// The item before and after what the form says. Undoing a new item retires it.
export function read(retired) {
  const { text, points } = $("#editor").elements;
  const after = { ...opened, text: text.value, points: points.value, retired };
  return { before: opened.seen ? opened : { ...after, retired: true }, after };
}

// Open it again on the item as somebody else has left it, with only what was changed here.
export function reopen(before, after) {
  if (!$("#add")) return;
  if (!after.seen) {
    open($("#add"), after);
    return;
  }
  const changed = ["text", "points"].filter(name => after[name] !== before[name]);
  const button = $(`[data-edit="${after.id}"]`);
  if (button) open(button, Object.fromEntries(changed.map(name => [name, after[name]])));
}
