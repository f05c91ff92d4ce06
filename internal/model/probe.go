package model

import (
	"encoding/binary"
	"time"
)

const (
	// ProbeSize is the least that a probe or its reply takes.
	ProbeSize = 22
	// MaxTrain is how many replies a host holds back for one prober.
	MaxTrain = 32
	// MaxProbers is how many may probe a match at once.
	MaxProbers = 4
	// ProbeLife is how long each may stay.
	ProbeLife = 2 * time.Minute
)

// Probe is a control packet that measures the path to a host, or the reply to one.
type Probe struct {
	ID   uint32
	Size int // with padding; a reply's is its request's
	// Hold has the reply wait for the next probe without it. A train of replies then
	// leaves back to back, however slowly its requests came.
	Hold bool

	// These are set in a reply.
	Count   uint32        // of probes that had reached the host, with this one
	Arrived time.Duration // by the host's clock
	Waited  time.Duration // from then until the reply left
}

// IsProbe reports whether ReadProbe may be given packet.
func IsProbe(packet []byte) bool { return len(packet) >= ProbeSize && packet[0] == ControlProbe }

// ReadProbe decodes a packet that IsProbe.
func ReadProbe(packet []byte) Probe {
	order := binary.LittleEndian
	return Probe{
		Size: len(packet), Hold: packet[1] == 1, ID: order.Uint32(packet[2:]), Count: order.Uint32(packet[6:]),
		Arrived: time.Duration(order.Uint64(packet[10:])), Waited: time.Duration(order.Uint32(packet[18:])) * time.Microsecond,
	}
}

// Write encodes p over buffer, and returns the packet.
func (p Probe) Write(buffer []byte) []byte {
	order := binary.LittleEndian
	b := buffer[:0]
	b = append(b, ControlProbe, 0)
	if p.Hold {
		b[1] = 1
	}
	b = order.AppendUint32(order.AppendUint32(b, p.ID), p.Count)
	b = order.AppendUint32(order.AppendUint64(b, uint64(p.Arrived)), uint32(p.Waited/time.Microsecond))
	for len(b) < p.Size {
		b = append(b, 0)
	}
	return b
}

// Echo is a host's side of one prober. It answers each probe at most once.
type Echo struct {
	count  uint32
	held   []Probe
	buffer []byte
}

// Answer takes a probe that arrived at a time, and gives send the replies that leave now.
func (e *Echo) Answer(p Probe, arrived, now time.Duration, send func(packet []byte)) {
	if e.count++; p.Hold && len(e.held) == MaxTrain {
		return
	}
	p.Count, p.Arrived = e.count, arrived
	if e.held = append(e.held, p); p.Hold {
		return
	}
	for _, reply := range e.held {
		reply.Waited = now - reply.Arrived
		e.buffer = reply.Write(e.buffer)
		send(e.buffer)
	}
	e.held = e.held[:0]
}
