// The changes that the server does not have. They stay in the browser's storage, where they outlive their
// tab, and every tab on the assignment lists them.
import { $ } from "./dom.js";

const PREFIX = `nnetcourse:${location.pathname}:`;
const nameOf = change => `${PREFIX}${change.tab}:${change.kind}:${change.target}`;

export const keep = change => localStorage.setItem(nameOf(change), JSON.stringify(change));
export const drop = change => localStorage.removeItem(nameOf(change));

export function all() {
  const names = Object.keys(localStorage).filter(name => name.startsWith(PREFIX));
  return names.sort().map(name => JSON.parse(localStorage.getItem(name)));
}

// List these changes. `save` and `discard` are given the one whose button is pressed.
export function list(changes, save, discard) {
  const lines = changes.map(change => {
    const line = $("#unsaved-line").content.cloneNode(true);
    line.querySelector("span").textContent = `Sin guardar, de ${change.marker}: ${change.words}`;
    if (change.after) line.querySelector(".save").onclick = () => save(change);
    else line.querySelector(".save").remove();
    line.querySelector(".discard").onclick = () => discard(change);
    return line;
  });
  $("#unsaved").replaceChildren(...lines);
}
