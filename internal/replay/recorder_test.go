package replay

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// disk takes so many writes, and then fails, or hangs until it is freed.
type disk struct {
	bytes.Buffer
	writes int
	freed  chan struct{}
}

var errFull = errors.New("no space left")

func (d *disk) Write(b []byte) (int, error) {
	if d.writes--; d.writes < 0 && d.freed == nil {
		_, _ = d.Buffer.Write(b[:len(b)/2])
		return len(b) / 2, errFull
	} else if d.writes < 0 {
		<-d.freed
	}
	return d.Buffer.Write(b)
}

// spool starts to record off the tick, and counts the failures that it hears of.
func spool[S any](t *testing.T, game *sametick.Game[S, stroll], out io.Writer) (*host[S], *int) {
	h, failures := newHost(t, game, nil), new(int)
	h.recorder = NewRecorder(h.recorder.rules, out)
	h.recorder.Failed = func(error) { *failures++ }
	h.start("lockstep")
	return h, failures
}

func TestFileIsNeverASecondBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &disk{writes: 99}
		h, _ := spool(t, herdGame(3), d)
		for range 200 {
			h.tick(nil, nil)
			synctest.Wait()
			if f := open(t, d.Bytes()); h.Tick-f.Ticks >= 30 || !f.Truncated {
				t.Fatalf("on tick %d the file has %d", h.Tick, f.Ticks)
			}
		}
		if must(t, h.close()); open(t, d.Bytes()).Truncated {
			t.Error("it is cut off after Close")
		}
	})
}

func TestFullDiskEndsOnlyTheRecording(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &disk{writes: 4}
		h, failures := spool(t, herdGame(3), d)
		for range 300 {
			h.tick(nil, nil)
			synctest.Wait()
		}
		if *failures != 1 {
			t.Errorf("the host heard of %d failures during the match", *failures)
		}
		wantError(t, h.close(), errFull, "the recording stopped")
		if f := open(t, d.Bytes()); f.Ticks != 60 || !f.Truncated || f.Verify(h.recorder.rules) != nil {
			t.Errorf("the file has %d ticks", f.Ticks)
		}
	})
}

type static struct{ Noise [1 << 17]uint64 }

func TestSlowDiskCostsBoundedMemoryAndNoTime(t *testing.T) {
	game := &sametick.Game[static, stroll]{Name: "static", Step: func(s *static, t *sametick.Tick[stroll]) {
		for i, random := 0, t.Rand(0); i < len(s.Noise); i++ {
			s.Noise[i] = random.Uint64()
		}
	}}
	synctest.Test(t, func(t *testing.T) {
		d := &disk{writes: 2, freed: make(chan struct{})}
		h, failures := spool(t, game, d)
		start := time.Now()
		for *failures == 0 && h.Tick < maxBacklog>>20 {
			h.tick(nil, nil)
		}
		if h.tick(nil, nil); *failures != 1 || time.Since(start) != 0 {
			t.Errorf("%d failures after %d ticks of over 1 MiB, and a wait of %v", *failures, h.Tick, time.Since(start))
		}
		wantError(t, h.close(), nil, "the disk is too slow")
		if waited := time.Since(start); waited > 2*closeTimeout {
			t.Errorf("Close waited %v for a disk that has hung", waited)
		}
		close(d.freed)
	})
}

func TestLastHooksWritesMakeOneMoreTick(t *testing.T) {
	h := newHost(t, herdGame(2), nil)
	h.recorder.LastStep = 1
	h.start("snapshots")
	h.tick(nil, nil)
	h.Step = func() {}
	h.tick(nil, nil)
	h.state.Cows.Spawn(1, cow{Name: "Late"})
	h.Settle()
	must(t, h.close())
	f, s, err := summarise(h.file.Bytes())
	if err != nil || f.Ticks != 3 || s.FinalHash != h.Hash() {
		t.Fatalf("%v, %+v", err, s)
	}
	must(t, f.Verify(h.recorder.rules))
}

func TestFailedMatchKeepsItsWholeTicks(t *testing.T) {
	h := newHost(t, herdGame(2), nil)
	h.start("snapshots")
	h.tick(nil, nil)
	h.Tick++
	h.recorder.BeforeStep(h.World.World) // and Step panics
	must(t, h.close())
	if f := open(t, h.file.Bytes()); f.Ticks != 1 || !f.Truncated {
		t.Errorf("%d ticks, truncated %t", f.Ticks, f.Truncated)
	}
}

func TestStatePastTheLimitIsRefused(t *testing.T) {
	type vast struct{ A, B, C [12 << 20]byte }
	h := newHost(t, idle[vast]("vast"), nil)
	h.recorder.Start(h.World.World, sametick.Lockstep)
	wantError(t, h.close(), nil, "past the limit of 32 MiB")
}

func TestRecordingAllocatesNothingPerTick(t *testing.T) {
	h := newHost(t, herdGame(50), nil)
	h.recorder = NewWaitingRecorder(h.recorder.rules, io.Discard)
	h.start("snapshots")
	h.tick(func() { h.Enter(state.Seat{Player: 1, Input: state.RefTo(new(stroll))}) }, nil)
	seconds := func() {
		for range 600 {
			h.tick(nil, nil)
		}
	}
	seconds()
	if allocations := testing.AllocsPerRun(4, seconds); allocations > 0 {
		t.Errorf("%v allocations in ten seconds", allocations)
	}
}

// discard is a sink that costs the tick as little as a spooler does.
type discard struct{}

func (discard) put(b block) ([]byte, error) { return b.body[:0], nil }
func (discard) close() error                { return nil }

// BenchmarkTick gives what recording adds to a tick in which every row moves, as a ratio to hashing the State once.
func BenchmarkTick(b *testing.B) {
	for _, cows := range []int{100, 10_000} {
		b.Run(strconv.Itoa(cows), func(b *testing.B) {
			h := newHost(b, herdGame(cows), nil)
			h.recorder.out = discard{}
			h.start("snapshots")
			var recording, hashing time.Duration
			for b.Loop() {
				start := time.Now()
				h.Step()
				stepped := time.Now()
				h.Hash()
				hashed := time.Now()
				h.tick(nil, nil)
				recording, hashing = recording+time.Since(hashed)-stepped.Sub(start), hashing+hashed.Sub(stepped)
			}
			b.ReportMetric(float64(recording)/float64(b.N*cows), "ns/row")
			b.ReportMetric(float64(recording)/float64(hashing), "x-hash")
		})
	}
}
