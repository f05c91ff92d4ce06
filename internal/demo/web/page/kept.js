// Each game has a client of its own, so a change of game loads the page again.
// window.kept is what the last page left for this one, and is read only once.
"use strict";

(() => {
  globalThis.kept = history.state ?? {};
  history.replaceState(null, "");

  // Listeners to "keep" add to the event's detail.
  globalThis.reloadWith = (choice, client) => {
    const detail = { client };
    dispatchEvent(new CustomEvent("keep", { detail }));
    history.replaceState(detail, "", `#${choice}`);
    location.reload();
  };
})();
