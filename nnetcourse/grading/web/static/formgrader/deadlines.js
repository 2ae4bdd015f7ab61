// Deadlines are shown and typed in the course's time zone, with the offset of their own day.
{
  const { zone } = JSON.parse(document.currentScript.dataset.values);
  window.default_timezone = zone;

  Assignment.prototype.parse = assignment => {
    if (!assignment.duedate) return { ...assignment, duedate_timezone: zone };
    // Sweden writes dates as 2026-12-14 23:59:00.
    const local = new Date(`${assignment.duedate}Z`).toLocaleString("sv-SE", { timeZone: zone });
    return {
      ...assignment,
      display_duedate: `${local} ${zone}`,
      duedate_notimezone: local.replace(" ", "T"),
      duedate_timezone: zone,
    };
  };

  // The dialog opens on the present date, and does not save if that has changed since.
  const { openModal, save } = AssignmentUI.prototype;
  AssignmentUI.prototype.openModal = function () {
    this.model.fetch().then(() => openModal.call(this));
  };
  AssignmentUI.prototype.save = async function () {
    const now = await (await fetch(this.model.url(), { headers: { "X-XSRFToken": getCookie("_xsrf") } })).json();
    if (now.duedate === this.model.get("duedate")) {
      save.call(this);
      return;
    }
    alert("No se ha guardado: el plazo ha cambiado desde que abriste este diálogo. Míralo, y repítelo si hace falta.");
    this.model.fetch();
  };

  const isOffset = text => /^[-+]\d\d:?(\d\d)?$/.test(text);
  const isZone = name => {
    try {
      return Boolean(new Intl.DateTimeFormat("es", { timeZone: name })) && /^(UTC|[A-Z]\w+\/[A-Z].*)$/.test(name);
    } catch {
      return false;
    }
  };

  // Formgrader would take a date with no hour as none, the year 26 as it is, and an unknown zone as UTC.
  const refuseSlips = event => {
    const form = event.target.closest("button.save")?.closest(".modal");
    const date = form?.querySelector("[type=datetime-local]");
    if (!date) return;
    const place = form.querySelector(".timezone, .modal-timezone");
    place.value = place.value.trim() || zone;
    const isWhole = !date.validity.badInput && /^(2[01]\d\d-|$)/.test(date.value);
    date.setCustomValidity(isWhole ? "" : "Escribe el día, el año con sus cuatro cifras y la hora.");
    place.setCustomValidity(isOffset(place.value) || isZone(place.value) ? "" : `Escribe ${zone}, o un desfase como +0100.`);
    const wrong = [date, place].find(box => box.validity.customError);
    if (!wrong) return;
    wrong.reportValidity();
    event.stopPropagation();
  };
  document.addEventListener("click", refuseSlips, true);

  // nbgrader takes a zone's name only after a date and a time that a space separates.
  Assignment.prototype.toJSON = function () {
    const { duedate_notimezone: local, duedate_timezone: typed } = this.attributes;
    if (!local || isOffset(typed)) return this.attributes;
    return { ...this.attributes, duedate_notimezone: local.replace("T", " ") };
  };
}
