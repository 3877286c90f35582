// Updates favourite and dismiss buttons in place. Without this file they are plain forms.
(() => {
  // A fragment of the page may load this file a second time.
  const loaded = Symbol.for("jaccard-rec-buttons");
  if (window[loaded]) return;
  window[loaded] = true;

  const selector = "form.jaccard-rec-button";
  const forms = () => [...document.querySelectorAll(selector)];
  let changes = 0;

  function show(form, active) {
    form.action = active ? form.dataset.offUrl : form.dataset.onUrl;
    form.querySelector("[aria-pressed]")?.setAttribute("aria-pressed", active);
    for (const part of form.querySelectorAll("[data-when]")) {
      part.hidden = (part.dataset.when === "on") !== active;
    }
  }

  function say(form, text = "") {
    const status = form.querySelector("[role=status]");
    if (status) status.textContent = text;
  }

  function sameButton(one, other) {
    return (
      one.dataset.onUrl === other.dataset.onUrl &&
      one.elements.model.value === other.elements.model.value &&
      one.elements.key.value === other.elements.key.value
    );
  }

  async function press(form) {
    const response = await fetch(form.action, {
      method: "POST",
      body: new URLSearchParams(new FormData(form)),
      headers: { Accept: "application/json" },
      keepalive: true, // The reader may follow a link at once.
      signal: AbortSignal.timeout?.(15000),
    });
    if (response.status === 404) return say(form, form.dataset.gone);
    const { active, error } = await response.json();
    // As a plain form, it leads to the log-in page and is completed afterwards.
    if (error === "login_required") return form.submit();
    if (typeof active !== "boolean") throw new Error(response.statusText);
    changes++;
    for (const other of forms()) if (sameButton(form, other)) show(other, active);
    form.dispatchEvent(new CustomEvent("jaccard-rec:change", { bubbles: true, detail: { active } }));
  }

  // Catches up with what the reader pressed on other pages and in other tabs.
  function refresh() {
    const before = changes;
    for (const url of new Set(forms().map((form) => form.dataset.stateUrl).filter(Boolean))) {
      fetch(url)
        .then((response) => response.json())
        .then(({ keys }) => {
          if (changes !== before) return;
          for (const form of forms()) {
            if (form.dataset.stateUrl === url) show(form, keys.includes(form.elements.key.value));
          }
        })
        .catch(() => {}); // Offline, the buttons stay as they were.
    }
  }

  // The second click of a double click would undo the first.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest(`${selector} button`)) event.preventDefault();
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (event.defaultPrevented || !form.matches(selector)) return;
    event.preventDefault();
    // The button is not disabled meanwhile, which would take the focus from it.
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", true);
    say(form);
    await press(form).catch(() => say(form, form.dataset.failed));
    form.removeAttribute("aria-busy");
  });

  // Back shows either the page as it was left, which becomes visible again, or its old HTML.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") refresh();
})();
