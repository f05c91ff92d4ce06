//go:build !js

package stream

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"go.uber.org/goleak"

	"github.com/sametick/sametick/internal/video/encode"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func small(l *lamps, codec encode.Codec) Config {
	return Config{Open: l.Open, Codec: codec, Width: 64, Height: 64}
}

func TestBadConfigsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"needs Open": func(c *Config) { c.Open = nil },
		"even":       func(c *Config) { c.Width = 65 },
		"frame rate": func(c *Config) { c.FrameRate = -1 },
		"bitrate":    func(c *Config) { c.MaxBitrate = 500 },
		"players":    func(c *Config) { c.MaxPlayers = -1 },
		"public IP":  func(c *Config) { c.PublicIP = "here" },
		"origin":     func(c *Config) { c.Origins = []string{"["} },
		"listen":     func(c *Config) { c.UDPAddr = "127.0.0.1" },
	} {
		cfg := small(&lamps{}, encode.JPEG)
		change(&cfg)
		if _, err := NewGateway(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOffersAreChecked(t *testing.T) {
	cfg := small(&lamps{}, encode.JPEG)
	cfg.Origins, cfg.PublicIP = []string{"https://*.example.com"}, "127.0.0.9"
	g, good := newGateway(t, cfg), newViewer(t).offer
	for _, c := range []struct {
		origin, body string
		status       int
		text         string
	}{
		{"http://localhost", good, http.StatusOK, " 127.0.0.9 "},
		{"https://play.example.com", good, http.StatusOK, `"codec":"jpeg"`},
		{"http://play.example.com", good, http.StatusForbidden, "Origins"},
		{"null", good, http.StatusForbidden, "Origins"},
		{"", "{", http.StatusBadRequest, "cannot read"},
		{"", "{}", http.StatusBadRequest, "data channels"},
		{"", `{"sdp":"v=0\nm=application x"}`, http.StatusBadRequest, "cannot send"},
		{"", `{"name":"` + strings.Repeat("n", maxField+1) + `"}`, http.StatusBadRequest, "256"},
		{"", strings.Repeat(" ", maxOffer) + good, http.StatusRequestEntityTooLarge, "64 KiB"},
	} {
		w := post(g, c.body, func(r *http.Request) { r.Header.Set("Origin", c.origin) })
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.text) {
			t.Errorf("%.30q from %q gave %d %s", c.body, c.origin, w.Code, w.Body)
		}
		if allowed := w.Header().Get("Access-Control-Allow-Origin"); (allowed == c.origin) == (c.status == http.StatusForbidden) {
			t.Errorf("%q is told that %q may read", c.origin, allowed)
		}
	}
	g.Close()
	if w := post(g, good, nil); w.Code != http.StatusServiceUnavailable || g.waiting != 0 || len(g.byHost) != 0 {
		t.Errorf("once closed: %d, with %d waiting", w.Code, g.waiting)
	}
}

func TestThoseWhoNeverConnectAreLimitedAndOpenNothing(t *testing.T) {
	l := &lamps{}
	g, body, answered := newGateway(t, small(l, encode.JPEG)), newViewer(t).offer, 0
	for host := range maxWaiting/maxWaitingPerHost + 1 {
		for range maxWaitingPerHost + 1 {
			if post(g, body, func(r *http.Request) { r.RemoteAddr = fmt.Sprintf("127.0.0.%d:1", host+1) }).Code == http.StatusOK {
				answered++
			}
		}
		if want := min((host+1)*maxWaitingPerHost, maxWaiting); answered != want {
			t.Fatalf("%d were answered, want %d", answered, want)
		}
	}
	if l.request.Load() != nil {
		t.Error("a Source was opened")
	}
}

func TestSeatsAreLimitedAndOnePlayersEndIsNotAnothers(t *testing.T) {
	l := &lamps{}
	cfg := small(l, encode.JPEG)
	cfg.MaxPlayers = 2
	g := newGateway(t, cfg)
	first, second, third := newViewer(t).connect(g), newViewer(t).connect(g), newViewer(t).connect(g)
	first.say("{}")
	second.say("{}")
	await(t, "two Sources", func() bool { return l.open.Load() == 2 })
	third.say("{}").expect("full")
	if w := post(g, third.offer, nil); w.Code != http.StatusServiceUnavailable {
		t.Errorf("an offer to a full server gave %d", w.Code)
	}
	first.say(`{"number":1,"held":["KeyP"]}`).expect("the game failed")
	second.say(`{"number":1,"held":["KeyE"]}`).expect("game over")
	newViewer(t).connect(g).say("nonsense").expect("cannot read the page's input")
	if open := l.open.Load(); open != 0 {
		t.Errorf("%d Sources are open", open)
	}
}

func TestASilentPlayerIsClosed(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the silence")
	}
	t.Parallel()
	l := &lamps{}
	newViewer(t).connect(newGateway(t, small(l, encode.JPEG))).say("{}").expect("nothing was heard")
	if l.losses.Load() != 1 || l.open.Load() != 0 {
		t.Error("no Source was closed as lost")
	}
}

func TestLostPacketsAndKeyframesAreSentOnRequest(t *testing.T) {
	t.Parallel()
	v := newViewer(t).connect(newGateway(t, small(&lamps{}, encode.VP8))).say("{}")
	await(t, "the track", func() bool { return len(v.say("{}").tracks) > 0 })
	track := <-v.tracks
	v.check(track.SetReadDeadline(time.Now().Add(patience)))
	next := func(wanted func(*rtp.Packet) bool) *rtp.Packet {
		t.Helper()
		for {
			packet, _, err := track.ReadRTP()
			v.check(err)
			if v.say("{}"); wanted(packet) {
				return packet
			}
		}
	}
	isKeyframe := func(p *rtp.Packet) bool {
		var vp8 codecs.VP8Packet
		return must(vp8.Unmarshal(p.Payload))[0]&1 == 0 && vp8.S == 1
	}
	ssrc := uint32(track.SSRC())
	lost := next(func(p *rtp.Packet) bool { return p.Marker })
	if !bytes.Equal(lost.GetExtension(1), []byte{0, 0, 0}) {
		t.Errorf("no playout delay of 0 in %+v", lost.Extensions)
	}
	v.check(v.peer.WriteRTCP([]rtcp.Packet{&rtcp.TransportLayerNack{MediaSSRC: ssrc, Nacks: []rtcp.NackPair{{PacketID: lost.SequenceNumber}}}}))
	if again := next(func(p *rtp.Packet) bool { return p.SequenceNumber == lost.SequenceNumber }); !bytes.Equal(again.Payload, lost.Payload) {
		t.Error("the packet sent again differs")
	}
	for _, request := range []rtcp.Packet{
		&rtcp.PictureLossIndication{MediaSSRC: ssrc}, &rtcp.FullIntraRequest{MediaSSRC: ssrc, FIR: []rtcp.FIREntry{{SSRC: ssrc}}},
	} {
		next(func(p *rtp.Packet) bool { return !isKeyframe(p) })
		v.check(v.peer.WriteRTCP([]rtcp.Packet{request}))
		next(isKeyframe)
	}
}
