//go:build !js

package stream

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/video/encode"
)

// viewer stands in for a page, and does only what a test tells it to.
type viewer struct {
	t        *testing.T
	peer     *webrtc.PeerConnection
	inputs   *webrtc.DataChannel
	pictures *webrtc.DataChannel
	offer    string // the body of its POST
	notices  chan string
	tracks   chan *webrtc.TrackRemote
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (v *viewer) check(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func newViewer(t *testing.T) *viewer {
	v := &viewer{t: t, notices: make(chan string, 1), tracks: make(chan *webrtc.TrackRemote, 1)}
	settings, media := webrtc.SettingEngine{LoggerFactory: &logging.DefaultLoggerFactory{Writer: io.Discard}}, &webrtc.MediaEngine{}
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetRemoteIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.DisableSRTPReplayProtection(true) // to see a packet again that it asks for
	v.check(registerCodec(media, encode.VP8))
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media), webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
	v.peer = must(api.NewPeerConnection(webrtc.Configuration{}))
	t.Cleanup(func() { _ = v.peer.Close() })
	open := func(id uint16) *webrtc.DataChannel {
		return must(v.peer.CreateDataChannel("", &webrtc.DataChannelInit{ID: &id, Negotiated: new(true)}))
	}
	open(noticeChannel).OnMessage(func(m webrtc.DataChannelMessage) { v.notices <- string(m.Data) })
	v.inputs = open(inputChannel)
	v.pictures = open(pictureChannel)
	v.pictures.OnMessage(func(webrtc.DataChannelMessage) {})
	must(v.peer.AddTransceiverFromKind(webrtc.RTPCodecTypeVideo, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly}))
	v.peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) { v.tracks <- track })
	sdp := must(v.peer.CreateOffer(nil))
	v.check(v.peer.SetLocalDescription(sdp))
	v.offer = string(must(json.Marshal(offer{SDP: sdp.SDP})))
	return v
}

func post(g *Gateway, body string, change func(*http.Request)) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost/play", strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:1"
	if change != nil {
		change(r)
	}
	g.ServeHTTP(w, r)
	return w
}

// connect opens the channels, and sends nothing on them.
func (v *viewer) connect(g *Gateway) *viewer {
	v.t.Helper()
	w, reply := post(g, v.offer, nil), answer{}
	if w.Code != http.StatusOK {
		v.t.Fatal(w.Body)
	}
	v.check(json.Unmarshal(w.Body.Bytes(), &reply))
	v.check(v.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: reply.SDP}))
	await(v.t, "the input channel open", func() bool { return v.inputs.ReadyState() == webrtc.DataChannelStateOpen })
	return v
}

func (v *viewer) say(message string) *viewer {
	v.t.Helper()
	v.check(v.inputs.SendText(message))
	return v
}

func (v *viewer) expect(notice string) {
	v.t.Helper()
	await(v.t, "a notice", func() bool { return len(v.notices) > 0 })
	if got := <-v.notices; !strings.Contains(got, notice) {
		v.t.Errorf("the notice is %q, want %q", got, notice)
	}
}
