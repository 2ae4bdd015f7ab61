// Keys pressed while the server is answering. They wait as text in a box of their own, so that accents and
// pasting work as anywhere else, and are played once the next answer is on the page.
import { $, $$ } from "./dom.js";

const notice = $("#stray");
const box = $("#typed");
// How the keys that write no character stand in the box.
const SIGNS = { Enter: "⏎", Escape: "⎋", Tab: "⇥", Backspace: "⌫", ArrowLeft: "⇠", ArrowRight: "⇢" };
const CONTROL_ENTER = "⎆";
let composition = Promise.resolve();
// After a click, the waiting keys may be meant for the field that it was on.
let wasClicked = false;

const isStray = () => notice.classList.contains("shown");

// Close the notice, with the keys that it shows.
export function forgetStray() {
  if (isStray()) box.value = "";
  notice.classList.remove("shown");
}

// From here on, keys wait.
export const hold = () => box.focus();

// Resolves once no accent is waiting for its letter.
export const composed = () => composition;

export const keys = () => box.value;
export const hasKeys = () => keys() !== "";

// The waiting keys will not be played. They are shown, and so are any that follow, until Esc is pressed.
export function abandon() {
  notice.classList.add("shown");
  box.focus();
}

// Play the waiting keys until one of them makes the rest wait again. `press` says whether it took a key.
export function play(press) {
  if (wasClicked && hasKeys()) abandon();
  wasClicked = false;
  while (hasKeys() && document.activeElement !== box) {
    const [sign] = box.value;
    box.value = box.value.slice(sign.length);
    const withControl = sign === CONTROL_ENTER;
    const key = withControl ? "Enter" : (Object.keys(SIGNS).find(name => SIGNS[name] === sign) ?? sign);
    if (!press(key, { withControl })) imitate(key);
  }
}

// What the browser would have done with a key that is no shortcut.
function imitate(key) {
  const target = document.activeElement;
  if (key === "Tab") {
    const stops = $$("#desk :is(input, textarea, button)").filter(one => one.offsetParent);
    stops[stops.indexOf(target) + 1]?.focus();
  } else if (key === "Enter" && target.matches("button")) {
    target.click();
  } else if (key === "Enter" && target.form) {
    target.form.requestSubmit();
  } else if (target.matches("textarea, input:not([type=checkbox])")) {
    edit(target, key);
  }
}

function edit(field, key) {
  const { selectionStart: start, selectionEnd: end } = field;
  if (key.startsWith("Arrow")) {
    const caret = key === "ArrowLeft" ? Math.max(start - 1, 0) : end + 1;
    field.setSelectionRange(caret, caret);
    return;
  }
  if (key === "Backspace") {
    field.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
  } else {
    field.setRangeText(key === "Enter" ? "\n" : key, start, end, "end");
  }
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

box.addEventListener("keydown", event => {
  const { key } = event;
  if (event.isComposing || !(key in SIGNS)) return;
  event.preventDefault();
  event.stopPropagation();
  if (key === "Escape" && isStray()) {
    forgetStray();
    box.blur();
  } else if (!event.repeat) {
    box.value += key === "Enter" && (event.ctrlKey || event.metaKey) ? CONTROL_ENTER : SIGNS[key];
  }
});

// While keys wait, a click takes no focus from their box.
addEventListener("mousedown", event => {
  if (!$("#desk").inert) return;
  event.preventDefault();
  wasClicked = true;
});

box.addEventListener("compositionstart", () => {
  composition = new Promise(done => box.addEventListener("compositionend", done, { once: true }));
});
