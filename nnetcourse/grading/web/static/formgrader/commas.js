// Formgrader drops a comma, and turns the 15 that is left into full marks. Here a score takes a comma or a
// point, and one that is no number, or is out of range, is refused.
{
  for (const box of document.querySelectorAll("input.score, input.extra-credit")) {
    box.type = "text";
    box.inputMode = "decimal";
    box.addEventListener("input", () => box.setCustomValidity(""));
  }

  const isAccepted = (box, most, complaint) => {
    const text = box.value.trim().replace(/,|(?<=\d)['’´]/, ".");
    const isRight = /^(\d+\.?\d*|\.\d+)?$/.test(text) && Number(text) <= most;
    if (isRight) box.value = text;
    box.setCustomValidity(isRight ? "" : `No se ha guardado: ${complaint}.`);
    box.style.outline = isRight ? "" : "3px solid #b03c00";
    return box.reportValidity();
  };

  const save = GradeUI.prototype.save;
  GradeUI.prototype.save = function () {
    const most = this.model.get("max_score");
    if (!isAccepted(this.$score[0], most, `escribe un número de 0 a ${most}`)) return;
    if (!isAccepted(this.$extra_credit[0], Infinity, "escribe un número positivo")) return;
    save.call(this);
  };
}
