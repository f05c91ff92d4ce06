// Package traffic describes the UDP and TCP flows of a packet capture.
//
// The capture is read once, so it may be a pipe. Each packet leaves a few bytes in a
// spool, and passes over that find exact medians and the busiest flows' shapes.
// Memory grows with the flows, up to MaxFlows, and never with the packets.
package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sametick/sametick/internal/traffic/packet"
	"github.com/sametick/sametick/internal/traffic/pcap"
)

const (
	// MaxFlows bounds the flows in a Report. Packets of later ones are only counted.
	MaxFlows = 100_000
	// MaxShapes is how many of the busiest flows get a Shape.
	MaxShapes = 256
)

// A tally is all that is kept for each flow while the capture is read.
type tally struct {
	key                    packet.Key
	packets, payload, size int64
	earliest, latest       int64
	previous               int64 // the time of the last packet in the file's order
	shortest, longest      int64 // gaps
}

type analysis struct {
	index   map[packet.Key]int
	tallies []tally
	spool   spool

	frames, counted, untracked, backwards, untimed, unread int64
	unreadLink                                             uint16
}

// Read describes a pcap or pcapng capture. If it is cut off or damaged after its
// header, the Report has the figures so far, and a warning.
func Read(in io.Reader) (*Report, error) {
	records, err := pcap.NewReader(in)
	if err != nil {
		return nil, err
	}
	a := analysis{index: map[packet.Key]int{}}
	defer a.spool.close()
	var decoder packet.Decoder
	for {
		record, err := records.Next()
		if err != nil {
			return a.report(err)
		}
		a.frames++
		if p, ok := decoder.Decode(record.Link, record.Data, record.Length); ok {
			if err := a.count(p, record); err != nil {
				return nil, err
			}
		} else if !packet.Knows(record.Link) {
			a.unread++
			a.unreadLink = record.Link
		}
	}
}

func (a *analysis) count(p packet.Packet, record pcap.Record) error {
	flow, known := a.index[p.Key]
	at := record.At
	if !known {
		if flow = len(a.tallies); flow == MaxFlows {
			a.untracked++
			return nil
		}
		a.index[p.Key] = flow
		a.tallies = append(a.tallies, tally{key: p.Key, earliest: at, latest: at, shortest: 1<<63 - 1})
	}
	t := &a.tallies[flow]
	step := at - t.previous
	if known {
		t.shortest, t.longest = min(t.shortest, max(step, 0)), max(t.longest, step)
	}
	if step < 0 {
		a.backwards++
	}
	if record.Untimed {
		a.untimed++
	}
	a.counted++
	t.packets++
	t.payload += int64(p.Payload)
	t.size += int64(p.Size)
	t.earliest, t.latest, t.previous = min(t.earliest, at), max(t.latest, at), at
	return a.spool.add(flow, step, p.Payload, p.Size)
}

// report sums up a capture whose reading ended with the given error.
func (a *analysis) report(end error) (*Report, error) {
	if a.frames > 0 && a.unread == a.frames {
		return nil, fmt.Errorf("link type %d cannot be read; capture on an Ethernet, loopback or raw IP interface, or on Linux's \"any\"", a.unreadLink)
	}
	r := &Report{Frames: a.frames, Packets: a.counted, Truncated: !errors.Is(end, io.EOF), Flows: []Flow{}, Warnings: a.warnings(end)}
	medians, err := a.medians()
	if err != nil {
		return nil, err
	}
	busiest := make([]int, len(a.tallies))
	first, last := int64(1<<63-1), int64(0)
	for i, t := range a.tallies {
		busiest[i], first, last = i, min(first, t.earliest), max(last, t.latest)
	}
	slices.SortStableFunc(busiest, func(i, j int) int { return cmp.Compare(a.tallies[j].packets, a.tallies[i].packets) })
	span := max(last-first, 0)
	r.Duration = seconds(span)
	shapes, err := a.shapes(busiest[:min(len(busiest), MaxShapes)], first, span)
	if err != nil {
		return nil, err
	}
	r.Flows = slices.Grow(r.Flows, len(busiest))
	for _, i := range busiest {
		t := &a.tallies[i]
		f := Flow{
			Protocol: "udp", Src: t.key.Src, Dst: t.key.Dst, Packets: t.packets, PayloadBytes: t.payload,
			Start: seconds(t.earliest - first), Duration: seconds(t.latest - t.earliest), MedianGap: medians[i] / 1e6, Shape: shapes[i],
		}
		if t.key.Protocol == packet.TCP {
			f.Protocol = "tcp"
		}
		if f.Duration > 0 {
			f.Bitrate = round(8*float64(t.size)/f.Duration, 1)
		}
		r.Flows = append(r.Flows, f)
	}
	r.Likeness = compare(r.Flows)
	return r, nil
}

func (a *analysis) warnings(end error) []string {
	warnings := []string{}
	warn := func(when bool, text string) {
		if when {
			warnings = append(warnings, text)
		}
	}
	warn(!errors.Is(end, io.EOF), fmt.Sprintf("%v; the figures are truncated after frame %d", end, a.frames))
	warn(a.unread > 0, fmt.Sprintf("left out frames of link types that cannot be read, such as %d: %d in all", a.unreadLink, a.unread))
	warn(a.untracked > 0, fmt.Sprintf("left out the packets of flows after the first %d: %d in all; filter the capture", MaxFlows, a.untracked))
	warn(a.backwards > 0, fmt.Sprintf("a packet older than the one before in its flow has a gap of 0: %d in all; reordercap sorts a capture", a.backwards))
	warn(a.untimed > 0, fmt.Sprintf("a packet with no timestamp takes that of the frame before: %d in all", a.untimed))
	return warnings
}
