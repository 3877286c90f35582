// Suggests tags on the admin's add and change pages. The address for that is worked out from
// the page's own, so that a public form never gives away where the admin is.
"use strict";
{
  const ADMIN_FORM = /^(.*\/)([^/]+\/[^/]+)\/(?:add|[^/]+\/change)\/$/;
  const PAUSE_MS = 120;
  const { split, fold } = window.jaccardRecTagNames;

  window.JaccardRecTagSuggestions = class {
    names = [];
    request = 0;

    constructor(input) {
      const { entry } = input;
      const page = ADMIN_FORM.exec(location.pathname);
      this.input = input;
      this.list = Object.assign(document.createElement("div"), {
        id: `${entry.id}_suggestions`,
        role: "listbox",
        ariaLabel: input.field.dataset.label,
        hidden: true,
      });
      if (!page || !document.body.classList.contains("change-form")) return;
      this.url = `${page[1]}jaccard_rec/tag/suggest/${page[2]}/`;
      Object.assign(entry, { role: "combobox", ariaAutoComplete: "list" });
      entry.setAttribute("aria-controls", this.list.id);
      entry.addEventListener("blur", () => this.close());
      // Keeps the focus in the entry, or the list would close before the click.
      this.list.addEventListener("mousedown", (event) => event.preventDefault());
    }

    get choice() {
      return this.names[this.active];
    }

    // Whether the key was one of the list's.
    pressed(key) {
      const count = this.names.length;
      if (count && key === "ArrowDown") this.activate((this.active + 1) % count);
      else if (count && key === "ArrowUp") this.activate((this.active + count - 1) % count);
      else if (count && key === "Escape") this.close();
      else return false;
      return true;
    }

    update() {
      this.close();
      if (this.url) this.timer = setTimeout(() => this.ask(), PAUSE_MS);
    }

    close() {
      clearTimeout(this.timer);
      this.request += 1;
      if (this.url) this.show([]);
    }

    async ask() {
      const { request, input } = this;
      const [text, ...others] = split(input.entry.value).names;
      // A corrected spelling is meant as it is typed.
      if (!text || others.length || input.edited.has(fold(text))) return;
      const query = new URLSearchParams({ text });
      const response = await fetch(`${this.url}?${query}`).catch(() => null);
      // A redirect is the log-in page, after the session has ended.
      if (!response?.ok || response.redirected) return;
      const { suggestions } = await response.json();
      const present = new Set(input.names.map(fold));
      const names = suggestions.filter((name) => !present.has(fold(name)));
      if (request !== this.request || !names.length) return;
      const options = names.map((name) => [name, name]);
      if (fold(names[0]) !== fold(text)) {
        // Enter takes the first, and "art" is seldom a way to start typing "party".
        const completes = ` ${fold(names[0])}`.includes(` ${fold(text)}`);
        options.splice(completes ? options.length : 0, 0, [text, input.say("new", text)]);
      }
      this.show(options);
    }

    show(options) {
      this.names = options.map(([name]) => name);
      const elements = options.map(([name, label], position) => {
        const option = document.createElement("div");
        option.addEventListener("click", () => this.input.add([name]));
        const id = `${this.list.id}_${position}`;
        return Object.assign(option, { id, role: "option", textContent: label });
      });
      this.list.replaceChildren(...elements);
      this.list.hidden = !options.length;
      this.input.entry.ariaExpanded = !this.list.hidden;
      this.activate(0);
    }

    activate(position) {
      const options = [...this.list.children];
      this.active = position;
      options.forEach((option, at) => (option.ariaSelected = at === position));
      options[position]?.scrollIntoView({ block: "nearest", inline: "nearest" });
      this.input.entry.setAttribute("aria-activedescendant", options[position]?.id ?? "");
    }
  };
}
