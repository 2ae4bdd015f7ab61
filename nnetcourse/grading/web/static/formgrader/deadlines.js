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

  // The list may be old, and saving its date again would undo a later change.
  const { openModal } = AssignmentUI.prototype;
  AssignmentUI.prototype.openModal = function () {
    this.model.fetch().then(() => openModal.call(this));
  };

  // nbgrader takes a zone's name only after a date and a time that a space separates.
  Assignment.prototype.toJSON = function () {
    const { duedate_notimezone: local, duedate_timezone: typed } = this.attributes;
    const isOffset = /^\s*[-+]?\d/.test(typed ?? "");
    if (!local || isOffset) return this.attributes;
    return { ...this.attributes, duedate_notimezone: local.replace("T", " "), duedate_timezone: typed?.trim() || zone };
  };
}
