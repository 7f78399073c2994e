// Subscribes this browser to Web Push when notifications are turned on, so that they arrive with every tab closed.
(() => {
  "use strict";
  const PUSHED = "trigate.pushed";
  const ADDRESS = "/notifications/subscription/";
  const status = document.querySelector("[data-push-status]");
  const isSupported = "serviceWorker" in navigator && "PushManager" in window;

  async function post(fields) {
    const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
    return fetch(ADDRESS, { method: "POST", headers, body: new URLSearchParams(fields) });
  }

  function store(subscription, more) {
    const { endpoint, keys } = subscription.toJSON();
    return post({ endpoint, ...keys, ...more });
  }

  const current = async () => (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();

  async function subscribe() {
    if (!isSupported) throw new Error("This browser has no Web Push. On an iPhone, add Trigate to the Home Screen first.");
    if (Notification.permission !== "granted") throw new Error("Turn on notifications first.");
    const { key } = await (await fetch(ADDRESS)).json();
    if (!key) return;
    await navigator.serviceWorker.register("/service-worker.js");
    const { pushManager } = await navigator.serviceWorker.ready;
    // An earlier one may be dead, or bound to another install's key.
    await (await current())?.unsubscribe();
    const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
    const response = await store(subscription);
    if (!response.ok) {
      await subscription.unsubscribe();
      throw new Error((await response.json()).detail);
    }
    localStorage.setItem(PUSHED, "true");
  }

  async function unsubscribe() {
    if (!localStorage.getItem(PUSHED)) return;
    localStorage.removeItem(PUSHED);
    await Promise.all([post({}), current().then((subscription) => subscription?.unsubscribe())]);
  }

  // A new sign-in has to claim the subscription, and a browser may have replaced it.
  async function renew() {
    if (!isSupported || !localStorage.getItem(PUSHED)) return;
    const subscription = await current();
    if (!subscription) await subscribe();
    else if ((await store(subscription, { again: "" })).status === 410) await unsubscribe();
  }

  async function change(isOn) {
    try {
      await (isOn ? subscribe() : unsubscribe());
      if (status) location.reload();
    } catch (error) {
      // Open tabs still notify, so only the settings page speaks of it.
      if (status) Object.assign(status, { hidden: false, textContent: `Only open tabs can notify you. ${error.message}` });
    }
  }

  document.addEventListener("trigate:switch", (event) => change(event.detail));
  for (const button of document.querySelectorAll("[data-push]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      localStorage.removeItem("trigate.muted");
      await window.Notification?.requestPermission();
      change(true);
    });
  }
  renew().catch(() => {});
})();
