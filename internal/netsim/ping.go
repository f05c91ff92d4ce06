package netsim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/netsim/pinglog"
)

const maxPingBytes = 32 << 20

// Recording is a saved run of ping, which a link replays in a loop from time 0.
// Parse loads it. It never changes, so links may share one.
type Recording struct {
	path     string
	notes    []string
	interval time.Duration
	mean     time.Duration // of the trips
	up, down []window      // one for each ping, in order of start
	stray    fixed.Num     // chance of losing a packet that does not stand for a ping
}

// window is the part of the loop in which one ping sets a direction's fate. It
// lasts until the next one starts.
type window struct {
	start, delay time.Duration
	outage       bool // loses every packet
	lost, twice  bool // the fate of its first packet
}

// Len is the number of pings, lost ones included.
func (r *Recording) Len() int { return len(r.up) }

// Interval is the time between two pings.
func (r *Recording) Interval() time.Duration { return r.interval }

// Notes say where the spec's ping files were ambiguous, and how they were read.
func (s Spec) Notes() []string {
	var notes []string
	for _, r := range [...]*Recording{s.Ping, s.way(true).Ping} {
		if r != nil && !slices.Equal(notes, r.notes) {
			notes = append(notes, r.notes...)
		}
	}
	return notes
}

func (r *Recording) period() time.Duration { return time.Duration(r.Len()) * r.interval }

func loadRecording(path string) (*Recording, error) {
	data, err := readStart(path, maxPingBytes+1)
	if err != nil {
		return nil, fmt.Errorf("%w; give the path of a file that holds the output of ping", err)
	}
	if len(data) > maxPingBytes {
		return nil, fmt.Errorf("%s: the file is over %d MiB; keep only its start, since it loops", path, maxPingBytes>>20)
	}
	log, err := pinglog.Parse(path, decodeText(data))
	if err != nil {
		return nil, err
	}
	if n := time.Duration(len(log.Samples)); n == 0 || log.Interval <= 0 || log.Interval > Never/4/n {
		return nil, fmt.Errorf("%s: %d pings that are %v apart cannot be replayed; check the file's timestamps", path, len(log.Samples), log.Interval)
	}
	return newRecording(path, log), nil
}

// newRecording starts each window of the way down when its ping reaches the host,
// so that a reply meets the sample of its request however long that took.
func newRecording(path string, log *pinglog.Log) *Recording {
	n := len(log.Samples)
	r := &Recording{path: path, notes: log.Notes, interval: log.Interval, up: make([]window, n), down: make([]window, n)}
	var trip time.Duration // a lost ping has that of the last reply, round the loop
	for _, s := range log.Samples {
		if !s.Lost {
			trip = s.Trip
		}
	}
	taken := make(map[time.Duration]bool, n)
	outages, strays := 0, 0
	for i, s := range log.Samples {
		if !s.Lost {
			trip = s.Trip
		}
		// The last ping and the first were no neighbours, unless all were lost.
		outage := s.Lost && (i+1 < n && log.Samples[i+1].Lost || outages == n-1)
		if outage {
			outages++
		} else if s.Lost {
			strays++
		}
		r.mean += trip / time.Duration(n)
		sent, half := time.Duration(i)*r.interval, trip/2
		for half < trip && taken[(sent+half)%r.period()] { // two replies at one instant could not be told apart
			half++
		}
		turn := (sent + half) % r.period()
		taken[turn] = true
		r.up[i] = window{start: sent, delay: half, outage: outage, lost: s.Lost}
		r.down[i] = window{start: turn, delay: trip - half, outage: outage, twice: s.Doubled}
	}
	slices.SortStableFunc(r.down, func(a, b window) int { return cmp.Compare(a.start, b.start) })
	if strays > 0 {
		r.stray = fixed.Float(1 - math.Sqrt(1-float64(strays)/float64(n-outages)))
	}
	return r
}

// playback plays one direction of a Recording. The first packet in a window stands
// for the ping, and the others share its delay.
type playback struct {
	random    stream
	recording *Recording
	windows   []window

	ends     time.Duration // of the last packet's window
	wasFirst bool          // that packet was the first in it
}

func (r *playback) set(recording *Recording, down bool) {
	if recording == r.recording {
		return
	}
	*r = playback{random: r.random, recording: recording}
	if recording != nil {
		if r.windows = recording.up; down {
			r.windows = recording.down
		}
	}
}

func (r *playback) meet(now time.Duration, f *fate) {
	n, period := len(r.windows), r.recording.period()
	phase := now % period
	next := sort.Search(n, func(i int) bool { return r.windows[i].start > phase })
	w, first := r.windows[(next+n-1)%n], now >= r.ends
	r.ends = now - phase + time.Duration(next/n)*period + r.windows[next%n].start

	stray := r.random.happens(r.recording.stray)
	f.lost = f.lost || w.outage || first && w.lost || !first && stray
	f.delay += w.delay
	f.twice = first && w.twice
	// Pings keep their trips at any cost. A denser flow stays in order, as behind a queue.
	f.overtakes = f.overtakes || first && r.wasFirst
	r.wasFirst = first
}
