//go:build !js

package stream

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/video/encode"
)

// The data channels, which the page opens under the same numbers.
const (
	noticeChannel  = iota // why the stream ended
	inputChannel          // reports up, and their acks down
	pictureChannel        // JPEG
)

const (
	maxSections = 2 // of an offer: the video and the data channels
	// pictureLife is how long a JPEG picture's lost parts are sent again, in milliseconds.
	pictureLife = 500
)

func newAPI(cfg Config, socket net.PacketConn) (*webrtc.API, io.Closer, error) {
	quiet := &logging.DefaultLoggerFactory{Writer: io.Discard}
	settings := webrtc.SettingEngine{LoggerFactory: quiet}
	settings.SetLite(true)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetDTLSRetransmissionInterval(200 * time.Millisecond)
	settings.SetSCTPRTOMax(400 * time.Millisecond)
	settings.SetSCTPMaxMessageSize(maxReport)
	settings.SetSCTPMaxReceiveBufferSize(16 * maxReport)
	if cfg.PublicIP != "" {
		rule := webrtc.ICEAddressRewriteRule{
			External: []string{cfg.PublicIP}, AsCandidateType: webrtc.ICECandidateTypeHost, Mode: webrtc.ICEAddressRewriteReplace,
		}
		if err := settings.SetICEAddressRewriteRules(rule); err != nil {
			return nil, nil, err
		}
	}
	media := &webrtc.MediaEngine{}
	if err := registerCodec(media, cfg.Codec); err != nil {
		return nil, nil, err
	}
	port := webrtc.NewICEUDPMux(quiet.NewLogger("ice"), socket)
	settings.SetICEUDPMux(port)
	// No interceptors: a track answers NACKs itself, so that its Pace counts what is sent again.
	return webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(media),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{})), port, nil
}

// withoutCandidates leaves the server no address to send to but the one that the
// browser's own packets come from.
func withoutCandidates(sdp string) string {
	var kept strings.Builder
	for line := range strings.FieldsFuncSeq(sdp, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if !strings.Contains(line, "candidate") {
			kept.WriteString(line + "\r\n")
		}
	}
	return kept.String()
}

// negotiate makes the player's connection, and returns the answer to an offer.
func (p *player) negotiate(sdp string) (_ string, err error) {
	sdp = withoutCandidates(sdp)
	if strings.Count(sdp, "\nm=") > maxSections || !strings.Contains(sdp, "\nm=application ") {
		return "", errors.New("an offer must have data channels, and at most one video")
	}
	if codec := p.gateway.cfg.Codec; codec != encode.JPEG && !strings.Contains(strings.ToLower(sdp), " "+string(codec)+"/") {
		return "", errors.New("it does not offer to decode that")
	}
	if p.peer, err = p.gateway.api.NewPeerConnection(webrtc.Configuration{}); err != nil {
		return "", err
	}
	p.peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			p.end(errLeft)
		}
	})
	if err := p.openChannels(); err != nil {
		return "", err
	}
	if err := p.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: sdp}); err != nil {
		return "", err
	}
	if codec := p.gateway.cfg.Codec; codec != encode.JPEG {
		if p.track, err = newTrack(p.peer, codec, p.link); err != nil {
			return "", err
		}
	}
	reply, err := p.peer.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	gathered := webrtc.GatheringCompletePromise(p.peer)
	if err := p.peer.SetLocalDescription(reply); err != nil {
		return "", err
	}
	select {
	case <-gathered:
		return p.peer.LocalDescription().SDP, nil
	case <-p.ctx.Done():
		return "", context.Cause(p.ctx)
	}
}

func (p *player) openChannels() error {
	open := func(id uint16, init webrtc.DataChannelInit) (*webrtc.DataChannel, error) {
		init.ID, init.Negotiated, init.Ordered = &id, new(true), new(false)
		return p.peer.CreateDataChannel("", &init)
	}
	notices, err1 := open(noticeChannel, webrtc.DataChannelInit{})
	inputs, err2 := open(inputChannel, webrtc.DataChannelInit{MaxRetransmits: new(uint16(0))})
	frames, err3 := open(pictureChannel, webrtc.DataChannelInit{MaxPacketLifeTime: new(uint16(pictureLife))})
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	p.notices, p.pictures = notices, &pictures{channel: frames, link: p.link}
	inputs.OnMessage(func(m webrtc.DataChannelMessage) { p.hear(inputs, m.Data) })
	inputs.OnClose(func() { p.end(errLeft) })
	p.peer.OnDataChannel(func(*webrtc.DataChannel) { p.end(errors.New("the page opened a data channel of its own")) })
	return nil
}
