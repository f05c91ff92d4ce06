package snapshots

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// fact is a copy of a row as the host had it.
type fact struct {
	state.Meta
	habit
	row state.Ref
}

func factsOf[T any](w *warden, table *sametick.Table[T], store *state.Store) []fact {
	rows, facts := make([]T, 0, table.Len()), make([]fact, 0, table.Len())
	for id, row := range table.All() {
		rows = append(rows, *row)
		facts = append(facts, fact{store.Meta()[len(facts)], *w.habits[id], state.RefTo(&rows[len(facts)])})
	}
	return facts
}

// audit holds what the clients of a zoo decode against what its host had.
type audit struct {
	*rig
	*warden
	seed    uint64
	facts   map[uint64][][]fact // by tick, then by table, with the global fields last
	scratch []state.Record      // by table
}

func newAudit(t *testing.T, seed uint64, w *warden) *audit {
	w.random = rand.New(rand.NewPCG(seed, 1))
	r, s := newRigOf(t, w.game(), seed, withHooks(sametick.Hooks[zoo]{AfterTick: w.stir}), func(cfg *session.HostConfig) {
		cfg.MaxPlayers, cfg.ResumeWindow = w.players, time.Minute
	})
	a, stores := &audit{rig: r, warden: w, seed: seed, facts: map[uint64][][]fact{}}, r.host.World().Tables
	for _, shape := range r.host.format.shapes {
		a.scratch = append(a.scratch, shape.Layout.NewRecord())
	}
	r.onTick = func() {
		a.facts[r.host.World().Tick] = [][]fact{
			factsOf(w, &s.Keepers, stores[0]), factsOf(w, &s.Ants, stores[1]), factsOf(w, &s.Deer, stores[2]),
			factsOf(w, &s.Sloths, stores[3]), factsOf(w, &s.Pets, stores[4]), factsOf(w, &s.Birds, stores[5]),
			factsOf(w, &s.Geese, stores[6]), factsOf(w, &s.Centipedes, stores[7]), factsOf(w, &s.Parrots, stores[8]),
			{{row: state.RefTo(&zoo{Clock: s.Clock, Sign: s.Sign})}},
		}
	}
	return a
}

func (a *audit) seat(link string) {
	s := a.dial(link, session.ClientConfig{Thrift: model.Thrift{ViewGap: 200 * time.Millisecond}})
	a.overhear(s, wiretap{snapshot: func([]byte) { a.check(s, false) }})
}

func (a *audit) find(tick uint64, table int, id state.ID) *fact {
	if tables := a.facts[tick]; tables != nil {
		if i, ok := slices.BinarySearchFunc(tables[table], id, func(f fact, id state.ID) int { return cmp.Compare(f.ID, id) }); ok {
			return &tables[table][i]
		}
	}
	return nil
}

// entitled says whether a player has to be sent a row, whether they may be, and in what form.
func (a *audit) entitled(p state.Player, tick uint64, table int, f *fact) (must, may bool, form state.Form) {
	stores, owns := a.host.World().Tables, f.Owner == p
	if table == len(stores) {
		return true, true, state.Exact
	}
	if owns {
		form = state.Owned
	}
	if f.predict == sametick.PredictAlways || f.predict == sametick.PredictOwned && owns {
		form |= state.Exact
	}
	store := stores[table]
	if f.hides(p) || store.To == state.ToOwner && !owns {
		return false, false, form
	}
	if owns || store.Policy.Radius == 0 {
		return true, true, form
	}
	distance := math.Inf(1)
	for _, eye := range a.facts[tick][0] {
		if eye.Owner == p {
			distance = min(distance, state.As[body](eye.row).Pos.Sub(state.As[body](f.row).Pos).Len().Float())
		}
	}
	return distance < zooRadius-0.001, distance < zooRadius+zooMargin+0.001, form
}

// check looks at a client's newest snapshot. Once settled, even paced rows must be up to date.
func (a *audit) check(s *seat, settled bool) {
	tick := s.replica.newest
	for i := range s.replica.tables {
		table := &s.replica.tables[i]
		complete := s.replica.history.entry(tick).complete>>i&1 != 0
		// A paced row is not repeated until it is known to be lost.
		current := settled || complete && !table.shape.Stamped()
		for _, t := range table.tracks {
			if !t.shown() {
				continue
			}
			if fault := a.fault(s, i, t, current, settled); fault != "" {
				a.t.Fatalf("seed %d, player %d, tick %d, table %d: row %d, sent as %+v, %s", a.seed, s.Player(), tick, i, t.id, *t.newest(), fault)
			}
		}
		for j := 0; current && j < len(a.facts[tick][i]); j++ {
			f := &a.facts[tick][i][j]
			if t := table.tracks.find(f.ID); t == nil || !t.shown() {
				if must, _, _ := a.entitled(s.Player(), tick, i, f); must {
					a.t.Fatalf("seed %d, player %d, tick %d, table %d: row %d is missing", a.seed, s.Player(), tick, i, f.ID)
				}
			}
		}
	}
}

func (a *audit) fault(s *seat, table int, t *track, current, settled bool) string {
	tick, shape, h, got := s.replica.newest, s.format.shapes[table], t.newest(), t.sample(t.count-1)
	f := a.find(tick, table, t.id)
	if f == nil {
		return "is gone"
	}
	_, may, form := a.entitled(s.Player(), tick, table, f)
	switch {
	case !may:
		return "is not for this player"
	case h.tick != tick && form.Exact() && !shape.Stamped():
	case h.tick != tick && !current:
		return ""
	}
	if h.form != form || h.Owner != f.Owner || h.Jumps != f.Jumps {
		return fmt.Sprintf("is %+v in the form %d", f.Meta, form)
	}
	if shape.Stamped() && !form.Exact() && !settled {
		if shape.Interval == 0 {
			// The position that was sent is rounded.
			if off := math.Sqrt(shape.Reckoned(got, float64(tick)).Squared(shape.Layout.Locate(f.row))); off > shape.Reckon+0.01 {
				return fmt.Sprintf("is reckoned %v off", off)
			}
		}
		if f = a.find(shape.Stamp(got.Words), table, t.id); f == nil {
			return "has the stamp of a tick at which it was not there"
		}
	}
	want := a.scratch[table]
	must(a.t, shape.Layout.Pack(want, f.row, form, want))
	if !slices.Equal(got.Words[:len(want.Words)], want.Words) || !slices.Equal(got.Blobs, want.Blobs) {
		return fmt.Sprintf("is %v, not %v", got.Record, want)
	}
	return ""
}

// settle stops the zoo and mends the links, after which every client must have it all.
func (a *audit) settle() {
	a.stopped = true
	for _, s := range a.seats {
		s.mute, s.redials = false, new(a.spec("delay=10ms"))
		s.link.Set(a.now, *s.redials)
	}
	a.until(fmt.Sprintf("seed %d: coming to rest", a.seed), time.Minute, func() bool {
		if a.host.World().Tick%30 != 0 {
			return false
		}
		rows := a.host.Counts.RowsSent
		a.run(time.Second / 2)
		return rows == a.host.Counts.RowsSent && !slices.ContainsFunc(a.seats, func(s *seat) bool { return s.replica.newest+10 < a.host.World().Tick })
	})
	for _, s := range a.seats {
		if a.check(s, true); s.err != nil || a.hostErr != nil {
			a.t.Fatalf("seed %d: player %d got %v, and the host %v", a.seed, s.Player(), s.err, a.hostErr)
		}
	}
}

var roughLinks = [...]string{
	"lan", "delay=30ms", "delay=20ms,loss=5%", "delay=90ms,jitter=5ms,loss=2%", "delay=250ms,loss=10%",
	"delay=40ms,jitter=25ms,loss=25%,burst=5,reorder=10%,dup=5%", "delay=30ms,rate=48kbit,loss=2%",
}

// trouble gives a seat another link, or an outage, and returns how long that should last.
func (a *audit) trouble(s *seat) time.Duration {
	link := a.spec(roughLinks[a.random.IntN(len(roughLinks))])
	s.mute, s.redials = false, nil
	switch a.random.IntN(8) {
	case 0:
		s.mute = true
		s.link.Set(a.now, link)
		return time.Duration(500+a.random.IntN(5000)) * time.Millisecond
	case 1:
		s.link.Set(a.now, a.spec("loss=100%"))
	case 2:
		s.link.Set(a.now, a.spec("loss=100%"))
		s.redials = &link
	default:
		s.link.Set(a.now, link)
	}
	return time.Duration(200+a.random.IntN(3000)) * time.Millisecond
}

func TestEverySampleIsWhatTheHostHadThroughEveryTrouble(t *testing.T) {
	var blind uint64
	var total session.HostStats
	for seed := range seeds(6) {
		a := newAudit(t, seed, &warden{judges: seed%2 == 0, rows: 8, calm: []int{20, 150, 600}[seed%3], players: 4})
		next := make([]time.Duration, a.players)
		for i := range next {
			a.seat(roughLinks[(int(seed)+i)%len(roughLinks)])
			next[i] = 4 * time.Second
		}
		for a.now < 20*time.Second {
			for i, s := range a.seats {
				if a.now >= next[i] && s.joined {
					next[i] = a.now + a.trouble(s)
				}
			}
			a.run(100 * time.Millisecond)
		}
		a.settle()
		for _, g := range a.host.players {
			blind += g.Conn.Blind()
		}
		total.Resumes, total.RowsPostponed = total.Resumes+a.host.Counts.Resumes, total.RowsPostponed+a.host.Counts.RowsPostponed
	}
	if !testing.Short() && (blind == 0 || total.Resumes == 0 || total.RowsPostponed == 0) {
		t.Errorf("too little went wrong: %d gaps in acks, %d resumes, %d rows postponed", blind, total.Resumes, total.RowsPostponed)
	}
}

func TestEverySampleIsWhatTheHostHadInACrowdedMatch(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has one goroutine")
	}
	for seed := range seeds(2) {
		a := newAudit(t, seed, &warden{judges: seed == 1, rows: 2, calm: 60, players: crowded + 2})
		for i := range a.players {
			a.seat(roughLinks[i%4])
		}
		if a.run(2 * time.Second); a.host.Players() != a.players {
			t.Fatalf("seed %d: only %d have joined", seed, a.host.Players())
		}
		a.settle()
	}
}
