// The lobby's menu. It uses the HTTP interface, which spares the WebAssembly a JSON
// package, and tells the Go client of a match through window.seat and an event of that name.
// window.serverless says that the room needs the client that can host.
"use strict";

(() => {
  const $ = (id) => document.getElementById(id);
  const nobody = { revision: 0 };
  const retryAfter = 2000;
  // The demo's STUN and TURN are on loopback, so only its own machine can play without a server.
  const local = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname);
  let token = "";
  let status = nobody;
  let busy = false;

  async function send(method, path, body) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(path, { method, headers, body: JSON.stringify(body), keepalive: true }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer && response.ok) return answer;
    if (answer?.code === "unauthorized") forget();
    throw Object.assign(new Error(answer?.ban ? banned(answer.ban) : answer?.message ?? "the server does not answer"), { code: answer?.code });
  }

  const banned = ({ game, until, reason }) =>
    `You are banned from ${game || "every game"} ${until ? `until ${new Date(until).toLocaleString()}` : "for good"}: ${reason}`;

  const change = async (method, path, body) => take(await send(method, path, body));

  // The demo's accounts end with its process.
  function forget() {
    token = "";
    status = nobody;
    show();
  }

  function watch(own) {
    if (own !== token) return;
    const socket = new WebSocket(location.origin.replace("http", "ws") + "/v1/watch");
    socket.onopen = () => socket.send(JSON.stringify({ token: own }));
    socket.onclose = () => setTimeout(watch, retryAfter, own);
    socket.onmessage = ({ data }) => {
      const push = JSON.parse(data);
      if (own !== token) socket.close();
      else if (push.status) take(push.status);
      else if (push.error?.code === "unauthorized") forget();
    };
  }

  // Logs in if need be, and gives all that is on offer, with the picker's choice first.
  async function enter() {
    const profile = { name: $("name").value.trim() };
    if (token) await change("PUT", "/v1/me/name", profile).catch((error) => { if (token) throw error; });
    if (!token) {
      const session = await send("POST", "/v1/accounts", profile);
      watch(token = session.token);
      take(session.status);
    }
    const offers = await send("GET", "/offers");
    return [...offers.filter((offer) => `#${offer.name}` === location.hash), ...offers];
  }

  async function quickMatch() {
    const [{ build, name }] = await enter();
    await change("PUT", "/v1/ticket", { build, queue: name });
  }

  async function createRoom(more) {
    const [{ build, name, sync, seats }] = await enter();
    await change("POST", "/v1/room", { build, rules: { mode: name, sync, min_players: 1, max_players: seats, ...more } });
  }

  // A code does not say which game its room plays, so each is tried.
  async function joinRoom() {
    let refusal;
    for (const build of new Map((await enter()).map(({ build }) => [build.game, build])).values()) {
      try {
        return await change("POST", "/v1/room/join", { build, code: $("room-code").value });
      } catch (error) {
        if ((refusal = error).code !== "wrong_version") break;
      }
    }
    throw refusal;
  }

  async function leave() {
    if (status.ticket) await change("DELETE", "/v1/ticket");
    if (status.room) await change("DELETE", "/v1/room");
    if (status.match) await change("DELETE", "/v1/match");
  }

  const isReady = () => Boolean(status.room?.members.find((member) => member.account === status.account)?.ready);
  const wanted = () => status.match?.mode ?? status.room?.rules.mode ?? status.ticket?.queue;

  function take(next) {
    if (next.revision <= status.revision) return;
    if (next.notice && next.notice !== status.notice) complain(next.notice);
    if (next.bans && next.bans[0].id !== status.bans?.[0].id) complain(banned(next.bans[0]));
    status = next;
    show();
  }

  function complain(text) {
    $("lobby-problem").textContent = text;
    $("lobby-problem").hidden = !text;
    if (text) open(true);
  }

  function open(shown) {
    $("lobby").hidden = !shown;
    $("lobby-toggle").setAttribute("aria-expanded", shown);
  }

  function hint({ room, ticket, match }) {
    if (room?.rules.hosted && !local) return "This room has no server, and in the demo works only on the demo's own machine.";
    if (match?.hosted) return "One of you hosts this match. Close that tab, and another takes over.";
    if (match) return match.pass ? "You are in a match that the lobby made." : "Waiting for a server…";
    if (ticket) return "Waiting for another player, while you play on. To be one, open this page in a second window.";
    if (room?.playing) return "The match is under way. Get ready to join it.";
    if (room?.rules.hosted) return "Enter this code in another tab. Once everyone is ready, the room's maker hosts.";
    if (room) return "Give this code to your friends. The match starts once everyone is ready.";
    return "Play the chosen game and model against people only." + (local ? "" : " To host, open the demo on its own machine.");
  }

  function memberRow(member) {
    const [row, name, state] = ["li", "bdi", "small"].map((tag) => document.createElement(tag));
    name.textContent = (member.name || "Guest") + (member.account === status.account ? " (you)" : "");
    state.textContent = status.room.playing ? "" : member.ready ? "ready" : "not ready";
    row.append(name, state);
    return row;
  }

  function show() {
    const { room, ticket, match } = status;
    const engaged = Boolean(room || ticket || match);
    $("lobby-toggle").textContent = match ? "In a match" : room ? "In a room" : ticket ? "Searching…" : "Lobby";
    $("lobby-hint").textContent = hint(status);
    $("lobby-code").textContent = room?.code ?? "";
    $("lobby-members").replaceChildren(...(room?.members ?? []).map(memberRow));
    $("lobby-ready").setAttribute("aria-pressed", isReady());
    $("lobby-code").hidden = $("lobby-members").hidden = !room;
    $("lobby-ready").hidden = !room || Boolean(match);
    $("lobby-actions").hidden = !engaged;
    // Either of these would rejoin, which gives the seat up.
    $("lobby-menu").hidden = document.querySelector(".picker").inert = $("name").disabled = engaged;

    const seat = match?.hosted ? { id: match.id, token } : match?.pass ? { id: match.id, pass: match.pass } : null;
    const serverless = Boolean(room?.rules.hosted || match?.hosted);
    const moved = JSON.stringify(seat) !== JSON.stringify(window.seat ?? null);
    const mustHost = serverless && !window.serverless;
    window.serverless = serverless;
    window.seat = seat;
    $("ghosts").parentElement.inert = Boolean(seat);
    if (engaged && location.hash !== `#${wanted()}`) {
      history.replaceState(null, "", `#${wanted()}`);
      dispatchEvent(new Event("hashchange"));
    }
    if (moved || mustHost) dispatchEvent(new Event("seat"));
    if (moved && seat) open(false);
  }

  window.nameOf = (account) => status.room?.members.find((member) => member.account === account)?.name || "a guest";

  const acting = (action) => async () => {
    if (busy) return;
    busy = true;
    complain("");
    await action().catch((error) => complain(error.message));
    busy = false;
  };

  $("lobby-toggle").onclick = () => open($("lobby").hidden);
  $("quick-match").onclick = acting(quickMatch);
  $("create-room").onclick = acting(() => createRoom({}));
  $("host-room").onclick = acting(() => createRoom({ hosted: true, owner_hosts: true }));
  $("host-room").disabled = !local;
  $("join-room").onclick = acting(joinRoom);
  $("room-code").onkeydown = (event) => { if (event.key === "Enter") $("join-room").click(); };
  $("lobby-ready").onclick = acting(() => change("PUT", "/v1/room/seat", { ready: !isReady() }));
  $("lobby-leave").onclick = acting(leave);
  // This runs before the picker's listener, and keeps the Back button from changing the game under a seat.
  addEventListener("hashchange", () => { if (wanted()) history.replaceState(null, "", `#${wanted()}`); });
  const leaveQuietly = () => leave().catch(() => {});
  addEventListener("pagehide", leaveQuietly);
  addEventListener("keep", ({ detail }) => {
    removeEventListener("pagehide", leaveQuietly);
    detail.lobby = { token, status, shown: !$("lobby").hidden };
  });
  if (kept.lobby?.token) {
    ({ token, status } = kept.lobby);
    watch(token);
    open(kept.lobby.shown);
  }
  show();
})();
