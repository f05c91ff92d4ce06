package labrun

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

// Sizes are in bytes. The link adds IP's and UDP's headers.
const (
	udpHeaders   = 28
	inputHeaders = 65 // DTLS and SCTP
	rtcpHeaders  = 40 // with SRTCP's
	// inputSize is that of the page's report in the first minutes, while one key is held and the pointer moves.
	inputSize = len(`{"number":1000,"first":100,"events":[],"held":["KeyW"],"x":0.1234,"y":0.1234,"seen":[]}`)
)

const (
	reportPause  = 50 * time.Millisecond
	keyframeWait = 500 * time.Millisecond
	maxPictures  = 512 // in flight
	maxNotes     = 256 // of each kind, in one report
	keptReports  = 1024
)

// These lead the datagrams that go up.
const (
	kindInput = iota
	kindReport
)

// Wire is both ends of one player's stream. Datagrams of the full size cross the link, but hold
// only numbers: what those stand for is kept here, and an end reads it once they arrive.
// T is what a picture shows.
type Wire[T any] struct {
	// Show hears of each picture that can be decoded, in order, and Drop of each that never will be.
	Show func(content T, at time.Duration)
	Drop func(content T)
	// Trip hears of each round trip that a report measures.
	Trip func(time.Duration)
	// Bill is what has been sent.
	Bill Bill

	server, browser *netsim.Socket
	pace            Pace
	terms           Terms
	datagram        []byte

	// These are the pictures that are neither shown nor dropped, and their packets, from number base on.
	pictures []picture[T]
	packets  []packet
	base     uint64

	// The server's.
	wantsKey bool
	input    uint64
	heard    time.Duration

	// The browser's.
	reached                      uint64 // the packet after the highest that came
	expected                     uint16 // the number that Pace gave the next to come
	broken                       bool   // only a keyframe can be decoded
	shownAt, askedAt, reportedAt time.Duration
	trip                         time.Duration
	arrivals                     []arrival
	reports                      [keptReports]report
	reported                     uint64
}

// Bill counts bytes by what they are for.
type Bill struct{ Pictures, Resent, HeadersDown, Inputs, Reports, HeadersUp int64 }

type picture[T any] struct {
	content          T
	packets, missing int
	end              uint64 // the packet after its last
	key              bool
}

type packet struct {
	size, resends     int
	got               bool
	askedAt, resentAt time.Duration
}

// NewWire starts a stream between two linked sockets.
func NewWire[T any](now time.Duration, server, browser *netsim.Socket, pace Pace, terms Terms) *Wire[T] {
	datagram := make([]byte, max(terms.Overhead+terms.MaxPayload, rtcpHeaders+4*maxNotes))
	return &Wire[T]{server: server, browser: browser, pace: pace, terms: terms, datagram: datagram, heard: now, shownAt: now, broken: true}
}

// WantsKey reports that the browser has asked for a keyframe since the last was sent.
func (w *Wire[T]) WantsKey() bool { return w.wantsKey }

// Send cuts a picture into packets.
func (w *Wire[T]) Send(now time.Duration, content T, bytes int, key bool) {
	if len(w.pictures) == maxPictures {
		w.Drop(w.pop())
		w.broken = true
	}
	most := w.terms.MaxPayload
	count := (bytes + most - 1) / most
	for left := bytes; left > 0; left -= most {
		w.packets = append(w.packets, packet{size: min(left, most)})
		w.write(now, w.base+uint64(len(w.packets)-1), min(left, most))
	}
	w.pictures = append(w.pictures, picture[T]{content: content, packets: count, missing: count, end: w.base + uint64(len(w.packets)), key: key})
	w.Bill.Pictures += int64(bytes)
	w.wantsKey = w.wantsKey && !key
	w.server.Flush(now)
}

func (w *Wire[T]) write(now time.Duration, sequence uint64, size int) {
	binary.BigEndian.PutUint64(w.datagram, sequence)
	binary.BigEndian.PutUint64(w.datagram[8:], uint64(now))
	binary.BigEndian.PutUint16(w.datagram[16:], w.pace.Sent(now, w.terms.Overhead+size))
	w.server.Write(w.browser.Addr(), w.datagram[:w.terms.Overhead-udpHeaders+size])
	w.Bill.HeadersDown += int64(w.terms.Overhead)
}

// Listen is the server's turn. It returns the number of the newest input that has come, and when anything last did.
func (w *Wire[T]) Listen(now time.Duration) (input uint64, heard time.Duration) {
	for batch := w.server.Read(now); len(batch) > 0; batch = w.server.Read(now) {
		for _, d := range batch {
			number := binary.BigEndian.Uint64(d.Data[1:])
			if w.heard = d.At; d.Data[0] == kindInput {
				w.input = max(w.input, number)
			} else if r := &w.reports[number%keptReports]; r.number == number {
				w.obey(now, d.At, r)
			}
		}
	}
	w.server.Flush(now)
	return w.input, w.heard
}

func (w *Wire[T]) obey(now, came time.Duration, r *report) {
	for _, a := range r.arrivals {
		for n := a.number - a.skipped; n != a.number; n++ {
			w.pace.Lost(n)
		}
		w.pace.Arrived(came, a.number, a.at)
	}
	if n := len(r.arrivals); n > 0 {
		last := r.arrivals[n-1]
		w.trip = came - last.sentAt - (r.sentAt - last.at)
		w.Trip(w.trip)
	}
	w.wantsKey = w.wantsKey || r.wantsKey
	for _, lost := range r.lost {
		kept := &packet{} // one that has come since is sent again all the same
		if p := w.packet(lost.sequence); p != nil {
			kept = p
		}
		if kept.resends < w.terms.MaxResends && now-kept.resentAt >= w.terms.ResendPause {
			kept.resends, kept.resentAt = kept.resends+1, now
			w.write(now, lost.sequence, lost.size)
			w.Bill.Resent += int64(lost.size)
		}
	}
}

// packet returns nil for one whose picture is done with.
func (w *Wire[T]) packet(sequence uint64) *packet {
	if sequence < w.base {
		return nil
	}
	return &w.packets[sequence-w.base]
}

func (w *Wire[T]) pop() T {
	first := w.pictures[0]
	w.pictures, w.packets, w.base = slices.Delete(w.pictures, 0, 1), slices.Delete(w.packets, 0, first.packets), first.end
	return first.content
}
