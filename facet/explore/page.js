"use strict";
let pending;

async function refresh(form) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const url = "?" + new URLSearchParams(new FormData(form));
  try {
    await new Promise((resolve) => setTimeout(resolve, 80));
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const focused = document.activeElement.closest("[data-swap]");
    for (const part of document.querySelectorAll("[data-swap]")) {
      part.replaceChildren(...fresh.getElementById(part.id).childNodes);
    }
    focused?.querySelector("a")?.focus();
    history.replaceState(null, "", url);
  } catch {
    if (signal.aborted) return;
    const section = form.closest("section");
    section.querySelector(".values").replaceChildren();
    section.querySelector("[role=status]").textContent = "The search failed. Press Enter to try again.";
  }
}

for (const section of document.querySelectorAll("section")) {
  const box = section.querySelector("[type=search]");
  box.addEventListener("input", () => refresh(box.form));
  section.addEventListener("keydown", (event) => {
    const stops = [box, ...section.querySelectorAll(".values a")];
    const at = stops.indexOf(event.target);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Escape: 0 }[event.key];
    if (at < 0 || to === at || !stops[to] || event.isComposing) return;
    event.preventDefault();
    stops[to].focus();
  });
}
