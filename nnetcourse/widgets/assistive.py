"""What a screen reader needs from the controls, and ipywidgets has no setting for.

Its sliders have no name and announce their place among the options, not their value; its switches do not say
whether they are on; and its images have no ``alt``. A script adds these. The controls work without it.
"""

import ipywidgets as ipw

_SCRIPT = """
(() => {
  if (window.nnetcourseAssistive) return;
  window.nnetcourseAssistive = true;
  const all = selector => document.querySelectorAll(".nnetcourse-widget " + selector);
  const set = (element, name, value) => {
    if (element && element.getAttribute(name) !== value) element.setAttribute(name, value);
  };
  const label = () => {
    for (const slider of all(".widget-slider")) {
      const name = slider.querySelector(".widget-label").textContent;
      const handle = slider.querySelector(".noUi-handle");
      const readout = slider.querySelector(".widget-readout");
      set(handle, "aria-label", name);
      set(handle, "aria-valuetext", readout.textContent);
      set(readout, "role", "textbox");
      set(readout, "aria-label", "valor de " + name);
    }
    for (const group of all(".nnetcourse-several")) {
      set(group, "role", "group");
      set(group, "aria-label", group.firstElementChild?.textContent ?? "");
    }
    for (const each of all(".widget-toggle-button")) {
      set(each, "aria-pressed", String(each.classList.contains("mod-active")));
    }
    for (const icon of all("button i")) set(icon, "aria-hidden", "true");
    for (const image of all(".widget-image")) set(image, "alt", "");  // its text goes just before it
    for (const words of all(".nnetcourse-words")) set(words, "role", "status");
  };
  let due = false;
  const later = () => {
    if (!due) requestAnimationFrame(() => { due = false; label(); });
    due = true;
  };
  const watched = {subtree: true, childList: true, attributeFilter: ["aria-valuetext"]};
  new MutationObserver(later).observe(document.body, watched);
  later();
})();
"""


def script() -> ipw.Output:
    """An unseen widget that runs the script when it is shown. A notebook's outputs store none of it."""
    run = {"output_type": "display_data", "data": {"application/javascript": _SCRIPT}, "metadata": {}}
    return ipw.Output(outputs=(run,), layout={"display": "none"})
