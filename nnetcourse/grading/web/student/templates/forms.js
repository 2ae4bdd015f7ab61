// After a restart or a new login, a form would end on an error page that says nothing of the hand-in.
// So the server is first asked, with the form's own token, whether it would take it.
const warning = document.getElementById("expired");

async function isWelcome(form) {
  const body = new URLSearchParams(new FormData(form));
  try {
    const answer = await fetch(warning.dataset.ask, { method: "POST", body, redirect: "manual" });
    return answer.status === 204;
  } catch {
    return false;
  }
}

for (const form of document.forms) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    form.inert = true;
    const isSent = await isWelcome(form);
    form.inert = false;
    if (isSent) {
      form.submit();
    } else {
      form.before(warning);
      warning.hidden = false;
      warning.scrollIntoView({ block: "center" });
    }
  });
}
