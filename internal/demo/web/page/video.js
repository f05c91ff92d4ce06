// Plays a match under the video model, with the script that the server's gateway serves.
"use strict";

// Calls report with nothing at the first picture, and with the reason if the stream ends. Calls observe
// about four times a second, with the connection's totals and the scoreboard. Nothing is called after leave.
globalThis.playStream = (match, name, key, report, observe) => {
  const parent = document.getElementById("stream");
  const life = new AbortController(), { signal } = life;
  // The stream leaves the keys to a control that has the focus, as a button or a slider does after a click.
  const freeKeys = () => document.activeElement?.closest("button, [type=range]")?.blur();
  addEventListener("click", freeKeys, { signal });
  freeKeys();
  document.getElementById("name").placeholder = "";

  let ended = false, board;
  const onEnd = (reason) => {
    if (!signal.aborted && !ended) report(reason || "The stream ended.");
    ended = true;
  };
  const onPeer = async (peer) => {
    while (!signal.aborted) {
      const stats = await peer.getStats().catch(() => []);
      if (!signal.aborted) observe({ ...streamTotals(stats), me: board.Me, lines: board.Lines ?? [] });
      await new Promise((resolve) => setTimeout(resolve, 250));
    }
  };
  // A viewer's proxy serves one connection, so the page joins afresh before the stream can dial again.
  const onLost = () => setTimeout(onEnd, 0, "The connection to the server was lost.");
  const start = async (viewer) => {
    const { play } = await import("./video/stream.js");
    if (signal.aborted) return;
    const gateway = `video/${match}/${viewer}/`;
    signal.onabort = play(parent, { gateway, match, name, key, credential: viewer, onPicture: () => report(""), onEnd, onPeer, onLost });
  };

  // This takes the sliders to the server, where the link is simulated, and brings back the scoreboard.
  const socket = new WebSocket(new URL(`video/${match}/viewer`, location.href).href.replace(/^http/, "ws"));
  socket.onclose = () => onEnd("The connection to the server was lost.");
  socket.onmessage = ({ data }) => {
    const first = !board;
    board = JSON.parse(data);
    if (first) start(board.Viewer).catch((error) => onEnd(error.message));
  };
  return {
    setLink: (delay, jitter, loss, rate) => socket.readyState == WebSocket.OPEN && socket.send(JSON.stringify({ delay, jitter, loss, rate })),
    leave() {
      life.abort();
      socket.close();
      parent.replaceChildren();
    },
  };
};

function streamTotals(stats) {
  const udpHeaders = 28, pictureChannel = 2;
  const totals = { rtt: 0, sent: 0, received: 0, pictures: 0 };
  stats.forEach((s) => {
    if (s.type == "transport") {
      totals.rtt = stats.get(s.selectedCandidatePairId)?.currentRoundTripTime ?? 0;
      totals.sent = (s.bytesSent ?? 0) + udpHeaders * (s.packetsSent ?? 0);
      totals.received = (s.bytesReceived ?? 0) + udpHeaders * (s.packetsReceived ?? 0);
    } else if (s.type == "inbound-rtp") {
      totals.pictures += s.framesDecoded ?? 0;
    } else if (s.type == "data-channel" && s.dataChannelIdentifier == pictureChannel) {
      totals.pictures += s.messagesReceived ?? 0;
    }
  });
  return totals;
}
