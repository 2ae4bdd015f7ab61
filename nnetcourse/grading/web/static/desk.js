// The server draws the desk. This sends it each change, and keeps the change until the server has it.
//
// A change is { kind, target, before, after, words }, with the tab, marker, pile and answer that it was made
// on. Its kind is the field of the request that carries `after`, which names the version that it started from.
// Keys that were waiting when their tab closed are kept likewise, with no `after`: they can only be read.
import * as boxes from "./boxes.js";
import { $, $$, post } from "./dom.js";
import * as editor from "./editor.js";
import * as typeahead from "./typeahead.js";
import * as unsaved from "./unsaved.js";

const RETRY = 2000;
const PATIENCE = 60000;
const HEARTBEAT = 60000;

// A reload, or a duplicated tab, goes on from the same view under a new id.
const earlier = JSON.parse(sessionStorage.getItem(location.pathname));
export const view = { pile: "", at: "", group: "", only: "", names: false, ...earlier, tab: `${Math.random()}` };

// The marking on show as the server has it; and the one that the boxes started from, with its version.
let stored = null;
let start = null;
// The last marking that was saved, and the change that takes back each decision.
let last = null;
const undoing = [];
let isBusy = false;
let isTouched = false;
let retry = 0;
let playKeys = null;

export const hasPaper = () => stored !== null;
export const isDirty = () => hasPaper() && !boxes.same(boxes.read(), stored);
export const lastMarking = () => (last?.pile === view.pile ? last.marking : null);

export function warn(text) {
  $("#alert").textContent = text;
  $("#alert").hidden = !text;
}

export function change(kind, target, before, after, words) {
  const { tab, pile, at } = view;
  const where = $("[data-pile][aria-current]")?.dataset.name ?? "al abrir la página";
  return { kind, target, before, after, words: `${where}, ${words}`, tab, pile, at, marker: $("#marker").value };
}

function draft() {
  const marking = boxes.read();
  const key = view.at;
  const wholes = $$("[data-clear]").map(button => button.dataset.seen);
  const after = { ...marking, key, seen: start.seen, items_seen: boxes.versionsOf(marking.items), wholes_seen: wholes };
  return change("save", key, { ...start.marking, key }, after, boxes.inWords(marking));
}

const markingOf = ({ items, points, comment }) => ({ items, points, comment });
const isOnShow = one => one.kind === "save" && one.tab === view.tab && one.target === view.at;

// Call it whenever the boxes change.
export function noteBoxes() {
  boxes.showTotal();
  $("#status").textContent = isDirty() ? "Sin guardar" : "";
  if (isDirty()) unsaved.keep(draft());
  else unsaved.drop(draft());
}

export function fill(marking) {
  if (!hasPaper()) return;
  boxes.fill({ ...boxes.read(), ...marking });
  noteBoxes();
}

function listUnsaved() {
  const discard = one => {
    unsaved.drop(one);
    listUnsaved();
  };
  const others = unsaved.all().filter(one => !isOnShow(one));
  unsaved.list(others, decide, discard);
}

function draw(reply) {
  const closed = $$("details:not([open])").map(one => one.id);
  Object.assign(view, { pile: reply.pile, at: reply.at });
  sessionStorage.setItem(location.pathname, JSON.stringify(view));
  $("#desk").innerHTML = reply.html;
  for (const id of closed) document.getElementById(id)?.removeAttribute("open");
  warn(reply.trouble);
  if (document.activeElement !== $("#marker")) document.activeElement.blur();
  stored = view.at ? boxes.read() : null;
  if (!hasPaper()) return;
  if (document.activeElement !== $("#marker")) $("#work").focus();
  start = { marking: stored, seen: reply.seen, drawn: reply.seen };
  boxes.showTotal();
  const mine = unsaved.all().find(isOnShow);
  if (!mine) return;
  boxes.fill(mine.after);
  if (isDirty()) Object.assign(start, { marking: markingOf(mine.before), seen: mine.after.seen });
  noteBoxes();
}

// Put the boxes back as the server has them.
export function discardDraft() {
  if (!hasPaper()) return;
  Object.assign(start, { marking: stored, seen: start.drawn });
  fill(stored);
}

// Returns the reply, or its status and error. Keys wait meanwhile, and the desk takes no clicks.
async function exchange(request) {
  const body = JSON.stringify({ ...view, marker: $("#marker").value, ...request });
  typeahead.hold();
  $("#desk").inert = true;
  const response = await post(location.pathname, body, { signal: AbortSignal.timeout(PATIENCE) }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  await typeahead.composed();
  $("#desk").inert = false;
  return { ...reply, status: reply || response?.status === 403 ? response.status : 503 };
}

// Ask for a view, and save `made` on the way. The desk changes only once the server has answered.
async function send(request, made = null, isRetry = false) {
  if (isBusy) return;
  clearTimeout(retry);
  if (!isRetry) typeahead.forgetStray();
  const focused = document.activeElement;
  if (made) {
    unsaved.keep(made);
    $("#status").textContent = "Guardando…";
  }
  isBusy = true;
  const reply = await exchange(made ? { ...request, marker: made.marker, [made.kind]: made.after } : request);
  const surprise = reply.status === 200 && surpriseIn(reply, { ...view, ...request });
  if (reply.status === 200) {
    accept(request, made, reply);
    if (surprise) warn(surprise);
  } else if (reply.status === 409) {
    await showClash(made, reply.error);
  } else {
    focused.focus();
    showFailure(request, made, reply);
  }
  isBusy = false;
  listUnsaved();
  // Keys pressed ahead were meant for a page that has not come. So are those that follow a failure.
  const hasFailed = !isRetry && ![200, 400, 409].includes(reply.status);
  if (reply.status === 200 && !isRetry && !surprise) playKeys();
  else if (surprise || hasFailed || typeahead.hasKeys()) typeahead.abandon();
  else if (reply.status === 200) typeahead.forgetStray();
}

// Why the page that has come is not the one that was asked for, if it is not.
function surpriseIn(reply, asked) {
  if (!$("nav")) return ""; // nothing has been drawn yet
  if (asked.pile && reply.pile !== asked.pile) return "La pregunta que tenías abierta ya no se puntúa. Esto es otra cosa.";
  if (asked.at && !asked.go && reply.at !== asked.at) return "La respuesta que tenías abierta ya no cuenta. Esta es otra.";
  return "";
}

function accept(request, made, reply) {
  for (const name of ["group", "only", "names"]) view[name] = request[name] ?? view[name];
  if (made) unsaved.drop(made);
  if (made?.before) {
    const after = { ...made.before, seen: reply.saved };
    undoing.push({ ...made, tab: view.tab, before: null, after, words: `deshacer: ${made.words}` });
    if (made.kind === "save") last = { pile: made.pile, marking: markingOf(made.after) };
  }
  $("#status").textContent = made ? `${made.before ? "Guardado" : "Deshecho"} ✓` : "";
  draw(reply);
}

// Show what the other person has left, with this change on top of it and still unsaved.
async function showClash(made, explanation) {
  const reply = await exchange({ pile: made.pile, at: made.at });
  const refusal = `No se ha ${made.before ? "guardado" : "deshecho"}. ${explanation}`;
  const isDraft = made.kind === "save" && made.before && made.target === made.at;
  // A draft whose answer cannot be shown stays listed, with its comment.
  if (!isDraft || reply.at === made.at) unsaved.drop(made);
  $("#status").textContent = "";
  if (reply.status === 200) draw(reply);
  if (isDraft && reply.at === made.at) {
    fill(boxes.merged(markingOf(made.before), markingOf(made.after), stored));
    warn(`${refusal} Tienes delante tus cambios, y tu puntuación sustituiría a la suya: Intro los guarda, y Esc los descarta.`);
    return;
  }
  if (made.kind === "item" && made.before && reply.status === 200) editor.reopen(made.before, made.after);
  warn(refusal);
}

function showFailure(request, made, { status, error }) {
  const lead = made ? "No se ha guardado. " : "";
  if (made) $("#status").textContent = "Sin guardar";
  if (status === 400) {
    if (made && !(made.kind === "save" && made.before)) unsaved.drop(made);
    warn(lead + error);
    return;
  }
  const cause = status === 403 ? "La sesión ha caducado: recarga la página." : "El servidor no responde.";
  warn(`${lead}${error ?? cause} Este navegador conserva tus cambios, y se reintenta solo.`);
  isTouched = false;
  retry = setTimeout(() => {
    // Whoever has gone on working is not taken to another answer.
    if (!isTouched) send(request, made, true);
    else warn(`${lead}${error ?? cause} Este navegador conserva tus cambios: guárdalos de nuevo al terminar.`);
  }, RETRY);
}

// Go somewhere else, saving the boxes first.
export const go = request => send(request, isDirty() ? draft() : null);

// Draw the same answer again. The boxes stay as they are, unsaved.
export const refresh = request => send(request);

// Save any other change, and show the answer that it was made on.
export const decide = made => send({ pile: made.pile, at: made.at }, made);

export function undo() {
  if (isDirty()) discardDraft();
  else if (undoing.length) decide({ ...undoing.pop(), marker: $("#marker").value });
}

// Tell the server that this tab still holds its answer, or no longer does.
function signal(request) {
  const body = JSON.stringify({ ...view, marker: $("#marker").value, ...request });
  post(location.pathname, body, { keepalive: true }).catch(() => null);
}

// `press` plays a key that had to wait.
export function open(press) {
  playKeys = () => typeahead.play(press);
  for (const one of unsaved.all().filter(one => one.tab === earlier?.tab)) {
    unsaved.drop(one);
    unsaved.keep({ ...one, tab: view.tab });
  }
  sessionStorage.setItem(location.pathname, JSON.stringify(view));
  for (const name of ["keydown", "input"]) {
    addEventListener(name, ({ target }) => (isTouched ||= !target.closest("#stray")), true);
  }
  setInterval(() => view.at && !isBusy && signal({}), HEARTBEAT);
  addEventListener("pagehide", () => {
    const words = `teclas sin aplicar: ${typeahead.keys()}`;
    if (typeahead.hasKeys()) unsaved.keep(change("keys", view.tab, null, null, words));
    signal({ go: "leave" });
  });
  addEventListener("beforeunload", event => {
    if (typeahead.hasKeys() || unsaved.all().some(one => one.tab === view.tab)) event.preventDefault();
  });
  refresh({});
}
