// Plays a game that the server runs and draws. It holds none of the game's code.

const maxEvents = 64, maxHeld = 16, maxSeen = 16; // the server's limits
const reportEvery = 100, repeatEvery = 25, moveEvery = 8, connectTimeout = 10000, recoverTimeout = 1000; // milliseconds
const silent = "nothing was heard from this page for 5 seconds"; // the one notice after which to dial again
const redialEvery = 1000, redialTimeout = 30000;

// play fills an element with the game, and sends it the window's keys. It calls onPicture
// when a connection's first picture shows, onLost when one breaks and it starts to dial again, and
// onEnd with the reason when the stream is over. It returns a function that leaves, without a call of onEnd.
// onPeer is given each RTCPeerConnection, for its statistics.
export function play(parent, options = {}) {
	const {match = "", name = "", credential = "", onPeer, onPicture, onLost, onEnd} = options;
	const {gateway = new URL(".", import.meta.url), key = keptKey(gateway, match, name)} = options;
	let hangUp, retry, giveUpAt = 0; // Infinity while there are pictures
	const dial = () => hangUp = connect(parent, gateway, {match, name, key, credential}, onPeer, () => {
		giveUpAt = Infinity;
		onPicture?.();
	}, (reason, passing) => {
		if (passing && giveUpAt == Infinity) {
			giveUpAt = performance.now() + redialTimeout;
			onLost?.();
		}
		if (passing && performance.now() < giveUpAt) retry = setTimeout(dial, redialEvery);
		else onEnd?.(reason);
	});
	dial();
	return () => {
		clearTimeout(retry);
		hangUp();
	};
}

// connect is play for one connection. onEnd is also told whether the fault may pass.
function connect(parent, gateway, request, onPeer, onPicture, onEnd) {
	const life = new AbortController(), {signal} = life;
	const end = (reason, passing = false) => {
		if (signal.aborted) return;
		life.abort();
		onEnd(reason, passing);
	};
	const start = async () => {
		const peer = new RTCPeerConnection({bundlePolicy: "max-bundle"});
		signal.addEventListener("abort", () => peer.close());
		onPeer?.(peer);
		addEventListener("pagehide", () => end("You left the page."), {signal});
		const open = (id, more) => peer.createDataChannel("", {negotiated: true, ordered: false, id, ...more});
		const notices = open(0), inputs = open(1, {maxRetransmits: 0}), pictures = open(2);
		const {receiver} = peer.addTransceiver("video", {direction: "recvonly"});
		receiver.jitterBufferTarget = 0;

		const lost = () => end("The connection to the server was lost.", true);
		notices.onmessage = ({data}) => end(data, data == silent);
		notices.onclose = lost;
		let doubt;
		peer.onconnectionstatechange = () => {
			clearTimeout(doubt);
			if (["disconnected", "failed"].includes(peer.connectionState)) doubt = setTimeout(lost, recoverTimeout);
		};
		setTimeout(() => notices.readyState == "connecting" && end("Cannot reach the server's UDP port.", true), connectTimeout);

		await peer.setLocalDescription();
		const body = JSON.stringify({...request, sdp: peer.localDescription.sdp});
		const response = await fetch(new URL("play", new URL(gateway, location.href)), {
			method: "POST", body, signal: AbortSignal.any([signal, AbortSignal.timeout(connectTimeout)]),
		});
		if (!response.ok) return end((await response.text()).trim(), response.status == 503);
		const {sdp, codec, width, height} = await response.json();
		signal.throwIfAborted();

		const screen = Object.assign(document.createElement(codec == "jpeg" ? "canvas" : "video"), {width, height});
		Object.assign(screen.style, {display: "block", width: "100%", height: "100%", objectFit: "contain", touchAction: "none"});
		parent.replaceChildren(screen);
		const saw = sendControls(screen, inputs, signal);
		const shown = () => signal.aborted || onPicture();
		if (codec == "jpeg") {
			showPictures(screen, pictures, saw, shown);
		} else {
			screen.addEventListener("loadeddata", shown, {once: true});
			Object.assign(screen, {muted: true, autoplay: true, playsInline: true, srcObject: new MediaStream([receiver.track])});
		}
		await peer.setRemoteDescription({type: "answer", sdp});
	};
	start().catch((error) => end(`Cannot connect: ${error.message}`, true));
	return () => life.abort();
}

// keptKey is the secret by which a player who comes back gets the same seat.
function keptKey(gateway, match, name) {
	const fresh = Array.from(crypto.getRandomValues(new Uint8Array(16)), (b) => b.toString(16).padStart(2, "0")).join("");
	try {
		return localStorage["sametick.key " + JSON.stringify([gateway, match, name])] ??= fresh;
	} catch {
		return fresh; // storage is off or full
	}
}

// showPictures draws the newest picture, and drops any that a newer one overtakes.
function showPictures(canvas, channel, saw, shown) {
	const context = canvas.getContext("2d", {alpha: false});
	let newest, waiting, busy = false;
	channel.binaryType = "arraybuffer";
	channel.onmessage = async ({data}) => {
		const number = new DataView(data).getUint16(0);
		if (newest !== undefined && (number - newest) << 16 <= 0) return;
		newest = number;
		waiting = new Blob([new Uint8Array(data, 2)], {type: "image/jpeg"});
		saw(number);
		if (busy) return;
		busy = true;
		try {
			while (waiting) {
				const decoding = createImageBitmap(waiting);
				waiting = null;
				const picture = await decoding;
				context.drawImage(picture, 0, 0);
				picture.close();
				shown?.();
				shown = null;
			}
		} finally {
			busy = false;
		}
	};
}

// sendControls reports keys and the pointer. Reports may be lost, so each repeats
// the events that the server has not acked. It returns what reports a picture's arrival.
function sendControls(screen, channel, signal) {
	const held = new Set(), events = [], seen = [];
	let number = 0, first = 0, x = 0.5, y = 0.5, sentAt = -Infinity, moved = false;
	const send = () => {
		if (channel.readyState != "open" || channel.bufferedAmount > 0x4000) return;
		channel.send(JSON.stringify({number: ++number, first, events, held: [...held], x, y, seen: seen.splice(0).slice(-maxSeen)}));
		sentAt = performance.now();
		moved = false;
	};
	const forget = (count) => first += events.splice(0, count).length;
	const set = (key, down) => {
		if (held.has(key) == down || down && held.size == maxHeld || !/^[A-Za-z0-9]{1,32}$/.test(key)) return;
		held[down ? "add" : "delete"](key);
		forget(events.push({key, down, x, y}) - maxEvents);
		send();
	};
	const releaseAll = () => held.forEach((key) => set(key, false));
	const point = (event) => {
		const box = screen.getBoundingClientRect(), scale = Math.min(box.width / screen.width, box.height / screen.height);
		const share = (offset, side) => Math.round(1e4 * Math.min(Math.max(0.5 + (offset / side / scale || 0), 0), 1)) / 1e4;
		x = share(event.clientX - box.x - box.width / 2, screen.width);
		y = share(event.clientY - box.y - box.height / 2, screen.height);
		moved = true;
		// A second button comes as a move, so go by which are down. The bits are in another order.
		[1, 4, 2, 8, 16].forEach((bit, button) => set("Mouse" + button, Boolean(event.buttons & bit)));
		if (moved && performance.now() - sentAt >= moveEvery) send();
	};
	const on = (target, type, listener) => target.addEventListener(type, listener, {signal});

	on(window, "keydown", (event) => {
		if (event.metaKey || event.target.closest?.("input, textarea, select, button, [contenteditable]")) return;
		if (!event.ctrlKey && !event.altKey && !/^(F\d+|Tab)$/.test(event.code)) event.preventDefault();
		set(event.code, true);
	});
	// macOS tells of no key that goes up while Command is down.
	on(window, "keyup", (event) => event.key == "Meta" ? releaseAll() : set(event.code, false));
	on(window, "blur", releaseAll);
	on(document, "visibilitychange", releaseAll);
	for (const type of ["pointerdown", "pointermove", "pointerup"]) on(screen, type, point);
	on(screen, "pointerdown", (event) => screen.setPointerCapture(event.pointerId));
	on(screen, "pointercancel", releaseAll);
	on(screen, "contextmenu", (event) => event.preventDefault());
	on(channel, "open", send);
	on(channel, "message", ({data}) => forget(Number(data) - first));
	const timer = setInterval(() => {
		if (moved || events.length || seen.length || performance.now() - sentAt >= reportEvery) send();
	}, repeatEvery);
	signal.addEventListener("abort", () => clearInterval(timer));
	return (number) => seen.push({number, at: Math.round(performance.now()) >>> 0});
}
