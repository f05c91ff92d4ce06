// Plays a match under the video model, with the script that the server's gateway serves.
"use strict";

// Calls report with nothing at the first picture, and with the reason if the stream
// ends. Returns a function that leaves, after which nothing is reported.
globalThis.playStream = (match, name, key, report) => {
  const parent = document.getElementById("stream");
  const life = new AbortController(), { signal } = life;
  // The stream leaves the keys to a button that has the focus, as the picker's does after a click.
  const freeKeys = () => document.activeElement?.closest("button")?.blur();
  addEventListener("click", freeKeys, { signal });
  freeKeys();
  document.getElementById("name").placeholder = "";

  const onEnd = (reason) => signal.aborted || report(reason || "The stream ended.");
  import("./video/stream.js").then(({ play }) => {
    if (!signal.aborted) signal.onabort = play(parent, { match, name, key, onPicture: () => report(""), onEnd });
  }).catch((error) => onEnd(error.message));
  return () => {
    life.abort();
    parent.replaceChildren();
  };
};
