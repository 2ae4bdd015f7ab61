// The server draws the desk. This keeps the draft, in the browser's storage too, until the server has it.
"use strict";
const $ = selector => document.querySelector(selector);
const $$ = selector => [...document.querySelectorAll(selector)];
const { base, xsrf } = document.body.dataset;
const RETRY = 2000, HEARTBEAT = 60000;
const view = { tab: String(Math.random()), pile: "", at: "", group: "", only: "", names: false };
Object.assign(view, JSON.parse(sessionStorage.getItem(location.pathname)), { tab: view.tab });
// The marking as the server has it, and its version; the last one given; and the way back from each decision.
let stored = null, seen = "", last = null;
const undoing = [];
let busy = false, retry = 0, previewing = 0;

const boxes = () => $$(".line input");
const draftName = () => `nnetcourse:${view.at}`;
const read = () => ({
  items: boxes().filter(box => box.checked).map(box => box.value),
  points: $("#points").value,
  comment: $("#comment").value,
});
const dirty = () => Boolean(stored) && JSON.stringify(read()) !== JSON.stringify(stored);

function fill({ items, points, comment }) {
  for (const box of boxes()) box.checked = items.includes(box.value);
  $("#points").value = points;
  $("#comment").value = comment;
  changed();
  preview();
}

function showTotal() {
  const { items, points } = read();
  const ticked = boxes().reduce((sum, box) => sum + box.checked * box.dataset.points, 0);
  const sum = ticked + Number(points.replace(/,|(?<=\d)['’´]/, ".").replace(/[−–]/g, "-").replace(/^\s*([-+]) +/, "$1"));
  const total = points.trim() ? sum : Math.min(Math.max(sum, 0), $("#paper").dataset.maximum);
  const given = (items.length || points.trim()) && !Number.isNaN(total);
  $("#total").value = given ? total.toLocaleString("es", { maximumFractionDigits: 2 }) : "—";
}

function changed() {
  showTotal();
  $("#status").textContent = dirty() ? "Sin guardar" : "";
  if (dirty()) localStorage.setItem(draftName(), JSON.stringify({ ...read(), seen }));
  else localStorage.removeItem(draftName());
}

function warn(text) {
  $("#alert").textContent = text;
  $("#alert").hidden = !text;
}

const post = (url, body, more) =>
  fetch(url, { method: "POST", headers: { "X-XSRFToken": xsrf }, body, redirect: "error", ...more });

function preview() {
  const text = $("#comment").value, target = $("#preview");
  clearTimeout(previewing);
  target.hidden = !text.trim();
  if (target.hidden) return;
  previewing = setTimeout(async () => {
    const reply = await post(`${base}/vista`, text).catch(() => null);
    if (reply?.ok) target.lastElementChild.innerHTML = (await reply.json()).html;
  }, 150);
}

function draw(reply) {
  const closed = $$("details:not([open])").map(one => one.id);
  Object.assign(view, { pile: reply.pile, at: reply.at });
  sessionStorage.setItem(location.pathname, JSON.stringify(view));
  $("#desk").innerHTML = reply.html;
  for (const id of closed) document.getElementById(id)?.removeAttribute("open");
  warn(reply.trouble);
  seen = reply.seen;
  stored = view.at ? read() : null;
  if (!stored) return;
  $("#work").focus();
  showTotal();
  const draft = JSON.parse(localStorage.getItem(draftName()));
  if (draft) {
    fill(draft);
    if (dirty()) seen = draft.seen;
    changed();
  }
}

// Send a request, with the draft unless `keep`. The desk changes only once the server has answered.
async function ask(request, { keep = false, done = () => {} } = {}) {
  if (busy) return;
  clearTimeout(retry);
  const save = !keep && dirty() ? { key: view.at, seen, ...read() } : request.save;
  const deciding = save || request.item || "flag" in request;
  const before = { pile: view.pile, at: view.at, save: { key: view.at, ...stored } };
  const body = JSON.stringify({ ...view, marker: $("#marker").value, ...request, save });
  const focused = document.activeElement;
  busy = $("#desk").inert = true;
  const response = await post(location.pathname, body, { signal: AbortSignal.timeout(60000) }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  busy = $("#desk").inert = false;
  if (response?.ok && reply) {
    if (save && !request.save) {
      localStorage.removeItem(draftName());
      undoing.push({ ...before, save: { ...before.save, seen: reply.saved } });
      last = { ...save, pile: view.pile };
    }
    for (const name of ["group", "only", "names"]) view[name] = request[name] ?? view[name];
    done();
    $("#status").textContent = deciding ? "Guardado ✓" : "";
    return draw(reply);
  }
  focused.focus();
  const lead = deciding ? "No se ha guardado. " : "";
  if (reply?.error && response.status < 500) {
    if (reply.seen && !request.save) seen = reply.seen;
    if (!request.save) return warn(lead + reply.error);
    done();
    return warn("No se ha deshecho: ha cambiado después.");
  }
  const cause = response?.status === 403 ? "La sesión ha caducado: recarga la página." : "El servidor no responde.";
  warn(`${lead}${reply?.error ?? cause} Lo que has marcado sigue aquí, y se reintenta solo.`);
  // Whoever has gone on editing is not taken to another answer.
  const edits = () => stored && JSON.stringify(read()), left = edits();
  retry = setTimeout(() => edits() === left ? ask(request, { keep, done }) : warn(`${lead}Pulsa Intro al terminar.`), RETRY);
}

function editItem(form, retired) {
  const { edit: id, text, points, retired: was } = form.dataset;
  const back = { pile: view.pile, at: view.at, item: { id, text, points, retired: was === "true" } };
  const item = { id, text: form.elements.text.value, points: form.elements.points.value, retired };
  if (!id) back.item = { ...item, retired: true };
  ask({ item }, { keep: true, done: () => undoing.push(back) });
}

function undo() {
  if (dirty()) return fill(stored);
  if (undoing.length) ask({ ...undoing.at(-1) }, { keep: true, done: () => undoing.pop() });
}

const marking = change => () => stored && fill({ ...read(), ...change() });
const KEYS = {
  Enter: () => ask({ go: "waiting" }),
  ArrowRight: () => ask({ go: "next" }),
  ArrowLeft: () => ask({ go: "previous" }),
  Escape: () => { if (stored) fill(stored); ask({}); },
  T: marking(() => {
    const all = boxes().filter(box => box.dataset.points > 0 && !("retired" in box.dataset));
    return { items: all.map(box => box.value), points: all.length ? "" : $("#paper").dataset.maximum };
  }),
  0: marking(() => ({ items: [], points: "0" })),
  R: marking(() => last?.pile === view.pile ? last : {}),
  P: () => { $("#points")?.focus(); $("#points")?.select(); },
  C: () => $("#comment")?.focus(),
  B: () => {
    const flag = !$("#flagged"), back = { pile: view.pile, at: view.at, flag: !flag };
    if (stored) ask({ flag }, { keep: true, done: () => undoing.push(back) });
  },
  N: () => ask({ names: !view.names }, { keep: true }),
  Z: undo,
};

document.addEventListener("keydown", event => {
  const { key, target } = event, command = event.ctrlKey || event.metaKey;
  if (target.matches("textarea, select, input:not([type=checkbox]), #editor *")) {
    if (key === "Escape") {
      if (target.form) target.form.hidden = true;
      target.blur();
    } else if (key === "Enter" && (target.id === "points" || (target.id === "comment" && command))) {
      event.preventDefault();
      if (!event.repeat) KEYS.Enter();
    }
    return;
  }
  if (command || event.altKey || (key === "Enter" && target.matches("button, a, summary"))) return;
  const action = KEYS[key] ?? KEYS[key.toUpperCase()] ?? (/^[1-9]$/.test(key) && (() => boxes()[key - 1]?.click()));
  if (!action) return;
  event.preventDefault();
  if (!busy && !(event.repeat && !key.startsWith("Arrow"))) action();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || button.form || busy) return;
  const { key, pile, edit } = button.dataset;
  if (key) {
    button.blur();
    KEYS[key]();
  } else if (pile) {
    ask({ pile, at: "", only: "", go: "waiting" });
  } else if (edit !== undefined) {
    const form = $("#editor"), { text, points, uses } = button.dataset;
    Object.assign(form.dataset, { edit, text, points, retired: Boolean(button.closest(".retired")) });
    form.elements.text.value = text;
    form.elements.points.value = points;
    form.elements.retire.hidden = !edit;
    form.hidden = false;
    $("#reach").textContent = uses > 0 ? `Cambia en las respuestas que lo tienen: ${uses}.` : "";
    form.elements.points.select();
    form.elements.points.focus();
  } else {
    // A used comment takes the place of the line that was typed to find it.
    const lines = $("#comment").value.split("\n");
    if (button.title.toLowerCase().includes(lines.at(-1).trim().toLowerCase())) lines.pop();
    fill({ ...read(), comment: [...lines, button.title].join("\n") });
    $("#work").focus();
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "marker") return localStorage.setItem("nnetcourse:marker", target.value);
  if (target.dataset.filter) return ask({ [target.dataset.filter]: target.value, at: "", go: "waiting" });
  if (target.form) return;
  // Points given with no items were the whole mark, and are no adjustment to the first that is ticked.
  if (target.checked && read().items.length === 1) $("#points").value = "";
  changed();
  if (target.id !== "comment") return;
  preview();
  const sought = target.value.split("\n").at(-1).trim().toLowerCase();
  for (const used of $$("#used button")) used.hidden = !used.title.toLowerCase().includes(sought);
});

document.addEventListener("submit", event => {
  event.preventDefault();
  editItem(event.target, event.submitter?.name === "retire");
});

const signal = more => post(location.pathname, JSON.stringify({ ...view, marker: $("#marker").value, ...more }),
  { keepalive: true }).catch(() => null);
setInterval(() => view.at && !busy && signal({}), HEARTBEAT);
addEventListener("pagehide", () => signal({ go: "leave" }));
addEventListener("beforeunload", event => dirty() && event.preventDefault());
if (!$("#marker").disabled) $("#marker").value = localStorage.getItem("nnetcourse:marker") || $("#marker").value;
history.replaceState(null, "", location.pathname);
ask({});
