//go:build !js

package stream

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/video/encode"
)

const (
	playoutDelayURI = "http://www.webrtc.org/experiments/rtp-hdrext/playout-delay"
	transportCCURI  = "http://www.ietf.org/id/draft-holmer-rmcat-transport-wide-cc-extensions-01"
	clockRate       = 90_000
	keptPackets     = 1024 // it divides 65,536, where sequence numbers wrap
)

// The lab's simulation of a stream keeps to these.
const (
	// MaxPayload is the most bytes of a picture in one packet.
	MaxPayload = 1150
	// PacketOverhead is the bytes of IP, UDP, RTP with its extensions, and SRTP.
	PacketOverhead = 68
	// A lost packet is sent again up to MaxResends times, at least ResendPause apart.
	MaxResends  = 4
	ResendPause = 20 * time.Millisecond
)

func capability(codec encode.Codec) webrtc.RTPCodecCapability {
	c := webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeVP8, ClockRate: clockRate, RTCPFeedback: []webrtc.RTCPFeedback{
		{Type: "nack"}, {Type: "nack", Parameter: "pli"}, {Type: "ccm", Parameter: "fir"}, {Type: "transport-cc"},
	}}
	if codec == encode.H264 {
		c.MimeType, c.SDPFmtpLine = webrtc.MimeTypeH264, "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=42e01f"
	}
	return c
}

func registerCodec(media *webrtc.MediaEngine, codec encode.Codec) error {
	const video = webrtc.RTPCodecTypeVideo
	return errors.Join(
		media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: capability(codec), PayloadType: 96}, video),
		media.RegisterHeaderExtension(webrtc.RTPHeaderExtensionCapability{URI: playoutDelayURI}, video),
		media.RegisterHeaderExtension(webrtc.RTPHeaderExtensionCapability{URI: transportCCURI}, video),
	)
}

// track sends encoded frames as RTP, and keeps the last packets to send again.
type track struct {
	out                    *webrtc.TrackLocalStaticRTP
	sender                 *webrtc.RTPSender
	link                   *link
	payloader              rtp.Payloader
	playoutID, transportID uint8 // of header extensions; 0 if the browser lacks one
	wantsKeyframe          atomic.Bool

	mu       sync.Mutex
	sequence uint16
	kept     [keptPackets]keptPacket
	packet   rtp.Packet // the one being written, which keeps its extensions
	// The extensions' values. The playout delay is from 0 to 0: show each frame at once.
	playout [3]byte
	number  [2]byte
}

type keptPacket struct {
	payload   []byte
	sequence  uint16
	timestamp uint32
	last      bool // of its frame
	resends   int
	resentAt  time.Time
}

// newTrack adds a track to a connection that has the browser's offer.
func newTrack(peer *webrtc.PeerConnection, codec encode.Codec, l *link) (_ *track, err error) {
	t := &track{link: l, payloader: &codecs.VP8Payloader{EnablePictureID: true}}
	if codec == encode.H264 {
		t.payloader = &codecs.H264Payloader{}
	}
	if t.out, err = webrtc.NewTrackLocalStaticRTP(capability(codec), "game", "game"); err != nil {
		return nil, err
	}
	if t.sender, err = peer.AddTrack(t.out); err != nil {
		return nil, err
	}
	for _, extension := range t.sender.GetParameters().HeaderExtensions {
		switch extension.URI {
		case playoutDelayURI:
			t.playoutID = uint8(extension.ID)
		case transportCCURI:
			t.transportID = uint8(extension.ID)
		}
	}
	return t, nil
}

func (t *track) send(f encode.Frame) {
	t.mu.Lock()
	defer t.mu.Unlock()
	timestamp := uint32(f.Taken.Sub(t.link.epoch).Microseconds() * clockRate / 1e6)
	payloads := t.payloader.Payload(MaxPayload, f.Data)
	for i, payload := range payloads {
		t.sequence++
		k := &t.kept[t.sequence%keptPackets]
		*k = keptPacket{payload: payload, sequence: t.sequence, timestamp: timestamp, last: i == len(payloads)-1}
		t.write(k)
	}
}

// resend answers a NACK, a few times at most for any packet.
func (t *track) resend(sequence uint16) {
	t.mu.Lock()
	defer t.mu.Unlock()
	k, now := &t.kept[sequence%keptPackets], time.Now()
	if k.payload == nil || k.sequence != sequence || k.resends == MaxResends || now.Sub(k.resentAt) < ResendPause {
		return
	}
	k.resends, k.resentAt = k.resends+1, now
	t.write(k)
}

// write ignores errors: a packet that cannot be sent is one more lost.
func (t *track) write(k *keptPacket) {
	packet := &t.packet
	packet.Version, packet.SequenceNumber, packet.Timestamp, packet.Marker, packet.Payload = 2, k.sequence, k.timestamp, k.last, k.payload
	if t.playoutID != 0 {
		_ = packet.SetExtension(t.playoutID, t.playout[:])
	}
	if t.transportID != 0 {
		binary.BigEndian.PutUint16(t.number[:], t.link.sent(len(packet.Payload)+PacketOverhead))
		_ = packet.SetExtension(t.transportID, t.number[:])
	}
	_ = t.out.WriteRTP(packet)
}
