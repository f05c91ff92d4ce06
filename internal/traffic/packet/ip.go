package packet

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
)

// maxDepth bounds the IP and fragment headers in a frame, as each is a call deeper.
const maxDepth = 8

func (d *Decoder) ip(s span) (Packet, bool) {
	d.depth++
	switch {
	case d.depth > maxDepth:
	case len(s.data) >= 20 && s.data[0]>>4 == 4:
		return d.ipv4(s)
	case len(s.data) >= 40 && s.data[0]>>4 == 6:
		d.src, d.dst = netip.AddrFrom16([16]byte(s.data[8:])), netip.AddrFrom16([16]byte(s.data[24:]))
		if payload := s.word(4); payload != 0 { // 0 is offload, or a jumbogram
			s = s.upTo(40 + payload)
		}
		d.size = s.length
		return d.carried(s.data[6], s.from(40), false)
	}
	return Packet{}, false
}

func (d *Decoder) ipv4(s span) (Packet, bool) {
	header, total := int(s.data[0]&15)*4, s.word(2)
	if total == 0 { // captured before segmentation offload
		total = s.length
	}
	if header < 20 || total < header {
		return Packet{}, false
	}
	d.src, d.dst = netip.AddrFrom4([4]byte(s.data[12:])), netip.AddrFrom4([4]byte(s.data[16:]))
	protocol, id := s.data[9], uint32(s.word(4))
	offset, more := s.word(6)&0x1fff*8, s.word(6)&0x2000 != 0
	s = s.upTo(total)
	d.size = s.length
	s = s.from(header)
	switch {
	case offset == 0 && (!more || len(s.data) < s.length):
		// Wireshark cannot reassemble what the snap length cut, and counts the first fragment.
		return d.carried(protocol, s, more)
	case len(s.data) < s.length:
		return Packet{}, false
	}
	return d.fragment(fragmentKey{d.src, d.dst, id, protocol}, protocol, offset, more, s)
}

// carried reads what follows an IP header. ICMP is not read, nor the headers that it quotes.
func (d *Decoder) carried(protocol uint8, s span, partial bool) (Packet, bool) {
	for len(s.data) >= 8 {
		switch protocol {
		case 0, 43, 60: // hop-by-hop options, routing, and destination options
			protocol, s = s.data[0], s.from(8+8*int(s.data[1]))
		case 51: // authentication
			protocol, s = s.data[0], s.from(8+4*int(s.data[1]))
		case 44:
			return d.ipv6Fragment(s)
		case 4, 41: // IP in IP
			return d.ip(s)
		case 47: // GRE, with a word for each of checksum, key and sequence
			return d.ether(s.word(2), s.from(4+4*bits.OnesCount8(s.data[0]&0xb0)))
		default:
			return d.transport(protocol, s, partial)
		}
	}
	return Packet{}, false
}

func (d *Decoder) ipv6Fragment(s span) (Packet, bool) {
	protocol, id := s.data[0], binary.BigEndian.Uint32(s.data[4:])
	offset, more := s.word(2)&^7, s.word(2)&1 != 0
	s = s.from(8)
	d.depth++
	switch {
	case d.depth > maxDepth:
	case offset == 0 && !more:
		return d.carried(protocol, s, false)
	case len(s.data) == s.length:
		return d.fragment(fragmentKey{src: d.src, dst: d.dst, id: id}, protocol, offset, more, s)
	}
	return Packet{}, false
}
