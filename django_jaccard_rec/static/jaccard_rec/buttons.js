// Updates favourite and dismiss buttons in place. Without this file they are plain forms.
(() => {
  const selector = "form.jaccard-rec-button";
  const pending = new WeakSet();

  function show(form, active) {
    form.action = active ? form.dataset.offUrl : form.dataset.onUrl;
    form.querySelector("[aria-pressed]")?.setAttribute("aria-pressed", active);
    for (const part of form.querySelectorAll("[data-when]")) {
      part.hidden = (part.dataset.when === "on") !== active;
    }
  }

  function sameButton(one, other) {
    return (
      one.dataset.onUrl === other.dataset.onUrl &&
      one.elements.model.value === other.elements.model.value &&
      one.elements.key.value === other.elements.key.value
    );
  }

  async function send(form) {
    const response = await fetch(form.action, {
      method: "POST",
      body: new URLSearchParams(new FormData(form)),
      headers: { Accept: "application/json" },
    });
    if (!response.ok) throw new Error(response.statusText);
    return (await response.json()).active;
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    // Already prevented if a fragment loaded this file a second time.
    if (event.defaultPrevented || !form.matches(selector)) return;
    event.preventDefault();
    // The button is not disabled meanwhile, which would take the focus from it.
    if (pending.has(form)) return;
    pending.add(form);
    try {
      const active = await send(form);
      for (const other of document.querySelectorAll(selector)) {
        if (sameButton(form, other)) show(other, active);
      }
      form.dispatchEvent(
        new CustomEvent("jaccard-rec:change", { bubbles: true, detail: { active } }),
      );
    } catch {
      // Sent again as a plain form, so that the visitor gets the log-in page or the error.
      form.submit();
    } finally {
      pending.delete(form);
    }
  });
})();
