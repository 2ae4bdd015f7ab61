const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const slides = all(".slide"), stage = document.querySelector("main");
const [notes, index, position] = ["notes", "index", "position"].map(id => document.getElementById(id));
let current = 0;

// A slide's steps are its fragments and its folded answers.
const steps = slide => all(".fragment, details", slide);
const shown = step => step.matches("details") ? step.open : !step.classList.contains("waiting");

function reveal(step, on) {
  if (step.matches("details")) step.open = on;
  else step.classList.toggle("waiting", !on);
}

// Fonts differ between machines, so each slide is measured here: figures give way first, and then the text.
function fit(slide) {
  const frame = slide.querySelector(".frame"), content = frame.firstElementChild;
  const tall = () => frame.scrollHeight > frame.clientHeight, wide = () => frame.scrollWidth > frame.clientWidth;
  for (const step of steps(slide)) reveal(step, true);
  for (let height = 540; height >= 360 && tall(); height -= 20) content.style.setProperty("--figure", `${height}px`);
  for (let zoom = 98; zoom >= 50 && (tall() || wide()); zoom -= 2) content.style.zoom = zoom / 100;
}

function go(number, revealed = false) {
  current = Math.max(0, Math.min(slides.length - 1, number));
  for (const slide of slides) slide.classList.toggle("current", slide === slides[current]);
  for (const step of steps(slides[current])) reveal(step, revealed);
  notes.innerHTML = slides[current].querySelector("template").innerHTML;
  index.value = all("option", index).findLast(option => option.value <= current).value;
  position.textContent = `${current + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${current + 1}`);
}

function forward() {
  const step = steps(slides[current]).find(step => !shown(step));
  if (step) reveal(step, true);
  else if (current < slides.length - 1) go(current + 1);
}

function back() {
  const step = steps(slides[current]).findLast(shown);
  if (step) reveal(step, false);
  else if (current > 0) go(current - 1, true);
}

const keys = {
  ArrowRight: forward, ArrowDown: forward, PageDown: forward, " ": forward,
  ArrowLeft: back, ArrowUp: back, PageUp: back,
  Home: () => go(0), End: () => go(Infinity),
  n: () => notes.toggleAttribute("hidden"),
  f: () => document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
};
addEventListener("keydown", event => {
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target === index) return;
  event.preventDefault();
  action();
});
for (const button of all("nav button")) button.onclick = () => { keys[button.dataset.key](); button.blur(); };
index.onchange = () => { go(Number(index.value)); index.blur(); };
const followAddress = () => go((parseInt(location.hash.slice(1), 10) || 1) - 1);
addEventListener("hashchange", followAddress);
addEventListener("load", () => { slides.forEach(fit); followAddress(); });
new ResizeObserver(() => {
  stage.style.setProperty("--scale", Math.min(stage.clientWidth / 1280, stage.clientHeight / 690));
}).observe(stage);
