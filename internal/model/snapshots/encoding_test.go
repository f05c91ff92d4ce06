package snapshots

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

func TestSmoothRowsGoAsLinesAndAbruptOnesAreHeld(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		for _, m := range s.Shells.Simulated() {
			if m.Fate == 0 {
				m.X += 3 * stride
			} else if m.Taps++; t.Number()%20 == m.Fate {
				m.X = fixed.Int(random.IntN(1000))
			}
		}
	}), 1)
	r.state.Shells.Spawn(0, mover{})
	r.state.Shells.Spawn(0, mover{Fate: 1})
	s := r.join("delay=30ms")
	table := &r.host.player(s.Player()).tables[1]
	var held [2]int
	r.onTick = func() {
		for i := range held {
			if !table.draft.lines.has(i) {
				held[i]++
			}
		}
	}
	// A line overshoots for as long as a jump lies between its two baselines.
	if r.run(10 * time.Second); held[0] > 0 || held[1] < 30 {
		t.Errorf("in 600 ticks the smooth row was held %d times, and the one that jumped 30 times %d", held[0], held[1])
	}
}

func TestOneCellOfALargeArrayCostsBytes(t *testing.T) {
	type chunk struct{ Cells [512][512]uint8 }
	type terrain struct {
		Cells  [512][512]uint8
		Chunks sametick.Table[chunk]
	}
	g := &sametick.Game[terrain, pad]{Name: "terrain", TickRate: 10, Step: func(*terrain, *sametick.Tick[pad]) {}}
	r, host := newRigOf(t, g, 1)
	row := host.Chunks.Spawn(0, chunk{})
	for i := range 512 {
		copy(host.Cells[i][:], noise(512 + i)[i:])
		host.Chunks.Get(row).Cells[511-i] = host.Cells[i]
	}
	s := r.join("delay=20ms,loss=10%")
	view := viewOf[terrain](s)
	cost := func(change func()) int64 {
		before := r.host.Counts.SnapshotBytes
		change()
		r.run(3 * time.Second) // which is longer than the ledger remembers
		return r.host.Counts.SnapshotBytes - before
	}
	idle := cost(func() {})
	global, inRow := cost(func() { host.Cells[300][7]++ })-idle, cost(func() { host.Chunks.Get(row).Cells[7][300]++ })-idle
	if max(global, inRow) > 100 || view.Cells != host.Cells || *view.Chunks.Get(row) != *host.Chunks.Get(row) {
		t.Errorf("a cell took %d bytes in a global field and %d in a row, or did not arrive", global, inRow)
	}
}

func TestAFastLinkTakesSeveralPacketsOfRowsInATick(t *testing.T) {
	for _, c := range []struct {
		link   string
		oldest uint64 // in ticks
		least  int64  // bytes a second
	}{{"delay=10ms,rate=50Mbit", 0, 200_000}, {"delay=10ms,rate=1Mbit", 15, 70_000}} {
		random := rand.New(rand.NewPCG(1, 0))
		r := newRig(t, walkAnd(func(s *board, _ *tick) {
			for _, m := range s.Shells.Simulated() {
				m.Taps = random.Uint32()
			}
		}), 1)
		r.scatter(0, make([]int, 900)...)
		s := r.dial(c.link, session.ClientConfig{Thrift: model.Thrift{ViewGap: time.Second}})
		r.run(6 * time.Second)
		before, oldest := s.Stats().BytesReceived, uint64(0)
		s.onFrame = func() {
			for _, track := range s.replica.tables[1].tracks {
				oldest = max(oldest, s.replica.newest-track.newest().tick)
			}
		}
		r.run(2 * time.Second)
		if rate := (s.Stats().BytesReceived - before) / 2; rate < c.least || oldest > c.oldest || len(s.replica.tables[1].tracks) != 900 {
			t.Errorf("%s: %d bytes a second left a row %d ticks old (%v)", c.link, rate, oldest, s.err)
		}
	}
}

// zooStream is the first snapshots that a player of a zoo is sent.
func zooStream(t testing.TB) (r *rig, snapshots [][]byte) {
	w := &warden{random: rand.New(rand.NewPCG(1, 1)), judges: true, rows: 2, calm: 5, players: 1}
	r, _ = newRigOf(t, w.game(), 1, withHooks(sametick.Hooks[zoo]{AfterTick: w.stir}))
	r.overhear(r.dial("delay=10ms", session.ClientConfig{}), wiretap{snapshot: func(data []byte) { snapshots = append(snapshots, bytes.Clone(data)) }})
	r.until("16 snapshots", time.Second, func() bool { return len(snapshots) >= 16 })
	return r, snapshots
}

// withstand plays a stream to a new client with one snapshot forged, until it is refused.
func withstand(t *testing.T, r *rig, snapshots [][]byte, at int, forged []byte) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c := r.bareClient(t, r.seats[0].Terms)
	input := c.Config.Rules.NewInput()
	for i, data := range snapshots {
		if i == at {
			data = forged
		}
		now := time.Duration(i) * r.host.TickLength()
		c.Now = now
		if c.Fail(c.Arrived(data, now)); c.Err == nil {
			c.View().EndTick()
			c.Play([]state.Ref{input}, r.host.TickLength())
		}
		if c.Err != nil {
			if i < at {
				t.Fatalf("snapshot %d was refused, and is sound: %v", i, c.Err)
			}
			break
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 64<<20 {
		t.Errorf("%x as snapshot %d took %d bytes", forged, at, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestADamagedSnapshotNeverPanicsAClient(t *testing.T) {
	r, snapshots := zooStream(t)
	for seed := range 50 * seeds(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		at := random.IntN(len(snapshots))
		t.Run("seed "+strconv.FormatUint(seed, 10), func(t *testing.T) { withstand(t, r, snapshots, at, mangle(random, snapshots[at])) })
	}
}

func FuzzSnapshot(f *testing.F) {
	r, snapshots := zooStream(f)
	for at, data := range snapshots {
		f.Add(uint8(at), data)
	}
	f.Add(uint8(5), make([]byte, 1000))
	f.Add(uint8(5), bytes.Repeat([]byte{0xff}, 1000))
	f.Fuzz(func(t *testing.T, at uint8, data []byte) { withstand(t, r, snapshots, int(at)%len(snapshots), data) })
}
