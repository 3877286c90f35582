// Counts page views, and fills lists from what this visit has read. Each tag loads this file.
(() => {
  const started = Symbol.for("jaccard-rec-visits");
  if (window[started]) return window[started]();

  const STORAGE_KEY = "jaccard-rec-visit";
  const IDLE_MILLISECONDS = 30 * 60 * 1000;
  const HISTORY_LENGTH = 20;
  const root = document.documentElement;
  let counted = new WeakSet();

  const refused = () => navigator.globalPrivacyControl || root.dataset.jaccardRecConsent === "no";
  const allowed = (tag) =>
    !("waitForConsent" in tag.dataset) || root.dataset.jaccardRecConsent === "yes";
  const tags = (selector) => [...document.querySelectorAll(selector)].filter(allowed);

  // In localStorage, so that a link opened in a new tab belongs to the same visit.
  function currentVisit() {
    try {
      const visit = JSON.parse(localStorage.getItem(STORAGE_KEY));
      if (!refused() && Date.now() - visit?.time < IDLE_MILLISECONDS) return visit;
      localStorage.removeItem(STORAGE_KEY);
    } catch {} // Storage is blocked or damaged.
  }

  function newVisit() {
    const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
    return { id: bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(""), read: [] };
  }

  function count(tag) {
    const { url, model, key } = tag.dataset;
    const visit = currentVisit() ?? newVisit();
    const others = visit.read.filter((item) => item.model !== model || item.key !== key);
    const isNew = others.length === visit.read.length;
    const read = [...others, { model, key }].slice(-HISTORY_LENGTH);
    counted.add(tag);
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ id: visit.id, time: Date.now(), read }));
    } catch {
      return; // Each view would look like another person's.
    }
    const body = new URLSearchParams({ visit: visit.id, model, key });
    if (isNew) fetch(url, { method: "POST", body, keepalive: true }).catch(() => {});
  }

  function fill(list, visit) {
    const read = (visit?.read ?? []).filter((item) => item.model === list.dataset.model);
    const body = new URLSearchParams(read.map((item) => ["key", item.key]));
    if (list.shown === `${body}`) return;
    const wanted = (list.shown = `${body}`);
    if (!read.length) return list.replaceChildren();
    // Unlike fetch() with innerHTML, this is allowed by a policy that requires Trusted Types.
    const request = new XMLHttpRequest();
    request.open("POST", list.dataset.url);
    request.responseType = "document";
    request.onloadend = () => {
      if (list.shown !== wanted) return;
      if (request.status !== 200) return delete list.shown;
      list.replaceChildren(...(request.response?.body.childNodes ?? []));
    };
    request.send(body);
  }

  function update() {
    // A prerendered page, or one in a background tab, may never be read.
    if (document.hidden || document.prerendering) return;
    for (const tag of refused() ? [] : tags("script[data-jaccard-rec-visit]")) {
      if (!counted.has(tag)) count(tag);
    }
    if (refused()) currentVisit(); // Forgets it.
    for (const list of document.querySelectorAll(".jaccard-rec-from-visit")) {
      fill(list, allowed(list) ? currentVisit() : undefined);
    }
  }

  window[started] = update;
  new MutationObserver(update).observe(root, { attributeFilter: ["data-jaccard-rec-consent"] });
  document.addEventListener("prerenderingchange", update);
  document.addEventListener("visibilitychange", () => {
    counted = new WeakSet(); // Coming back to a page makes it the newest in the history.
    update();
  });
  update();
})();
