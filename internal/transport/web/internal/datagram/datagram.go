// Package datagram puts packets into WebTransport datagrams, which on the
// narrowest path that QUIC allows are too small for a full one.
package datagram

import (
	"encoding/binary"

	"github.com/sametick/sametick/internal/transport"
)

const (
	// MaxSize leaves QUIC 50 of the 1,200 bytes that every path must carry.
	MaxSize = 1150
	// MinSize is the least limit under which two datagrams hold any packet.
	MinSize = halfHeader + transport.MaxPayload/2
)

// A datagram starts with its kind. A half's is followed by its packet's number.
const (
	whole      = 0
	firstHalf  = 1
	secondHalf = 2
	halfHeader = 5
)

// Splitter turns packets into datagrams. The zero value is ready.
type Splitter struct {
	number uint32
	buffer [MaxSize]byte
}

// Split passes send one or two datagrams of at most limit bytes, which is at
// least MinSize. Each lasts until send returns. An empty packet is a sign of life.
func (s *Splitter) Split(packet []byte, limit int, send func(datagram []byte)) {
	if len(packet) < min(limit, MaxSize) {
		send(append(append(s.buffer[:0], whole), packet...))
		return
	}
	s.number++
	middle := len(packet) / 2
	send(s.half(firstHalf, packet[:middle]))
	send(s.half(secondHalf, packet[middle:]))
}

func (s *Splitter) half(kind byte, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(s.buffer[:0], kind), s.number), data...)
}

// Joiner turns datagrams into packets. The zero value is ready.
type Joiner struct {
	waiting [8]half
	packet  []byte
}

type half struct {
	kind   byte // whole if the place is free
	number uint32
	data   []byte
}

// Join returns the packet that a datagram completes, which lasts until the next
// call. It is empty if there is none, also for a malformed datagram.
func (j *Joiner) Join(datagram []byte) []byte {
	switch {
	case len(datagram) == 0 || len(datagram) > MaxSize || datagram[0] > secondHalf:
		return nil
	case datagram[0] == whole:
		return datagram[1:]
	case len(datagram) <= halfHeader || len(datagram) > MinSize:
		return nil
	}
	kind, number, data := datagram[0], binary.LittleEndian.Uint32(datagram[1:]), datagram[halfHeader:]
	other := &j.waiting[number%uint32(len(j.waiting))]
	if other.kind == whole || other.kind == kind || other.number != number {
		*other = half{kind, number, append(other.data[:0], data...)}
		return nil
	}
	first, second := other.data, data
	if kind == firstHalf {
		first, second = second, first
	}
	other.kind, j.packet = whole, append(append(j.packet[:0], first...), second...)
	return j.packet
}
