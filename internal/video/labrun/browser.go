package labrun

import (
	"encoding/binary"
	"slices"
	"time"
)

// report is the browser's RTCP: what came, what did not, and whether it needs a keyframe.
type report struct {
	number   uint64
	sentAt   time.Duration
	arrivals []arrival
	lost     []loss
	wantsKey bool
}

type arrival struct {
	number, skipped uint16 // the second counts those just before it that are missing
	sentAt, at      time.Duration
}

type loss struct {
	sequence uint64
	size     int
}

// Receive is the browser's turn: it shows what it can, and reports.
func (w *Wire[T]) Receive(now time.Duration) {
	for batch := w.browser.Read(now); len(batch) > 0; batch = w.browser.Read(now) {
		for _, d := range batch {
			a := arrival{number: binary.BigEndian.Uint16(d.Data[16:]), sentAt: time.Duration(binary.BigEndian.Uint64(d.Data[8:])), at: d.At}
			if ahead := a.number - w.expected; int16(ahead) >= 0 {
				a.skipped, w.expected = ahead, a.number+1
			}
			w.arrivals = append(w.arrivals, a)
			w.take(binary.BigEndian.Uint64(d.Data), d.At)
		}
	}
	w.report(now)
}

func (w *Wire[T]) take(sequence uint64, at time.Duration) {
	p := w.packet(sequence)
	if p == nil || p.got {
		return
	}
	p.got, w.reached = true, max(w.reached, sequence+1)
	i := slices.IndexFunc(w.pictures, func(p picture[T]) bool { return sequence < p.end })
	if w.pictures[i].missing--; w.pictures[i].missing == 0 && w.pictures[i].key {
		for range i {
			w.Drop(w.pop())
		}
		w.broken = false
	}
	for !w.broken && len(w.pictures) > 0 && w.pictures[0].missing == 0 {
		w.shownAt = at
		w.Show(w.pop(), at)
	}
}

func (w *Wire[T]) report(now time.Duration) {
	r := &w.reports[(w.reported+1)%keptReports]
	*r = report{number: w.reported + 1, sentAt: now, arrivals: r.arrivals[:0], lost: r.lost[:0]}
	for sequence := w.base; sequence < w.reached && len(r.lost) < maxNotes; sequence++ {
		if p := w.packet(sequence); !p.got && (p.askedAt == 0 || now-p.askedAt >= w.trip+2*w.terms.ResendPause) {
			p.askedAt, r.lost = now, append(r.lost, loss{sequence, p.size})
		}
	}
	if r.wantsKey = w.reached > w.base && now-max(w.shownAt, w.askedAt) >= keyframeWait+w.trip; r.wantsKey {
		w.askedAt = now
	}
	if len(r.lost) == 0 && !r.wantsKey && (len(w.arrivals) == 0 || now-w.reportedAt < reportPause) {
		return
	}
	n := min(len(w.arrivals), maxNotes)
	r.arrivals, w.arrivals = append(r.arrivals, w.arrivals[:n]...), slices.Delete(w.arrivals, 0, n)
	w.reported, w.reportedAt = r.number, now
	size := 2*n + 2*len(r.lost)
	w.Bill.Reports += int64(size)
	w.sendUp(now, kindReport, r.number, rtcpHeaders, size)
}

// SendInput sends the browser's input of this number, counting from 1.
func (w *Wire[T]) SendInput(now time.Duration, number uint64) {
	w.Bill.Inputs += int64(inputSize)
	w.sendUp(now, kindInput, number, inputHeaders, inputSize)
}

func (w *Wire[T]) sendUp(now time.Duration, kind byte, number uint64, headers, size int) {
	w.datagram[0] = kind
	binary.BigEndian.PutUint64(w.datagram[1:], number)
	w.Bill.HeadersUp += int64(udpHeaders + headers)
	w.browser.Write(w.server.Addr(), w.datagram[:headers+size])
	w.browser.Flush(now)
}
