package packet

import (
	"encoding/binary"
	"math/bits"
)

// Link types, as files number them.
const (
	linkNull     = 0
	linkEthernet = 1
	linkRawOld   = 12
	linkRawBSD   = 14
	linkRaw      = 101
	linkLoop     = 108
	linkCooked   = 113
	linkIPv4     = 228
	linkIPv6     = 229
	linkCooked2  = 276
)

const (
	etherIPv4 = 0x0800
	etherIPv6 = 0x86dd
)

// Knows reports whether Decode can read frames of a link type.
func Knows(link uint16) bool {
	switch link {
	case linkNull, linkEthernet, linkRawOld, linkRawBSD, linkRaw, linkLoop, linkCooked, linkIPv4, linkIPv6, linkCooked2:
		return true
	}
	return false
}

// Decode takes a frame's captured bytes, and its length on the wire, which is no less.
// It reports false for other protocols, and for a fragment that completes nothing.
func (d *Decoder) Decode(link uint16, data []byte, length int) (Packet, bool) {
	s := span{data, length}
	d.depth = 0
	switch link {
	case linkEthernet:
		return d.ether(s.word(12), s.from(14))
	case linkCooked:
		return d.ether(s.word(14), s.from(16))
	case linkCooked2:
		return d.ether(s.word(0), s.from(20))
	case linkNull, linkLoop:
		return d.loopback(s)
	case linkRaw, linkRawOld, linkRawBSD, linkIPv4, linkIPv6:
		return d.ip(s)
	}
	return Packet{}, false
}

// loopback reads an address family in the byte order of the machine that captured.
func (d *Decoder) loopback(s span) (Packet, bool) {
	if len(s.data) < 4 {
		return Packet{}, false
	}
	family := binary.BigEndian.Uint32(s.data)
	switch family = min(family, bits.ReverseBytes32(family)); family {
	case 2, 10, 23, 24, 28, 30: // IPv4, then each system's number for IPv6
		return d.ip(s.from(4))
	}
	return d.ether(int(family), s.from(4))
}

// ether reads what an EtherType announces.
func (d *Decoder) ether(kind int, s span) (Packet, bool) {
	for len(s.data) >= 8 {
		switch {
		case kind == etherIPv4 || kind == etherIPv6:
			return d.ip(s)
		case kind == 0x8100 || kind == 0x88a8 || kind == 0x9100: // VLAN tags
			kind, s = s.word(2), s.from(4)
		case kind == 0x8864 && (s.word(6) == 0x21 || s.word(6) == 0x57): // PPPoE
			return d.ip(s.from(8))
		case kind == 0x8847: // an MPLS label, which may be the last
			if s.word(2)&0x100 != 0 {
				kind = etherIPv4
			}
			s = s.from(4)
		case kind == 0x6558: // Ethernet in a tunnel
			kind, s = s.word(12), s.from(14)
		case kind <= 1500 && s.word(0) == 0xaaaa: // LLC and SNAP
			kind, s = s.word(6), s.from(8)
		default:
			return Packet{}, false
		}
	}
	return Packet{}, false
}
