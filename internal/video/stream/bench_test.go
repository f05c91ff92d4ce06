//go:build !js

package stream

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/proxy"
	"github.com/sametick/sametick/internal/video/encode"
)

// meter turns the lamp on and off at uneven times. It notes how long each change
// takes to be in a picture that the browser presents, and the gaps between pictures.
const meter = `{
	window.delays = [];
	window.gaps = [];
	let want = false, pressedAt = 0, shownAt = performance.now();
	const press = () => setTimeout(() => {
		want = !want;
		pressedAt = performance.now();
		dispatchEvent(new KeyboardEvent(want ? "keydown" : "keyup", {code: "KeyL"}));
	}, 50 + 100 * Math.random());
	const shown = () => {
		const now = performance.now();
		gaps.push(now - shownAt);
		shownAt = now;
		if (!pressedAt || lit() != want) return;
		delays.push(now - pressedAt);
		pressedAt = 0;
		press();
	};
	if (picture().getContext) {
		const context = picture().getContext("2d"), {drawImage} = context;
		context.drawImage = (...args) => (drawImage.apply(context, args), requestAnimationFrame(shown));
	} else {
		const watch = () => picture().requestVideoFrameCallback(() => (watch(), shown()));
		watch();
	}
	press();
	window.finish = () => [delays, [...gaps, performance.now() - shownAt]];
} true`

// behind serves a gateway whose UDP port is reached through a simulated link.
func behind(t testing.TB, g *Gateway, link string) (string, *proxy.Proxy) {
	spec, err := netsim.Parse(link)
	if err != nil {
		t.Fatal(err)
	}
	p, err := proxy.Listen(proxy.Config{Listen: "127.0.0.1:0", To: g.Addr().String(), Link: spec, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { p.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
	from, to := fmt.Appendf(nil, " %d typ", g.Addr().(*net.UDPAddr).Port), fmt.Appendf(nil, " %d typ", p.Addr().Port())
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response := httptest.NewRecorder()
		g.ServeHTTP(response, r)
		w.Header().Set("Content-Type", response.Header().Get("Content-Type"))
		w.WriteHeader(response.Code)
		_, _ = w.Write(bytes.ReplaceAll(response.Body.Bytes(), from, to))
	})), p
}

// BenchmarkKeyToPicture plays for a second a round, so give it -benchtime=30x.
func BenchmarkKeyToPicture(b *testing.B) {
	links := []struct{ name, spec string }{
		{"loopback", "loss=0%"}, {"thin", "rate=500kbit,loss=2%"}, {"far", "rate=500kbit,loss=2%,delay=50ms"},
	}
	for _, link := range links {
		for _, codec := range []encode.Codec{encode.VP8, encode.H264, encode.JPEG} {
			b.Run(link.name+"/"+string(codec), func(b *testing.B) {
				browser := openTab(b)
				url, p := behind(b, newGateway(b, Config{Open: (&lamps{squares: 60}).Open, Codec: codec}), link.spec)
				browser.join(url)
				perform(browser, chromedp.Evaluate[bool](meter))
				before := p.Stats().DownBytes
				for b.Loop() {
					time.Sleep(time.Second)
				}
				times := perform(browser, chromedp.Evaluate[[2][]float64]("finish()"))
				delays, gaps, seconds := times[0], times[1], b.Elapsed().Seconds()
				if len(delays) == 0 {
					b.Fatal("no key changed the picture")
				}
				slices.Sort(delays)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(delays[len(delays)/2], "median-ms")
				b.ReportMetric(delays[len(delays)*95/100], "p95-ms")
				b.ReportMetric(slices.Max(gaps), "freeze-ms")
				b.ReportMetric(float64(len(gaps))/seconds, "frames/s")
				b.ReportMetric(float64(p.Stats().DownBytes-before)/125/seconds, "kbit/s")
			})
		}
	}
}
