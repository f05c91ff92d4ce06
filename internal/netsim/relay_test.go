package netsim

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestSleepingToEachDeadlineDeliversAsPollingDoes(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace")
	if err := os.WriteFile(trace, []byte("3\n7\n20\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const step = 100 * time.Microsecond
	type arrival struct {
		number byte
		step   time.Duration
	}
	for _, text := range []string{"perfect", "bungie", "delay=5ms,reorder=60%,dup=10%", "rate=2Mbit,delay=1ms,up=" + trace} {
		spec, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		run := func(sleep bool) (got []arrival) {
			lane, _ := NewRelay(spec, 7, 1<<20).Link(0, false)
			for i := range 50 {
				lane.Send(0, append(make([]byte, 900), byte(i)))
			}
			for now := time.Duration(0); now != Never; {
				next := lane.Deliver(now, func(data []byte) { got = append(got, arrival{data[900], (now + step - 1) / step}) })
				if next <= now {
					t.Fatalf("%s: at %v the deadline is %v", text, now, next)
				}
				if now += step; sleep || next == Never {
					now = next
				}
			}
			return got
		}
		if slept, polled := run(true), run(false); len(slept) < 40 || !slices.Equal(slept, polled) {
			t.Errorf("%s: sleeping gave %v, and polling %v", text, slept, polled)
		}
	}
}

func TestARelayLosesWhatItsMemoryCannotHold(t *testing.T) {
	up, down := NewRelay(Spec{Delay: time.Second}, 1, 100_000).Link(0, true)
	for round := range time.Duration(3) {
		now, delivered := round*time.Second, 0
		for range 5 {
			if size := up.Send(now, make([]byte, 60_000)); size != 60_048 {
				t.Fatalf("a datagram counts as %d bytes", size)
			}
			down.Send(now, make([]byte, 60_000))
		}
		up.Deliver(now+time.Second, func([]byte) { delivered++ })
		down.Deliver(now+time.Second, func([]byte) { delivered++ })
		if delivered != 2 {
			t.Errorf("round %d delivered %d datagrams, not 2", round, delivered)
		}
	}
}
