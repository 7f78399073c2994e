{% load static %}// Shows pushed notices. It handles no requests and caches nothing.
"use strict";

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { title, body, url, tag } = event.data.json();
  // The same tag as an open tab uses, so that one which was slow to report is replaced, not doubled.
  const options = { body, tag, data: url, icon: "{% static 'gate/icon-192.png' %}", renotify: ["many", "test"].includes(tag) };
  event.waitUntil(self.registration.showNotification(title, options));
});

async function show(url) {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  // No tab is sent elsewhere, since it may hold a half-filled form.
  const tab = tabs.find((each) => each.url === url);
  await (tab ? tab.focus() : self.clients.openWindow(url));
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});
