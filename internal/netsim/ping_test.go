package netsim

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/internal/netsim/pinglog"
)

func replaying(samples ...pinglog.Sample) Spec {
	return Spec{Ping: newRecording("saved", &pinglog.Log{Interval: time.Second, Samples: samples})}
}

// echo sends count packets, gap apart, has the host return each at once, and gives
// the round trips of each one's replies.
func (p *pair) echo(count int, gap time.Duration) [][]time.Duration {
	for _, a := range p.stream(count, gap, 100) {
		p.host.Write(p.client.Addr(), numbered(a.number, 100-headersIPv4))
		p.host.Flush(a.at)
	}
	trips := make([][]time.Duration, count)
	for _, a := range readAll(p.client, later) {
		trips[a.number] = append(trips[a.number], a.at-time.Duration(a.number)*gap)
	}
	return trips
}

func TestPingsGetTheRecordingsOwnTripsAndLosses(t *testing.T) {
	sample := rapid.Custom(func(t *rapid.T) pinglog.Sample {
		return pinglog.Sample{
			Trip: rapid.SampledFrom([]time.Duration{ms / 2, 30 * ms, 31*ms + 1, 999 * ms, 2030 * ms, 4030 * ms, 9 * time.Second}).Draw(t, "trip"),
			Lost: rapid.Bool().Draw(t, "lost"), Doubled: rapid.Bool().Draw(t, "doubled"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		samples := rapid.SliceOfN(sample, 1, 30).Draw(t, "samples")
		for i, got := range newPair(replaying(samples...), seed).echo(3*len(samples), time.Second) {
			var want []time.Duration
			if s := samples[i%len(samples)]; !s.Lost {
				if want = append(want, s.Trip); s.Doubled {
					want = append(want, s.Trip)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("ping %d came back after %v, want %v", i, got, want)
			}
		}
	})
}

func TestGameTrafficSeesAnOutageOnlyBetweenLostPings(t *testing.T) {
	for _, c := range []struct {
		lost        []int
		least, most int // the longest run of losses
	}{{[]int{3, 12}, 1, 7}, {[]int{3, 4, 5, 12}, 120, 127}} {
		samples := slices.Repeat([]pinglog.Sample{{Trip: 40 * ms}}, 20)
		for _, i := range c.lost {
			samples[i].Lost = true
		}
		const count = 60 * 20 * 20
		lost, run, longest := 0, 0, 0
		for _, trips := range newPair(replaying(samples...), seed).echo(count, frame) {
			if run++; len(trips) > 0 {
				run = 0
			}
			lost, longest = lost+min(run, 1), max(longest, run)
		}
		checkNear(t, "round-trip loss", float64(lost)/count, float64(len(c.lost))/20, 0.01)
		if longest < c.least || longest > c.most {
			t.Errorf("losing pings %v loses up to %d packets in a row, want %d to %d", c.lost, longest, c.least, c.most)
		}
	}
}

func TestGameTrafficStaysInOrderWhenTripsShorten(t *testing.T) {
	got := newPair(replaying(pinglog.Sample{Trip: 900 * ms}, pinglog.Sample{Trip: 20 * ms}), seed).stream(600, frame, 100)
	if len(got) != 600 || !slices.IsSortedFunc(got, func(a, b arrival) int { return a.number - b.number }) {
		t.Errorf("got %v", got)
	}
}

func TestPingFileIsReplayedOnTopOfOtherSettings(t *testing.T) {
	path := writeFile(t, "64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=20.0 ms\r\n64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=50.0 ms\r\n")
	spec := mustParse(t, "delay=5ms,ping="+path)
	if got := slices.Concat(newPair(spec, seed).echo(spec.Ping.Len(), spec.Ping.Interval())...); !slices.Equal(got, []time.Duration{30 * ms, 60 * ms}) {
		t.Errorf("the trips are %v", got)
	}
	if got, want := spec.String(), "delay=5ms,ping="+path; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
