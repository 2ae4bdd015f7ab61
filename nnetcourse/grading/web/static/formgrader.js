// A score takes a comma or a point. One that is no number, or is out of range, is refused and not clamped.
(() => {
  for (const box of document.querySelectorAll("input.score, input.extra-credit")) {
    box.type = "text";
    box.inputMode = "decimal";
    box.addEventListener("input", () => box.setCustomValidity(""));
  }
  const accepted = (box, most, complaint) => {
    const text = box.value.trim().replace(/,|(?<=\d)['’´]/, ".");
    const right = /^(\d+\.?\d*|\.\d+)?$/.test(text) && Number(text) <= most;
    if (right) box.value = text;
    box.setCustomValidity(right ? "" : `No se ha guardado: ${complaint}.`);
    box.style.outline = right ? "" : "3px solid #b03c00";
    return box.reportValidity();
  };
  const save = GradeUI.prototype.save;
  GradeUI.prototype.save = function () {
    const most = this.model.get("max_score");
    if (accepted(this.$score[0], most, `escribe un número de 0 a ${most}`) &&
        accepted(this.$extra_credit[0], Infinity, "escribe un número positivo")) save.call(this);
  };
})();
