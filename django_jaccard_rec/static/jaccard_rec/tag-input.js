// Suggests tags on the admin's add and change pages. The address for that is worked out from
// the page's own, so that a public form never gives away where the admin is.
"use strict";
{
  const ADMIN_FORM = /^(.*\/)([^/]+\/[^/]+)\/(?:add|[^/]+\/change)\/$/;
  const PAUSE_MS = 120;

  const enhance = (input, url) => {
    const box = document.createElement("div");
    const list = document.createElement("div");
    box.className = "jaccard-rec-combobox";
    list.id = `${input.id}_suggestions`;
    list.role = "listbox";
    list.ariaLabel = input.labels[0]?.textContent ?? input.name;
    input.role = "combobox";
    input.ariaAutoComplete = "list";
    input.autocomplete = "off";
    input.setAttribute("aria-controls", list.id);
    input.replaceWith(box);
    box.append(input, list);

    let active = -1;
    let timer;
    let latest = 0;

    const activate = (position) => {
      active = position;
      [...list.children].forEach((option, at) => (option.ariaSelected = at === active));
      input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    };

    const show = (suggestions) => {
      const options = suggestions.map(({ name, text }, position) => {
        const option = document.createElement("div");
        option.id = `${list.id}_${position}`;
        option.role = "option";
        option.textContent = name;
        option.addEventListener("click", () => {
          input.value = text;
          input.scrollLeft = input.scrollWidth;
          close();
        });
        return option;
      });
      list.replaceChildren(...options);
      list.hidden = !options.length;
      input.ariaExpanded = !list.hidden;
      activate(-1);
    };

    const close = () => {
      clearTimeout(timer);
      latest += 1;
      show([]);
    };

    const ask = async () => {
      const request = latest;
      const response = await fetch(`${url}?${new URLSearchParams({ text: input.value })}`);
      // A redirect is the log-in page, after the session has ended.
      if (!response.ok || response.redirected) return;
      const { suggestions } = await response.json();
      if (request === latest) show(suggestions);
    };

    input.addEventListener("input", () => {
      close();
      if (input.selectionStart === input.value.length) timer = setTimeout(ask, PAUSE_MS);
    });
    input.addEventListener("keydown", (event) => {
      const count = list.children.length;
      if (!count || event.isComposing) return;
      if (event.key === "ArrowDown") activate((active + 1) % count);
      else if (event.key === "ArrowUp") activate((active < 1 ? count : active) - 1);
      else if (event.key === "Enter" && active >= 0) list.children[active].click();
      else if (event.key === "Escape") close();
      else return;
      event.preventDefault();
    });
    input.addEventListener("blur", close);
    // Keeps the focus in the input, or the list would close before the click.
    list.addEventListener("mousedown", (event) => event.preventDefault());
    close();
  };

  document.addEventListener("DOMContentLoaded", () => {
    const page = ADMIN_FORM.exec(location.pathname);
    if (!page || !document.body.classList.contains("change-form")) return;
    const url = `${page[1]}jaccard_rec/tag/suggest/${page[2]}/`;
    const enhanceWithin = (element) => {
      for (const input of element.querySelectorAll("input.jaccard-rec-tags")) {
        // The blank row of an inline is a pattern, enhanced each time it is copied.
        if (!input.name.includes("__prefix__")) enhance(input, url);
      }
    };
    enhanceWithin(document);
    document.addEventListener("formset:added", (event) => enhanceWithin(event.target));
  });
}
