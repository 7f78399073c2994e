// The review page: bulk accept, filters, a tally, ticks that survive Back, and one packed field in place of thousands.
(() => {
  "use strict";
  const form = document.getElementById("review");
  const rows = [...form.querySelectorAll("[data-state]")];
  const [find, show, tally] = ["find", "show", "tally"].map((name) => form.querySelector(`[data-${name}]`));
  const box = (row, name) => row.querySelector(`[name$="-${name}"]`);
  const isLabelled = (row) => Boolean(row.querySelector('[name$="-labels"]:checked'));
  // The box that says yes to the definition shown.
  const yes = (row) => box(row, "accept") ?? box(row, "activate");
  const waiting = rows.filter((row) => box(row, "reject"));
  const isUndecided = (row) => box(row, "reject") && !yes(row).checked && !box(row, "reject").checked;

  function check(row) {
    const needsLabel = box(row, "activate").checked || "labelled" in row.dataset;
    const isAccident = needsLabel && !isLabelled(row) && !box(row, "harmless").checked;
    box(row, "harmless").setCustomValidity(isAccident ? "Give it a label, or confirm that it needs none." : "");
  }

  function count() {
    const decided = waiting.filter((row) => !isUndecided(row)).length;
    tally.textContent = waiting.length ? `${decided} of ${waiting.length} decided` : "";
  }

  function filter() {
    const wanted = find.value.trim().toLowerCase();
    for (const row of rows) {
      const isOfKind = show.value === "undecided" ? isUndecided(row) : !show.value || row.dataset.state === show.value;
      row.hidden = !isOfKind || !row.getAttribute("aria-label").toLowerCase().includes(wanted);
    }
  }

  // A browser would put ticks back by position, even on a definition that has changed since. So the page keeps them
  // in its own history entry, under all that the row showed.
  const groups = [...rows, ...form.querySelectorAll("[role=radiogroup]")];
  const inputs = (group) => [...group.querySelectorAll("input")];
  const shown = (group) =>
    JSON.stringify([group.dataset.state, inputs(group).map((input) => [input.name, input.value, input.defaultChecked])]);

  function remember() {
    const touched = groups.filter((group) => inputs(group).some((input) => input.checked !== input.defaultChecked));
    const ticks = touched.map((group) => [shown(group), inputs(group).map((input) => input.checked)]);
    history.replaceState({ ticks: Object.fromEntries(ticks) }, "");
  }

  function restore(remembered) {
    for (const group of groups) {
      const ticks = remembered[shown(group)];
      if (!ticks) continue;
      inputs(group).forEach((input, number) => (input.checked = ticks[number]));
      if (group.dataset.state) check(group);
    }
  }

  form.addEventListener("change", ({ target }) => {
    const row = target.closest("[data-state]");
    if (!row) return;
    const reject = box(row, "reject");
    if (target.checked && target === reject) yes(row).checked = false;
    if (target.checked && target === box(row, "harmless") && !("labelled" in row.dataset)) {
      box(row, "activate").checked = true;
    }
    if (reject && yes(row).checked) reject.checked = false;
    if (isLabelled(row)) box(row, "harmless").checked = false;
    check(row);
    count();
  });
  form.addEventListener("change", remember);

  form.querySelector("[data-accept]")?.addEventListener("click", () => {
    for (const row of waiting) {
      // A server's instructions take no label, so their box is hidden.
      const isReady = isLabelled(row) || box(row, "harmless").hidden;
      if ("routine" in row.dataset && !row.hidden && isUndecided(row) && isReady) yes(row).checked = true;
    }
    remember();
    count();
    filter();
  });

  for (const control of [find, show]) control.addEventListener("input", filter);
  find.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  // A browser cannot point at a box that a filter hides.
  form.addEventListener("invalid", ({ target }) => (target.closest("[data-state]").hidden = false), true);

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const packed = Object.assign(document.createElement("form"), { method: "post", hidden: true });
    const fields = {
      csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value,
      packed: new URLSearchParams(new FormData(form, event.submitter)).toString(),
    };
    for (const [name, value] of Object.entries(fields)) {
      packed.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    document.body.append(packed);
    packed.submit();
  });

  if (history.state?.ticks) restore(history.state.ticks);
  count();
})();
