// Keeps the held calls on a page up to date, without ever moving a button: a new call joins at the end, and one that
// is answered keeps its place and size until the tab is out of sight.
(() => {
  "use strict";
  // A click this soon after a call appeared was aimed at something else.
  const ARMING_MS = 500;
  const list = document.querySelector("[data-calls]");
  if (!list) return;
  const below = document.querySelector("[data-below]");
  const arrival = document.querySelector("[data-arrival]");
  const shownAt = new WeakMap();
  const loadedAt = Date.now();
  let isFetching = false;
  let isStale = false;
  let belowHtml = null;
  let unseen = null;

  const waiting = () => [...list.querySelectorAll("[data-call]:not([data-settled])")];
  const say = (text) => (document.querySelector("[data-spoken]").textContent = text);
  const element = (name, properties) => Object.assign(document.createElement(name), properties);
  const parse = (html) => element("template", { innerHTML: html }).content.firstElementChild;

  function settle(card, { tone, title, detail }) {
    if ("settled" in card.dataset) return;
    const footer = card.querySelector("footer");
    const hadFocus = footer.contains(document.activeElement);
    const outcome = element("div", { className: `outcome over ${tone}`, tabIndex: -1 });
    outcome.append(element("strong", { textContent: title }), element("span", { textContent: detail }));
    footer.append(outcome);
    card.dataset.settled = "";
    for (const mark of card.querySelectorAll("select")) Object.assign(mark, { value: "", disabled: true });
    showMarked();
    // The focused button has just been hidden, and the keyboard would lose its place.
    if (hadFocus) outcome.focus({ preventScroll: true });
    if (card === unseen) arrival.hidden = true;
    say(title);
  }

  function offerRevoking(card) {
    const link = element("a", { href: card.querySelector("h2 a").href, textContent: "Review or revoke", inert: true });
    setTimeout(() => (link.inert = false), ARMING_MS);
    card.querySelector(".outcome").append(link);
  }

  const sight = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.target === unseen) arrival.hidden = entry.isIntersecting;
    if (arrival.hidden) sight.disconnect();
  });

  function showMarked() {
    const line = document.querySelector("[data-marked]");
    if (!line) return;
    const marks = [...list.querySelectorAll("select")].map((mark) => mark.value).filter(Boolean);
    const refused = marks.filter((answer) => ["deny", "never"].includes(answer)).length;
    line.textContent = `${marks.length - refused} to allow, ${refused} to deny`;
  }

  function showGroups(groups) {
    for (const heading of list.querySelectorAll("[data-group]")) {
      const fresh = groups[heading.dataset.group] && parse(groups[heading.dataset.group]);
      heading.className = fresh ? fresh.className : "group";
      heading.querySelector("[data-count]").textContent = fresh ? fresh.querySelector("[data-count]").textContent : "";
    }
  }

  function add(html, groups) {
    const card = parse(html);
    if (document.getElementById(card.id)) return;
    // Joining its agent's earlier calls would move every call below them.
    const { agent } = card.dataset;
    if (list.lastElementChild?.dataset.agent !== agent && groups[agent]) list.append(parse(groups[agent]));
    shownAt.set(card, Date.now());
    for (const button of card.querySelectorAll("button")) {
      button.disabled = true;
      setTimeout(() => (button.disabled = false), ARMING_MS);
    }
    list.append(card);
    say(card.querySelector("h2").textContent);
    if (!arrival.hidden) return;
    sight.disconnect();
    sight.observe((unseen = card));
  }

  function replaceBelow(html) {
    if (html === belowHtml) return;
    const focused = below.contains(document.activeElement) && document.activeElement.href;
    const fresh = element("template", { innerHTML: html }).content;
    const twin = [...fresh.querySelectorAll("a")].find((link) => new URL(link.getAttribute("href"), location).href === focused);
    if (focused && !twin) return;
    // A page that shrank while scrolled to its end would slide every button down.
    below.style.minHeight = `${below.getBoundingClientRect().height}px`;
    below.replaceChildren(fresh);
    belowHtml = html;
    twin?.focus({ preventScroll: true });
  }

  async function fetchChanges() {
    const query = new URLSearchParams(waiting().map((card) => ["shown", card.dataset.call]));
    if (below) for (const name of ["page", "agent", "earlier"]) query.set(name, list.dataset[name]);
    if (!query.size) return;
    const response = await fetch(`${list.dataset.calls}?${query}`);
    if (response.status === 401) return;
    const changes = await response.json();
    for (const card of waiting()) if (changes.settled[card.dataset.call]) settle(card, changes.settled[card.dataset.call]);
    if (!below) return;
    if (document.hidden) sweep();
    for (const html of changes.cards) add(html, changes.groups);
    showGroups(changes.groups);
    replaceBelow(changes.below);
  }

  async function refresh() {
    isStale = true;
    if (isFetching) return;
    isFetching = true;
    try {
      while (isStale) {
        isStale = false;
        await fetchChanges();
      }
      isFetching = false;
    } catch {
      setTimeout(() => {
        isFetching = false;
        refresh();
      }, 3000);
    }
  }

  function sweep() {
    if (!below) return;
    for (const card of list.querySelectorAll("[data-settled]")) card.remove();
    for (const heading of list.querySelectorAll("[data-group]:not(:has(+ .call))")) heading.remove();
  }

  function complain(text) {
    document.querySelector(".trouble")?.remove();
    if (text) document.body.append(element("p", { className: "notice error trouble", role: "alert", textContent: text }));
  }

  async function answer(event) {
    event.preventDefault();
    const form = event.target;
    const card = form.closest("[data-call]");
    if (form.ariaBusy) return;
    const body = new URLSearchParams(new FormData(form, event.submitter));
    form.ariaBusy = "true";
    complain("");
    try {
      const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
      const reply = await response.json();
      if (response.ok) {
        settle(card, reply);
        offerRevoking(card);
      } else complain(reply.detail);
    } catch {
      complain("Trigate did not confirm your answer. Reload the page to see whether it was recorded.");
    }
    form.ariaBusy = null;
    refresh();
  }

  function countDown() {
    for (const card of waiting()) {
      const clock = card.querySelector("[data-seconds-left]");
      // Counted from the server's figure, as this machine's clock may be wrong.
      const seconds = clock.dataset.secondsLeft - (Date.now() - (shownAt.get(card) ?? loadedAt)) / 1000;
      clock.textContent = seconds > 0 ? `${Math.ceil(seconds / 60)} min left` : "Time is up";
      clock.classList.toggle("soon", seconds < 300);
    }
  }

  list.addEventListener("submit", answer);
  list.addEventListener("change", showMarked);
  arrival?.addEventListener("click", () => {
    unseen.scrollIntoView();
    unseen.focus({ preventScroll: true });
  });
  document.addEventListener("trigate:approvals", refresh);
  document.addEventListener("visibilitychange", () => (document.hidden ? sweep() : refresh()));
  setInterval(countDown, 5000);
})();
