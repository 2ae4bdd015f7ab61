// Each score and comment goes to our route, with the version that its box had when this page was drawn.
{
  const { address, work, versions } = JSON.parse(document.currentScript.dataset.values);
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

  let waiting = 0;
  let previous = Promise.resolve();
  const number = value => (value === null || value === undefined ? null : Number(value));

  const post = async (id, values) => {
    const body = JSON.stringify({ submission: submission_id, work, id, seen: versions[id] ?? "", ...values });
    const headers = { "X-XSRFToken": getCookie("_xsrf") };
    const response = await fetch(address, { method: "POST", headers, body, redirect: "error" }).catch(() => null);
    const reply = await response?.json().catch(() => null);
    return reply?.version || reply?.error ? reply : { error: "El servidor no responde, o la sesión ha caducado." };
  };

  // One at a time, so that each write starts from the version that the one before has left.
  function sync(_method, model, options) {
    const { manual_score, extra_credit, manual_comment, auto_score, name } = model.attributes;
    const values = { manual_score: number(manual_score), extra_credit: number(extra_credit), manual_comment };
    model.trigger("request");
    waiting += 1;
    previous = previous.then(async () => {
      const { version, error } = await post(model.id, values);
      waiting -= 1;
      if (version) {
        versions[model.id] = version;
        refusals.delete(model.id);
        options.success({ needs_manual_grade: manual_score === null && auto_score === null });
      } else {
        refusals.set(model.id, `No se ha guardado «${name}». ${error}`);
      }
      banner.textContent = [...refusals.values()].join("\n");
      banner.hidden = refusals.size === 0;
    });
  }

  Grade.prototype.sync = sync;
  // Formgrader's model takes the name of the browser's own class.
  window.Comment.prototype.sync = sync;
  addEventListener("beforeunload", event => {
    if (waiting) event.preventDefault();
  });
}
