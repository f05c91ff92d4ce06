package udp

import (
	"encoding/binary"
	"net/netip"
)

// Control messages have one shape everywhere: a length, a 32-bit level, a 32-bit
// type, then aligned data. The constants that differ are in the control_*.go files.
const (
	controlHeader = controlLengthSize + 8
	controlSpace  = 128 // holds both families' packet information and a timestamp

	levelIPv4 = 0
	levelIPv6 = 41
	info6Size = 20 // the address, then an interface index
)

var native = binary.NativeEndian

func controlAligned(n int) int { return (n + controlAlign - 1) &^ (controlAlign - 1) }

type controlMessage struct {
	level, kind uint32
	data        []byte
}

// nextControl splits the first message off b. It returns false at the end, or at
// a message that was cut short.
func nextControl(b []byte) (m controlMessage, rest []byte, ok bool) {
	if len(b) < controlHeader {
		return m, nil, false
	}
	size := uint64(native.Uint32(b))
	if controlLengthSize == 8 {
		size = native.Uint64(b)
	}
	if size < controlHeader || size > uint64(len(b)) {
		return m, nil, false
	}
	m = controlMessage{
		level: native.Uint32(b[controlLengthSize:]),
		kind:  native.Uint32(b[controlLengthSize+4:]),
		data:  b[controlHeader:size],
	}
	return m, b[min(controlAligned(int(size)), len(b)):], true
}

// destination is the local address that a datagram was sent to, or invalid.
func destination(control []byte) netip.Addr {
	for m, rest, ok := nextControl(control); ok; m, rest, ok = nextControl(rest) {
		switch {
		case m.level == levelIPv4 && m.kind == info4Type && len(m.data) >= info4Size:
			return netip.AddrFrom4([4]byte(m.data[info4Destination:]))
		case m.level == levelIPv6 && m.kind == info6Type && len(m.data) >= info6Size:
			return netip.AddrFrom16([16]byte(m.data)).Unmap()
		}
	}
	return netip.Addr{}
}

// sourceControl builds in space the message that sends a datagram from an
// address. It is empty if the address is invalid.
func sourceControl(space *[controlSpace]byte, from netip.Addr) []byte {
	if !from.IsValid() {
		return nil
	}
	clear(space[:])
	var level, kind, size uint32
	if from.Is4() {
		level, kind, size = levelIPv4, info4Type, controlHeader+info4Size
		*(*[4]byte)(space[controlHeader+info4Source:]) = from.As4()
	} else {
		level, kind, size = levelIPv6, info6Type, controlHeader+info6Size
		*(*[16]byte)(space[controlHeader:]) = from.As16()
	}
	if controlLengthSize == 8 {
		native.PutUint64(space[:], uint64(size))
	} else {
		native.PutUint32(space[:], size)
	}
	native.PutUint32(space[controlLengthSize:], level)
	native.PutUint32(space[controlLengthSize+4:], kind)
	return space[:controlAligned(int(size))]
}
