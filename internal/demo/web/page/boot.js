// Starts the Go client, which does everything else.
"use strict";

// Resolves to what went wrong, or to nothing.
globalThis.post = (path) => fetch(path, { method: "POST" })
  .then((response) => response.ok ? "" : response.text().then((text) => text.trim() || `The server answered ${response.status}.`))
  .catch(() => "The server does not answer.");

(async () => {
  let title = "The client could not start";
  let detail = "The browser's console has the cause.";
  try {
    const go = new Go();
    const game = window.serverless ? "hosting" : location.hash.slice(1).split("-")[0] || "arena";
    const response = await fetch(`client.wasm?${new URLSearchParams({ game })}`);
    if (!response.ok) throw await response.text();
    const { instance } = await WebAssembly.instantiateStreaming(response, go.importObject);
    title = "The client stopped";
    await go.run(instance);
  } catch (error) {
    detail = String(error);
  }
  const button = document.getElementById("notice-button");
  document.getElementById("notice-title").textContent = title;
  document.getElementById("notice-detail").textContent = detail;
  document.getElementById("notice").hidden = button.hidden = false;
  button.textContent = "Reload";
  button.onclick = () => location.reload();
})();
