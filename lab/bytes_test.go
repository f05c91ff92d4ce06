package lab_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

func TestTheBytesAddUpAndCountingThemChangesNothing(t *testing.T) {
	for _, opts := range []options{
		{Sync: sametick.Snapshots}, {Sync: sametick.Snapshots, Migrate: true}, {Sync: sametick.Rollback, Topology: lab.Mesh}, {Sync: sametick.Owners, Topology: lab.Mesh},
	} {
		opts.Link, opts.For, opts.Turns.WaiveSecrets = "wifi", 10*time.Second, true
		plain := run(t, &arena.Game, opts)
		opts.Itemise = true
		r := run(t, &arena.Game, opts)
		sums := map[bool]lab.Cost{}
		for _, c := range r.Bytes {
			sum := sums[c.Kind == "table"]
			sums[c.Kind == "table"] = lab.Cost{Up: sum.Up + c.Up, Down: sum.Down + c.Down}
			if c.Name == "(handshakes and keep-alives)" && c.Up > r.Up/5 {
				t.Errorf("under %v, %v of %v B/s are not accounted for", r.Sync, c.Up, r.Up)
			}
		}
		if all := sums[false]; math.Abs(all.Up-r.Up) > 3 || math.Abs(all.Down-r.Down) > 3 || (sums[true].Down > 0) == (r.Sync == sametick.Rollback) {
			t.Errorf("under %v, %v and %v B/s are itemised as %+v", r.Sync, r.Up, r.Down, r.Bytes)
		}
		if r.Bytes = nil; !reflect.DeepEqual(r, plain) {
			t.Errorf("under %v, itemising gave another run", r.Sync)
		}
	}
}

type noisy struct {
	Rows  sametick.Table[noise]
	Bangs sametick.Events[uint32]
}

type noise struct {
	Still uint32
	Loud  struct{ A, B uint16 }
}

func TestBytesArePutDownToTheFieldOrEventThatCostsThem(t *testing.T) {
	game := sametick.Game[noisy, struct{}]{
		Name: "noisy", TickRate: 20, Models: []sametick.Model{sametick.Snapshots, sametick.Owners},
		Bot: func(sametick.Player, uint64) func(*noisy, time.Duration) struct{} {
			return func(*noisy, time.Duration) (none struct{}) { return none }
		},
		Step: func(s *noisy, t *sametick.Tick[struct{}]) {
			if !t.Decides(sametick.Entity{}) {
				return
			}
			for s.Rows.Len() < 10 {
				s.Rows.Spawn(0, noise{Still: 7})
			}
			random := t.Rand(0)
			for _, row := range s.Rows.All() {
				row.Loud.A, row.Loud.B = uint16(random.Uint64()), uint16(random.Uint64())
			}
			s.Bangs.Emit(sametick.Entity{}, uint32(random.Uint64()))
		},
	}
	for _, m := range game.Models {
		costs := map[string]float64{}
		for _, c := range run(t, &game, lab.Options[noisy]{Sync: m, Players: 1, For: 20 * time.Second, Itemise: true}).Bytes {
			costs[c.Name] = c.Down
		}
		// Random bits cannot be sent for less: 800 B/s of rows, and 80 of events.
		if loud := costs["Rows.Loud"]; loud < 780 || loud > 1200 || costs["Rows.Still"] > 20 || costs["Rows"] < loud || costs["Bangs"] < 78 || costs["Bangs"] > 160 {
			t.Errorf("under %v: %v", m, costs)
		}
	}
}
