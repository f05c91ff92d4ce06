// Package packet finds the UDP datagram or TCP segment in a captured frame, and
// counts it as Wireshark does. Lengths come from headers, so a frame that the snap
// length cut short still has its full size.
package packet

import (
	"encoding/binary"
	"net/netip"
)

// The protocols that a Packet may have.
const (
	TCP = 6
	UDP = 17
)

// A Key names one direction of a conversation.
type Key struct {
	Src, Dst netip.AddrPort
	Protocol uint8
}

// A Packet is a whole datagram or segment, however many fragments carried it.
type Packet struct {
	Key
	Payload int // bytes after the UDP or TCP header
	Size    int // bytes from the IP header on
}

// A Decoder decodes one capture's frames, in order. Its zero value is ready.
type Decoder struct {
	fragments fragments
	src, dst  netip.Addr
	size      int
	depth     int
}

// A span is part of a frame: the bytes captured, and how many the wire had.
type span struct {
	data   []byte
	length int
}

// from drops n bytes. Past the end it gives an empty span, which no layer accepts.
func (s span) from(n int) span { return span{s.data[min(n, len(s.data)):], max(s.length-n, 0)} }

func (s span) upTo(n int) span { return span{s.data[:min(n, len(s.data))], min(n, s.length)} }

// word is the 16 bits at an offset, or 0 if they were not captured.
func (s span) word(at int) int {
	if at+2 > len(s.data) {
		return 0
	}
	return int(binary.BigEndian.Uint16(s.data[at:]))
}

// transport reads a UDP or TCP header. With partial, s is only a first fragment.
func (d *Decoder) transport(protocol uint8, s span, partial bool) (Packet, bool) {
	payload := 0
	switch {
	case protocol == UDP && len(s.data) >= 8:
		// Segmentation offload and jumbograms leave the length 0.
		if payload = s.word(4); payload == 0 || payload > s.length && !partial {
			payload = s.length
		}
		d.size += max(payload-s.length, 0)
		payload -= 8
	case protocol == TCP && len(s.data) >= 13:
		if header := int(s.data[12]>>4) * 4; header >= 20 {
			payload = s.length - header
		}
	default:
		return Packet{}, false
	}
	key := Key{netip.AddrPortFrom(d.src, uint16(s.word(0))), netip.AddrPortFrom(d.dst, uint16(s.word(2))), protocol}
	return Packet{key, max(payload, 0), d.size}, true
}
