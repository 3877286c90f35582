// Sends the score panel's forms without leaving the page, which may hold unsaved edits.
"use strict";
{
  const DOUBLE_CLICK_MS = 500;
  const DOUBLE_CLICK_PIXELS = 6;
  const REPLY_WAIT_MS = 60_000;
  const LONGEST_PAUSE_MS = 60_000;
  const FAILURES = { 400: "outdated", 403: "forbidden", 404: "gone" };

  class Failure extends Error {}

  class Panel {
    queue = []; // Presses that are yet to be answered, in the order they were made.
    awaited = new Map(); // When, by the server's clock, each list's refresh was asked for.
    lastClick = null;

    constructor(element) {
      this.element = element;
      this.status = element.querySelector(".rec-status");
      element.addEventListener("click", (event) => this.click(event));
      element.addEventListener("submit", (event) => this.submit(event));
      addEventListener("beforeunload", (event) => this.queue.length > 1 && event.preventDefault());
    }

    click(event) {
      const further = event.target.closest(".rec-further");
      if (further) {
        event.preventDefault();
        this.press({ list: further.closest(".rec-list").id, url: further.href });
      } else if (this.isSecondClick(event)) {
        event.preventDefault();
      }
    }

    // By the second click, another row or another button may be under the pointer.
    isSecondClick(event) {
      const { detail, timeStamp, screenX, screenY } = event;
      const last = this.lastClick;
      const form = event.target.closest("button")?.closest("[method=post]");
      const item = form?.dataset.item;
      if (last && (detail > 1 || timeStamp - last.timeStamp < DOUBLE_CLICK_MS)) {
        const moved = Math.hypot(screenX - last.screenX, screenY - last.screenY);
        if (detail ? moved < DOUBLE_CLICK_PIXELS : form && item === last.item) {
          last.timeStamp = timeStamp; // A key may be held down.
          return true;
        }
      }
      this.lastClick = form && { timeStamp, screenX, screenY, item };
      return false;
    }

    submit(event) {
      event.preventDefault();
      const form = event.target;
      const list = form.closest(".rec-list").id;
      const data = new URLSearchParams(new FormData(form, event.submitter));
      if (form.method === "get") {
        this.press({ list, url: `${new URL(form.action).pathname}?${data}` });
      } else {
        event.submitter.classList.add("rec-pressed");
        this.press({ list, url: form.action, body: data });
      }
    }

    async press(press) {
      if (this.queue.push(press) > 1) return;
      const messages = [];
      const answered = new Map();
      this.element.ariaBusy = "true";
      this.status.textContent = "";
      while (this.queue.length) {
        press = this.queue[0];
        try {
          const reply = await this.send(press);
          messages.push(reply.querySelector(".rec-status").textContent);
          answered.set(press.list, reply);
          if (press.body?.get("do") === "refresh") this.awaitRefresh(press.list, reply.dataset.time);
        } catch (error) {
          if (!(error instanceof Failure)) console.error(error);
          messages.push(this.element.dataset[error.message] ?? this.element.dataset.server);
        }
        this.queue.shift();
      }
      // Drawn only now, so that rows stay where they are during a series of presses.
      this.element.ariaBusy = null;
      for (const button of this.all(".rec-pressed")) button.classList.remove("rec-pressed");
      for (const [id, reply] of answered) this.draw(reply, id);
      this.status.textContent = [...new Set(messages)].join(" ").trim();
      if (!press.body) this.list(press.list)?.querySelector(".rec-found")?.scrollIntoView({ block: "nearest" });
    }

    async send({ url, body }) {
      try {
        return await this.fetch(url, body);
      } catch (error) {
        if (!body || error.message !== "forbidden") throw error;
        // Logging in again, in another tab say, replaces the CSRF token.
        const token = (await this.fetch(url)).querySelector("[name=csrfmiddlewaretoken]");
        if (!token) throw error;
        body.set(token.name, token.value);
        return this.fetch(url, body);
      }
    }

    async fetch(url, body) {
      let response, html;
      try {
        response = await fetch(url, {
          method: body ? "POST" : "GET",
          body,
          headers: { "X-Score-Panel": "1" },
          redirect: "manual",
          keepalive: true,
          signal: AbortSignal.timeout(REPLY_WAIT_MS),
        });
        html = await response.text();
      } catch {
        throw new Failure("offline");
      }
      if (response.type === "opaqueredirect") throw new Failure("login");
      const panel = new DOMParser().parseFromString(html, "text/html").querySelector(".rec-panel");
      if (!response.ok || !panel) throw new Failure(FAILURES[response.status] ?? "server");
      for (const link of panel.querySelectorAll("[target]")) link.target = this.element.dataset.target;
      return panel;
    }

    // Replaces one list or, given no id, all of them.
    draw(reply, id) {
      const fresh = id && this.list(id, reply);
      if (!fresh) {
        this.element.querySelector(".rec-lists").replaceWith(reply.querySelector(".rec-lists"));
        return;
      }
      const [old, search] = [this.list(id), fresh.querySelector("[type=search]")];
      const focused = old.querySelector(":focus");
      const item = focused?.closest("[data-item]")?.dataset.item;
      const among = focused?.closest(".rec-found") ? ".rec-found" : "";
      if (search) search.value = old.querySelector("[type=search]")?.value ?? "";
      old.replaceWith(fresh);
      const button = item && fresh.querySelector(`${among} [data-item="${CSS.escape(item)}"] button`);
      if (focused) (button || search)?.focus({ preventScroll: true });
    }

    // Asks, ever less often, until the run that "Refresh now" asked for has ended.
    async awaitRefresh(id, asked) {
      this.awaited.set(id, asked);
      for (let pause = 1500; pause < LONGEST_PAUSE_MS; pause *= 1.1) {
        await new Promise((resolve) => setTimeout(resolve, pause));
        if (this.awaited.get(id) !== asked) return;
        const click = this.lastClick;
        const reply = await this.fetch(this.element.dataset.url).catch(() => null);
        const { started, outcome } = (reply && this.list(id, reply)?.dataset) ?? {};
        const isOutdated = this.queue.length || click !== this.lastClick;
        if (!isOutdated && Number(started) >= Number(asked) && ["succeeded", "failed"].includes(outcome)) {
          for (const list of this.all(".rec-list")) this.draw(reply, list.id);
          this.status.textContent = this.element.dataset[outcome];
          return;
        }
      }
    }

    list(id, within = this.element) {
      return id && within.querySelector(`#${CSS.escape(id)}`);
    }

    all(selector) {
      return this.element.querySelectorAll(selector);
    }
  }

  // A panel inside another form, as in Wagtail's editor. The shadow root keeps the two apart.
  function embed(host) {
    const root = host.attachShadow({ mode: "open" });
    root.append(host.querySelector("template").content);
    // Typing here is neither an edit to the page nor one of the editor's shortcuts. Ctrl-S still is.
    for (const type of ["input", "keydown", "keypress", "keyup"]) {
      root.addEventListener(type, (event) => event.ctrlKey || event.metaKey || event.stopPropagation());
    }
    const element = root.querySelector(".rec-panel");
    new Panel(element).press({ url: element.dataset.url });
  }

  const start = () => {
    for (const element of document.querySelectorAll(".rec-panel")) new Panel(element);
    document.querySelectorAll(".rec-embedded").forEach(embed);
  };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
}
