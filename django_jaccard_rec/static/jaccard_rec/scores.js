// Sends the score panel's forms without leaving the page, which may hold unsaved edits.
"use strict";
{
  const LIST = ".rec-list";

  async function refresh(list, url, options) {
    const panel = list.closest(".rec-panel");
    const status = panel.querySelector(".rec-status");
    if (list.ariaBusy === "true") return null;
    list.ariaBusy = "true";
    status.textContent = "";
    try {
      const response = await fetch(url, options);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page.getElementById(list.id);
      if (!fresh) throw new Error(`No list in the reply from ${url} (${response.status}).`);
      for (const link of fresh.querySelectorAll("[target]")) link.target = panel.dataset.target;
      status.textContent = page.querySelector(".messagelist")?.textContent.trim() ?? "";
      list.replaceWith(fresh);
      return fresh;
    } catch (error) {
      console.error(error);
      status.textContent = panel.dataset.failure;
      return null;
    } finally {
      list.ariaBusy = null;
    }
  }

  async function search(list, url) {
    const fresh = await refresh(list, url);
    fresh?.querySelector("[type=search]").focus();
    fresh?.querySelector(".rec-found")?.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    const list = form.closest(LIST);
    if (!list) return;
    event.preventDefault();
    const data = new URLSearchParams(new FormData(form, event.submitter));
    if (form.method === "get") return search(list, `${new URL(form.action).pathname}?${data}`);
    const fresh = await refresh(list, form.action, { method: "POST", body: data });
    const button = fresh?.querySelector(`[data-item="${CSS.escape(form.dataset.item)}"] button`);
    (button ?? fresh?.querySelector("[type=search]"))?.focus();
  });

  document.addEventListener("click", (event) => {
    const link = event.target.closest(`${LIST} .rec-further`);
    if (!link) return;
    event.preventDefault();
    search(link.closest(LIST), link.href);
  });
}
