// The marking page's keys and buttons.
import * as boxes from "./boxes.js";
import * as desk from "./desk.js";
import { $ } from "./dom.js";
import * as editor from "./editor.js";
import * as typeahead from "./typeahead.js";

const FIELD = "textarea, select, input:not([type=checkbox]), #editor *";
const NAME = "nnetcourse:marker";

function giveAll() {
  const earning = boxes.items().filter(box => box.dataset.points > 0 && !box.closest(".retired"));
  desk.fill({ items: earning.map(box => box.value), points: earning.length ? "" : `${boxes.maximum()}` });
}

function startPoints() {
  $("#points").focus();
  $("#points").select();
}

function startComment() {
  const box = $("#comment");
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

// A comment that the answer already has stays.
function repeatLast() {
  const last = desk.lastMarking();
  if (last) desk.fill({ ...last, comment: boxes.read().comment || last.comment });
}

function toggleFlag() {
  const key = desk.view.at;
  const raised = !$("#flagged");
  const words = raised ? "poner la bandera" : "quitar la bandera";
  desk.decide(desk.change("flag", key, { key, raised: !raised }, { key, raised }, words));
}

function clearWholeGrade({ clear: key, seen, points, comment }) {
  const after = { key, seen, items: [], points: "", comment: "" };
  desk.decide(desk.change("save", key, { key, items: [], points, comment }, after, "quitar la nota entera"));
}

const ANYWHERE = {
  Enter: () => desk.go({ go: "waiting" }),
  ArrowRight: () => desk.go({ go: "next" }),
  ArrowLeft: () => desk.go({ go: "previous" }),
  Escape: () => {
    desk.discardDraft();
    desk.refresh({});
  },
  N: () => desk.refresh({ names: !desk.view.names }),
  Z: desk.undo,
};
const ON_AN_ANSWER = {
  T: giveAll,
  0: () => desk.fill({ items: [], points: "0" }),
  R: repeatLast,
  P: startPoints,
  C: startComment,
  B: toggleFlag,
};

function shortcut(key) {
  const name = key.length === 1 ? key.toUpperCase() : key;
  if (name in ANYWHERE) return ANYWHERE[name];
  if (!desk.hasPaper()) return undefined;
  if (/^[1-9]$/.test(name)) return () => boxes.items()[name - 1]?.click();
  return ON_AN_ANSWER[name];
}

// In a field, keys write. No number has a letter, so in the points' box those are still shortcuts.
function shortcutIn(field, key, withControl) {
  if (key === "Escape" || (key === "Enter" && field.id === "marker")) {
    return () => {
      if (field.form) field.form.hidden = true;
      field.blur();
    };
  }
  if (key === "Enter" && (field.id === "points" || (field.id === "comment" && withControl))) return ANYWHERE.Enter;
  if (field.id === "points" && !withControl && /^[a-z]$/i.test(key)) return shortcut(key);
  return undefined;
}

// Whoever types «0,5» where digits choose items would otherwise save a 0.
function refuseNumber() {
  desk.warn("Aquí las cifras eligen criterios. Para escribir los puntos, pulsa antes P.");
  typeahead.abandon();
}

function actionFor(key, withControl) {
  const target = document.activeElement;
  if (target.matches(FIELD)) return shortcutIn(target, key, withControl);
  if (withControl && key === "Enter") return ANYWHERE.Enter;
  if (withControl || (key === "Enter" && target.matches("button, a, summary"))) return undefined;
  if (desk.hasPaper() && /^[\d,.']$/.test(key)) {
    if (boxes.items().length) return /\d/.test(key) ? shortcut(key) : refuseNumber;
    startPoints(); // with no items to choose, the key starts a number
    return undefined;
  }
  return shortcut(key);
}

// Returns whether the key was a shortcut.
function press(key, { withControl, isHeldDown }) {
  const action = actionFor(key, withControl);
  if (action && (!isHeldDown || key.startsWith("Arrow"))) action();
  return Boolean(action);
}

document.addEventListener("keydown", event => {
  const withControl = event.ctrlKey || event.metaKey || event.altKey;
  if (press(event.key, { withControl, isHeldDown: event.repeat })) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || $("#desk").inert) return;
  const { key, pile, edit, clear } = button.dataset;
  if (key) {
    button.blur();
    shortcut(key)?.();
  } else if (pile) {
    desk.go({ pile, at: "", only: "", go: "waiting" });
  } else if (edit) {
    editor.open(button);
  } else if (clear) {
    clearWholeGrade(button.dataset);
  } else if (button.closest("#used")) {
    desk.fill({ comment: boxes.commentWith(button) });
    $("#work").focus();
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "marker") {
    sessionStorage.setItem(NAME, target.value);
  } else if (target.dataset.filter) {
    desk.go({ [target.dataset.filter]: target.value, at: "", go: "waiting" });
  } else if (target.id === "comment") {
    desk.noteBoxes();
    boxes.preview();
    boxes.offerComments();
  } else if (target.matches("#points, .line input")) {
    // Points given with no items were the whole mark, and are no adjustment to the first that is ticked.
    if (target.checked && boxes.read().items.length === 1) $("#points").value = "";
    desk.noteBoxes();
  }
});

document.addEventListener("submit", event => {
  event.preventDefault();
  const { before, after } = editor.read(event.submitter?.name === "retire");
  const words = `criterio «${after.text}»: ${after.retired ? "retirarlo" : after.points}`;
  desk.decide(desk.change("item", `${desk.view.pile}/${after.id}`, before, after, words));
});

if (!$("#marker").disabled) $("#marker").value = sessionStorage.getItem(NAME) || $("#marker").value;
history.replaceState(null, "", location.pathname);
desk.open(press);
