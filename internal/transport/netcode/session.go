package netcode

import (
	"net/netip"
	"time"
)

// session is one side of the conversation that one token's keys protect.
type session struct {
	remote    netip.AddrPort
	out, in   packetCipher
	next      uint64 // never reset, for it is the nonce
	window    replayWindow
	heardAt   time.Duration // the Poll that last read a packet, which a stall cannot make look old
	flushedAt time.Duration // the Flush that last carried a packet
	unflushed bool
}

func newSession(remote netip.AddrPort, outKey, inKey *[keySize]byte, protocol uint64) (*session, error) {
	out, err := newPacketCipher(outKey, protocol)
	if err != nil {
		return nil, err
	}
	in, err := newPacketCipher(inKey, protocol)
	if err != nil {
		return nil, err
	}
	return &session{remote: remote, out: out, in: in}, nil
}

// idle reports whether it is time for a keep-alive or a repeat.
func (s *session) idle(now time.Duration) bool {
	return !s.unflushed && now-s.flushedAt >= sendInterval
}

func (s *session) flushed(now time.Duration) {
	if s.unflushed {
		s.unflushed, s.flushedAt = false, now
	}
}
