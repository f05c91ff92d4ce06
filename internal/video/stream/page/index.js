import {play} from "./stream.js";

const $ = (id) => document.getElementById(id);
const query = new URLSearchParams(location.search);

$("again").onclick = () => location.reload();
play($("screen"), {
	match: query.get("match") ?? "",
	name: query.get("name") ?? "",
	// The fragment reaches no server's log.
	credential: new URLSearchParams(location.hash.slice(1)).get("credential") ?? "",
	onPicture() {
		$("status").textContent = "";
		$("notice").hidden = true;
	},
	onLost() {
		$("status").textContent = "Reconnecting…";
		$("notice").hidden = false;
	},
	onEnd(reason) {
		$("status").textContent = reason;
		$("notice").hidden = $("again").hidden = false;
	},
});
