// Each score and comment goes to our route, with what its box held before.
{
  const { address, work } = JSON.parse(document.currentScript.dataset.values);
  // By box, why it is not saved.
  const refusals = new Map();
  const banner = document.createElement("div");
  banner.id = "unsaved";
  banner.setAttribute("role", "alert");
  banner.hidden = true;
  banner.style.cssText =
    "position: fixed; inset: auto 0 0; z-index: 9999; padding: 1em; white-space: pre-line; " +
    "background: #b03c00; color: #fff; font-weight: bold";
  document.body.append(banner);

  // By box, what the server last said that it held.
  const held = new Map();
  let waiting = 0;
  let previous = Promise.resolve();

  const number = value => (value === null || value === undefined ? null : Number(value));
  const contentOf = ({ manual_score, extra_credit, manual_comment }) => ({
    manual_score: number(manual_score),
    extra_credit: number(extra_credit),
    manual_comment,
  });

  const parse = attributes => {
    if (attributes.id) held.set(attributes.id, contentOf(attributes));
    return attributes;
  };

  // Returns why it was not saved, or nothing.
  const post = async (id, after) => {
    const body = JSON.stringify({ submission: submission_id, work, id, before: held.get(id), after });
    const headers = { "X-XSRFToken": getCookie("_xsrf") };
    const response = await fetch(address, { method: "POST", headers, body, redirect: "error" }).catch(() => null);
    const reply = await response?.json().catch(() => null);
    return reply?.saved ? "" : (reply?.error ?? "El servidor no responde, o la sesión ha caducado.");
  };

  // One at a time, so that each write starts from what the one before has left.
  const sync = (_method, model, options) => {
    const content = contentOf(model.attributes);
    model.set("needs_manual_grade", content.manual_score === null && model.get("auto_score") === null);
    model.trigger("request");
    waiting += 1;
    previous = previous.then(async () => {
      const error = await post(model.id, content);
      waiting -= 1;
      if (error) {
        refusals.set(model.id, `No se ha guardado «${model.get("name")}». ${error}`);
      } else {
        held.set(model.id, content);
        refusals.delete(model.id);
        options.success({}); // any change to the model would redraw its box, over what is being typed
      }
      banner.textContent = [...refusals.values()].join("\n");
      banner.hidden = refusals.size === 0;
    });
  };

  // Formgrader's model takes the name of the browser's own Comment.
  for (const model of [Grade, window.Comment]) Object.assign(model.prototype, { parse, sync });

  // A link waits for the saves, and is not followed if one fails.
  document.addEventListener("click", async event => {
    const link = event.target.closest("a[href]:not([target])");
    const invalid = document.querySelector("input:invalid");
    if (!link || !(waiting || invalid)) return;
    event.preventDefault();
    invalid?.reportValidity();
    await previous;
    if (!invalid && refusals.size === 0) location.assign(link.href);
  });
  addEventListener("beforeunload", event => {
    document.activeElement.blur(); // which saves what is being typed
    if (waiting || document.querySelector("input:invalid")) event.preventDefault();
  });
}
