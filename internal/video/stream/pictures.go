//go:build !js

package stream

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/pion/webrtc/v4"
)

// maxBacklog is how much of a stream may be unacknowledged, in time at its bitrate.
const maxBacklog = 250 * time.Millisecond

// sighting is the page's word that a picture arrived, in milliseconds on its clock.
type sighting struct {
	Number uint16
	At     uint32
}

// pictures sends JPEG on a data channel: each message is a 16-bit number and a picture.
type pictures struct {
	channel *webrtc.DataChannel
	link    *link
	message []byte
}

func (p *pictures) backedUp() bool {
	return float64(8*p.channel.BufferedAmount()) > float64(p.link.bitrate())*maxBacklog.Seconds()
}

// send drops a picture that would have to wait. It fails on one that is too large for the browser.
func (p *pictures) send(picture []byte) error {
	if p.backedUp() {
		return nil
	}
	p.message = append(binary.BigEndian.AppendUint16(p.message[:0], p.link.sent(len(picture))), picture...)
	if err := p.channel.Send(p.message); err != nil {
		return fmt.Errorf("a JPEG picture of %d bytes cannot be sent: %w", len(picture), err)
	}
	return nil
}

func (p *pictures) confirm(seen []sighting) {
	for _, s := range seen {
		p.link.arrived(s.Number, time.Duration(s.At)*time.Millisecond)
	}
}
