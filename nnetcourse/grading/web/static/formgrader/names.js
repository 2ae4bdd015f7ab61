// Formgrader writes «None» for a missing surname or name, and the course keeps a whole name in one field.
{
  const { view, cell, id } = JSON.parse(document.currentScript.dataset.values);
  const { render } = window[view].prototype;

  window[view].prototype.render = function () {
    render.call(this);
    const parts = [this.model.get("last_name"), this.model.get("first_name")];
    const name = parts.filter(Boolean).join(", ") || this.model.get(id);
    const place = this.el.querySelector(cell);
    place.dataset.order = name;
    (place.querySelector("a") ?? place).textContent = name;
  };
}
