//go:build !js

package hosting_test

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/transport/rtc/rtctest"
)

func TestAHiddenTab(t *testing.T) {
	chromium := tooltest.Chromium(t)
	site := httptest.NewServer(rtctest.Site(t))
	defer site.Close()
	together(t, nil, scenarios{"hands over if it can, and hosts on if not": func(r *rig) { hiddenTab(r, chromium, site.URL) }})
}

// openTab shows a page in a browser that slows a hidden tab as a player's does, and returns what hides it or shows it.
func (r *rig) openTab(chromium, url string) (set func(browser.WindowState)) {
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(r.ctx), chromedp.ExecPath(chromium), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP *.* ~NOTFOUND, EXCLUDE 127.*"),
		chromedp.Flag("allow-loopback-in-peer-connection", true), chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,MediaRouter"))
	r.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	r.Cleanup(func() {
		if failure, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`window.failure ?? ""`)); failure != "" {
			r.Error("in the page:", failure)
		}
		closeTab()
	})
	_, err := chromedp.Run(ctx, chromedp.Steps(chromedp.Navigate(url)))
	r.want(err, nil)
	window, err := chromedp.Call(ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	r.want(err, nil)
	return func(to browser.WindowState) {
		_, err := chromedp.CallBrowser(ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: to}})
		r.want(err, nil)
	}
}

func hiddenTab(r *rig, chromium, site string) {
	// The page hosts two matches, of which one can migrate, and joins one more while it is hidden.
	moving, staying := r.room(2, client.RoomRules{}), r.room(2, client.RoomRules{Sync: sametick.Snapshots})
	later, latecomer := r.room(1, client.RoomRules{})[0], r.open("")
	r.want(latecomer.JoinRoom(r.ctx, later.Status().Room.Code), nil)
	set := r.openTab(chromium, site+"/#"+strings.Join([]string{r.url(), moving[0].Token(), staying[0].Token(), latecomer.Token()}, ","))
	r.status(moving[1], func(s client.LobbyStatus) bool { return s.Match.Host != "" })
	natives := r.join(moving[1], staying[1], later)
	// pushesOfPage are those of the other player in a native's match.
	pushesOfPage := func(p *player) int { return pushes(p.session.View(), 3-p.session.Player()) }
	r.until("the page to play", natives, every(natives[:2], func(p *player) bool { return pushesOfPage(p) > 15 }))
	r.settle(1, natives[0])

	set(browser.WindowStateMinimized)
	r.until("the page to hand over", natives, func() bool { return natives[0].session.Stats().Hosting })
	r.want(latecomer.SetReady(r.ctx, true), nil)
	r.until("the page to join", natives, func() bool { return pushesOfPage(later) >= 0 })
	wait := func(ticks uint32) (pushed [3]int) {
		from := natives[1].session.View().Age
		r.until("the hidden host's ticks", natives, func() bool { return natives[1].session.View().Age > from+ticks })
		for i, p := range natives {
			r.want(p.err, nil)
			pushed[i] = pushesOfPage(p)
		}
		return pushed
	}
	hidden := wait(30)
	if again := wait(75); again != hidden || natives[1].session.Stats().Hosting {
		r.Fatalf("the hidden page's pushes went from %v to %v", hidden, again)
	}

	set(browser.WindowStateNormal)
	for i, p := range natives {
		r.until("the page to play again", natives, func() bool { return pushesOfPage(p) > hidden[i]+15 })
	}
}

func TestOnlyThisPackageLinksTheHostsNetworking(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		"..": {"/pion/", "/transport/rtc", "/model/peer"},
		".":  {"/lobby/relay", "/lobby/store", "/nats-io/", "/prometheus/"},
	} {
		native, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		inBrowser := rtctest.Go(t, "list", "-deps", pkg)
		for _, name := range unwanted {
			if strings.Contains(string(native)+inBrowser, name) {
				t.Errorf("%s links %s", pkg, name)
			}
		}
		if strings.Contains(inBrowser, "net/http") || strings.Contains(inBrowser, "/pion/") {
			t.Errorf("in a browser, %s links net/http or pion", pkg)
		}
	}
}
