// Shows a tag field as tokens. Its text area stays in the form, hidden, and always holds what
// will be saved, so that the browser can restore it like any other field.
"use strict";
{
  const { split, format, fold } = window.jaccardRecTagNames;
  const Suggestions = window.JaccardRecTagSuggestions;

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  class TagInput {
    names = [];
    edited = new Set();

    constructor(field) {
      this.field = field;
      this.required = field.required;
      this.tokens = make("span", { className: "jaccard-rec-tokens" });
      this.entry = make("input", { type: "text", id: field.id, autocomplete: "off" });
      this.status = make("div", { role: "status" });
      this.entry.placeholder = field.placeholder;
      this.entry.ariaInvalid = field.ariaInvalid;
      this.entry.setAttribute("aria-describedby", field.getAttribute("aria-describedby") ?? "");
      this.entry.ariaLabel = field.labels[0]?.textContent ?? field.dataset.label;
      this.suggestions = new Suggestions(this);
      this.box = make("div", { className: "jaccard-rec-token-box" }, this.tokens, this.entry);
      const hints = make("div", { className: "jaccard-rec-hints" }, this.status);
      hints.append(this.suggestions.list);
      field.after(make("div", { className: "jaccard-rec-tag-input" }, this.box, hints));
      Object.assign(field, { id: `${field.id}_text`, hidden: true, required: false });
      this.listen();
      this.read();
    }

    listen() {
      const { entry, box, field } = this;
      entry.addEventListener("input", (event) => this.typed(event));
      entry.addEventListener("compositionend", (event) => this.typed(event));
      entry.addEventListener("keydown", (event) => this.pressed(event));
      entry.addEventListener("paste", (event) => this.pasted(event));
      box.addEventListener("click", (event) => event.target === box && entry.focus());
      // After Back, browsers restore a field late, and not all with an event of its own.
      field.addEventListener("change", () => this.read());
      field.form?.addEventListener("reset", () => setTimeout(() => this.read()));
      window.addEventListener("pageshow", () => setTimeout(() => this.read()));
    }

    read() {
      if (this.field.value === this.written && this.field.value) return;
      this.names = split(this.field.value).names;
      this.entry.value = "";
      this.draw();
    }

    write() {
      this.written = format([...this.names, ...split(this.entry.value).names]);
      if (this.field.value !== this.written) this.field.value = this.written;
      this.entry.required = this.required && !this.names.length;
    }

    say(message, name) {
      return this.field.dataset[message].replace("{name}", () => name);
    }

    draw() {
      const tokens = this.names.map((name) => {
        const button = (action, text) => {
          const label = this.say(action, name);
          const element = make("button", { type: "button", title: label, ariaLabel: label }, text);
          element.addEventListener("click", (event) => {
            // The second click of a double click lands on the token that has moved up.
            if (event.detail < 2) this[action](name);
            this.entry.focus();
          });
          return Object.assign(element, { className: `jaccard-rec-${action}`, dir: "auto" });
        };
        return make("span", {}, button("edit", name), button("remove", "×"));
      });
      this.tokens.replaceChildren(...tokens);
      this.suggestions.close();
      this.write();
    }

    add(names, rest = "") {
      const present = new Map(this.names.map((name) => [fold(name), name]));
      this.status.textContent = "";
      for (const name of names) {
        const twin = present.get(fold(name));
        if (!twin) present.set(fold(name), name);
        else if (twin !== name) this.status.textContent = this.say("present", twin);
      }
      this.names = [...present.values()];
      this.entry.value = rest;
      this.draw();
    }

    remove(name) {
      this.names = this.names.filter((other) => other !== name);
      this.draw();
    }

    edit(name) {
      this.edited.add(fold(name));
      this.add(split(this.entry.value).names, format([name]));
      this.remove(name);
    }

    typed(event) {
      const { value, selectionStart } = this.entry;
      const { names, rest } = split(value, true);
      this.status.textContent = "";
      const atEnd = selectionStart === value.length;
      if (names.length && atEnd && !event.isComposing) this.add(names, rest);
      this.write();
      this.suggestions.update();
    }

    // Left to itself, the entry would join the pasted lines with spaces.
    pasted(event) {
      const { value, selectionStart, selectionEnd } = this.entry;
      const pasted = event.clipboardData.getData("text/plain");
      const { names } = split(value.slice(0, selectionStart) + pasted + value.slice(selectionEnd));
      if (names.length < 2 && !/[\t\n\r]/.test(pasted)) return;
      event.preventDefault();
      this.add(names);
    }

    pressed(event) {
      // Safari ends a composition before its last key, which has this code.
      if (event.isComposing || event.keyCode === 229) return;
      const { key } = event;
      const text = this.entry.value.trim();
      const { choice } = this.suggestions;
      if (text && (key === "Enter" || (key === "Tab" && !event.shiftKey))) {
        this.add(choice ? [choice] : split(text).names);
        if (key === "Tab" && !choice) return;
      } else if (key === "Backspace" && !this.entry.value && this.names.length) {
        if (!event.repeat) this.edit(this.names.at(-1));
      } else if (!this.suggestions.pressed(key)) return;
      event.preventDefault();
    }
  }

  const enhanceWithin = (element) => {
    const editable = "[data-jaccard-rec-tags]:not([disabled], [readonly], [hidden])";
    for (const field of element.querySelectorAll(editable)) {
      // The blank row of an inline is a pattern, enhanced each time it is copied.
      if (!field.name.includes("__prefix__")) new TagInput(field);
    }
  };
  document.addEventListener("DOMContentLoaded", () => enhanceWithin(document));
  document.addEventListener("formset:added", (event) => enhanceWithin(event.target));
}
