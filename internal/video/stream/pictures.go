//go:build !js

package stream

import (
	"encoding/binary"
	"time"

	"github.com/pion/webrtc/v4"
)

const (
	// maxBacklog is how much of a stream may be unacknowledged, in time at its bitrate.
	maxBacklog = 250 * time.Millisecond
	// maxRefusals is how many pictures in a row may be too large for the browser,
	// which gives the encoder time to lower their quality.
	maxRefusals = 60
)

// sighting is the page's word that a picture arrived, in milliseconds on its clock.
type sighting struct {
	Number uint16
	At     uint32
}

// pictures sends JPEG on a data channel: each message is a 16-bit number and a picture.
type pictures struct {
	channel  *webrtc.DataChannel
	link     *link
	message  []byte
	refusals int
}

func (p *pictures) backedUp() bool {
	return float64(8*p.channel.BufferedAmount()) > float64(p.link.bitrate())*maxBacklog.Seconds()
}

// send drops a picture that would have to wait. It fails if none can be sent.
func (p *pictures) send(picture []byte) error {
	if p.backedUp() {
		return nil
	}
	p.message = append(binary.BigEndian.AppendUint16(p.message[:0], p.link.sent(len(picture))), picture...)
	if err := p.channel.Send(p.message); err == nil {
		p.refusals = 0
	} else if p.refusals++; p.refusals > maxRefusals {
		return err
	}
	return nil
}

func (p *pictures) confirm(seen []sighting) {
	for _, s := range seen {
		p.link.arrived(s.Number, time.Duration(s.At)*time.Millisecond)
	}
}
