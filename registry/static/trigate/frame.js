// Gives names and keyboard access to the parts of django-unfold and Select2 that lack them.
(() => {
  const each = (selector, visit) => document.querySelectorAll(selector).forEach(visit);
  const words = (element) => element?.textContent.replace("*", "").trim();

  // These react to clicks, yet are neither links nor buttons. One without a name here shows its own.
  const CLICKABLE = {
    '[x-on\\:click^="sidebarDesktopOpen ="], span[x-on\\:click^="sidebarMobileOpen ="]': "Show or hide the menu",
    '[x-on\\:click^="openUserLinks = !"]': null,
    'a[x-on\\:click^="filterOpen = true"]': "Filters",
  };

  function mend() {
    for (const [selector, name] of Object.entries(CLICKABLE)) {
      each(selector, (element) => {
        if (element.role) return;
        Object.assign(element, { role: "button", tabIndex: 0, ariaLabel: name });
        element.addEventListener("keydown", (event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          element.click();
        });
      });
    }
    // A field in a table of rows has only its column's heading.
    each("td :is(input, select, textarea)[name*='-']:not([type=hidden], [aria-label])", (field) => {
      if (field.labels.length) return;
      const name = field.name.split("-").pop().replace(/_0$/, " date").replace(/_1$/, " time");
      field.ariaLabel = name.replaceAll("_", " ").toLowerCase();
    });
    each("select + .select2", (widget) => {
      const select = widget.previousElementSibling;
      const name = words(select.labels[0]) || select.ariaLabel || select.name;
      for (const part of widget.querySelectorAll("[role=combobox], [role=textbox], input")) part.ariaLabel = name;
    });
    each(".select2-dropdown input", (search) => (search.ariaLabel = "Search"));
  }

  document.addEventListener("DOMContentLoaded", () => {
    mend();
    new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
  });
})();
