//go:build !js

package demo

import (
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sametick/sametick/internal/tooltest"
)

// Neither browser has any flag for WebRTC.
func TestPlayCratesAndThenInARoomThatOutlivesItsHostsTab(t *testing.T) {
	chromium := tooltest.Chromium(t)
	url, _ := startDemo(t, options{})
	host, guest := openTab(t, chromium, url+"/#crates-owners"), openTab(t, chromium, url)
	const inTheRoom = `window.serverless && kept.client && $("notice").hidden && $("game").textContent == "crates" && $("lobby-ready").checkVisibility()`

	playCratesUnderLag(host)
	host.click("name")
	host.write("Ada")
	host.do(chromedp.KeyEvent(kb.Enter))
	host.click("lobby-toggle")
	host.click("host-room")
	host.await(inTheRoom)
	guest.await(`$("notice").hidden`)
	guest.click("lobby-toggle")
	guest.click("room-code")
	guest.write(eval[string](host, `$("lobby-code").textContent`))
	guest.click("join-room")
	guest.await(inTheRoom)
	host.click("lobby-ready")
	guest.click("lobby-ready")

	host.await(`$("status").textContent == "No server: you host" && $("scores").rows.length == 2`)
	guest.await(`$("status").textContent.startsWith("No server: Ada hosts, ") && drawn.Ada`)
	t.Log(eval[string](guest, `$("status").textContent`))
	stackACrate(host)
	guest.await(`$("scores").rows[0].cells[1].textContent > 0`)
	seat := eval[string](guest, `$("name").placeholder`)

	call(host, page.Close, cdp.Empty{})
	guest.await(`$("status").textContent == "No server: you host" && drawn[1]`)
	stackACrate(guest)
	if now := eval[string](guest, `$("name").placeholder`); now != seat {
		t.Errorf("%s became %s", seat, now)
	}
}
