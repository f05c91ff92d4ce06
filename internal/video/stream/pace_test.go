//go:build !js

package stream

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

// paced is a stream in virtual time from an encoder that meets its bitrate.
type paced struct {
	t        *testing.T
	pace     *Pace
	now      time.Duration
	up, down *netsim.Lane
	still    bool // the picture needs few bits
}

type outcome struct {
	mean, changes int
	delay         time.Duration // the 95th percentile
}

func (s *paced) over(link string, seed uint64) *paced {
	spec, err := netsim.Parse(link)
	if err != nil {
		s.t.Fatal(err)
	}
	s.up, s.down = netsim.NewRelay(spec, seed, 1<<24).Link(s.now, false)
	return s
}

func (s *paced) run(length time.Duration) (o outcome) {
	const frame, skew = 33 * time.Millisecond, -time.Hour // of the receiver's clock
	var (
		delays   []time.Duration
		feedback []byte
		packet   [1200]byte
		total    int
	)
	for end, last := s.now+length, s.pace.Bitrate(); s.now < end; s.now += time.Millisecond {
		if s.now%frame == 0 && s.pace.Ready(s.now) {
			size := s.pace.Bitrate() / 8 / 30
			if s.still {
				size = 50
			}
			for ; size > 0; size -= len(packet) {
				data := packet[:min(max(size, 10), len(packet))]
				binary.BigEndian.PutUint16(data, s.pace.Sent(s.now, len(data)+28))
				binary.BigEndian.PutUint64(data[2:], uint64(s.now))
				s.down.Send(s.now, data)
			}
		}
		s.down.Deliver(s.now, func(data []byte) {
			delays = append(delays, s.now-time.Duration(binary.BigEndian.Uint64(data[2:])))
			feedback = binary.BigEndian.AppendUint64(append(feedback, data[:2]...), uint64(s.now+skew))
		})
		if s.now%(100*time.Millisecond) == 0 && len(feedback) > 0 {
			s.up.Send(s.now, feedback)
			feedback = feedback[:0]
		}
		s.up.Deliver(s.now, func(data []byte) {
			expected := binary.BigEndian.Uint16(data)
			for entry := range slices.Chunk(data, 10) {
				for ; expected != binary.BigEndian.Uint16(entry); expected++ {
					s.pace.Lost(expected)
				}
				expected++
				s.pace.Arrived(s.now, binary.BigEndian.Uint16(entry), time.Duration(binary.BigEndian.Uint64(entry[2:])))
			}
		})
		if total += s.pace.Bitrate(); s.pace.Bitrate() != last {
			last = s.pace.Bitrate()
			o.changes++
		}
	}
	slices.Sort(delays)
	o.mean, o.delay = total/int(length.Milliseconds()), delays[len(delays)*95/100]
	return o
}

func TestBitrateFollowsTheLink(t *testing.T) {
	stages := []struct {
		link      string
		low, high int
		delay     time.Duration
	}{
		{"delay=20ms", 1_900_000, 2_000_000, 25 * time.Millisecond},
		{"delay=20ms,rate=500kbit,loss=2%", 330_000, 500_000, 200 * time.Millisecond},
		{"delay=20ms,rate=200kbit", 120_000, 200_000, 250 * time.Millisecond},
		{"delay=20ms,loss=2%", 1_500_000, 2_000_000, 25 * time.Millisecond},
		{"delay=20ms,rate=1mbit,queue=8", 650_000, 1_150_000, 150 * time.Millisecond},
		{"delay=20ms,rate=1mbit,queue=2", 400_000, 1_300_000, 60 * time.Millisecond}, // only loss shows that it is full
		{"delay=150ms", 1_500_000, 2_000_000, 155 * time.Millisecond},                // a longer route is no queue
	}
	for seed := range uint64(5) {
		s := &paced{t: t, pace: NewPace(2_000_000)}
		for _, stage := range stages {
			s.over(stage.link, seed).run(60 * time.Second)
			o := s.run(60 * time.Second)
			if o.mean < stage.low || o.mean > stage.high || o.delay > stage.delay || o.changes > 20 {
				t.Errorf("seed %d, %s: %+v", seed, stage.link, o)
			}
		}
	}
}

func TestBitrateFallsWithinSeconds(t *testing.T) {
	s := &paced{t: t, pace: NewPace(2_000_000)}
	s.over("delay=20ms", 1).run(20 * time.Second)
	s.over("delay=20ms,rate=500kbit", 1).run(4 * time.Second)
	if got := s.pace.Bitrate(); got > 500_000 {
		t.Errorf("the bitrate is still %d", got)
	}
}

func TestAStillPictureDoesNotRaiseTheBitrate(t *testing.T) {
	s := &paced{t: t, pace: NewPace(2_000_000), still: true}
	if o := s.over("rate=500kbit", 1).run(30 * time.Second); o.changes != 0 {
		t.Errorf("%+v", o)
	}
}

func TestFramesTrickleWhileNothingIsReported(t *testing.T) {
	p := NewPace(2_000_000)
	p.Arrived(20*time.Millisecond, p.Sent(0, 1000), 0)
	p.Arrived(20*time.Millisecond, 999, 0) // never sent
	frames := 0
	for now := time.Second; now < 11*time.Second; now += time.Second / 30 {
		if p.Ready(now) {
			p.Sent(now, 1000)
			frames++
		}
	}
	if frames < 20 || frames > 50 {
		t.Errorf("%d frames in 10 seconds", frames)
	}
}

func TestALongerRouteIsSoonToldFromAQueue(t *testing.T) {
	for _, route := range []string{"delay=100ms,loss=1%", "delay=100ms,jitter=10ms", "delay=250ms"} {
		for seed := range uint64(5) {
			s := &paced{t: t, pace: NewPace(2_000_000)}
			s.over("delay=1ms", seed).run(20 * time.Second)
			s.over(route, seed).run(5 * time.Second)
			if o := s.run(10 * time.Second); o.mean < 1_000_000 {
				t.Errorf("seed %d, %s: %+v", seed, route, o)
			}
		}
	}
}

func TestAStandingQueueIsNotTakenForALongerRoute(t *testing.T) {
	for _, link := range []string{"rate=200kbit", "rate=200kbit,queue=4", "rate=500kbit,loss=2%", "rate=500kbit,queue=8"} {
		for seed := range uint64(5) {
			s := &paced{t: t, pace: NewPace(2_000_000)}
			s.over("delay=1ms", seed).run(20 * time.Second)
			empty := min(s.pace.delay[0], s.pace.delay[1])
			s.over(link, seed).run(9 * time.Second) // within an era
			if got := min(s.pace.delay[0], s.pace.delay[1]); got > empty {
				t.Errorf("seed %d, %s: %v of queue is taken for the route", seed, link, got-empty)
			}
		}
	}
}
