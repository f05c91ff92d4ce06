package snapshots

import (
	"time"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// The odds of a snapshot's header, which come first in the model.
const (
	oddsAge = iota
	oddsFlags
	oddsApplied
	oddsTightest
	oddsSlack
	oddsCounter
	headerOdds
)

// What a snapshot's header holds. Zero is the usual case.
const (
	flagNoReport = 1 << iota
	flagCounters
	flagRumours
	flagNoBaseline
)

// format is what a match's policies make of the wire. Host and client build the same one.
type format struct {
	policies []state.Policy
	shapes   []*codec.Shape // the tables', then the global fields'
	model    codec.Model    // before any learning
	claims   bool           // owners move the rows of some table
	moments  bool           // inputs say what their player saw
}

func newFormat(p *state.Plan, policies []state.Policy, moments bool, t timing) *format {
	f := &format{policies: policies, moments: moments}
	f.model.Add(headerOdds)
	for i, policy := range policies {
		// Rounding up keeps the promise of a least time, and the allowance keeps 100 ms at 6 ticks of 60.
		interval := uint64((policy.Interval + t.Tick - t.Tick/1000) / t.Tick)
		if interval <= 1 {
			interval = 0
		}
		f.shapes = append(f.shapes, f.model.NewShape(i, p.Tables[i].Layout, interval, policy.Reckon.Float(), t.rate))
		f.claims = f.claims || policy.OwnerSpeed > 0
	}
	f.shapes = append(f.shapes, f.model.NewShape(len(policies), p.Globals, 0, 0, t.rate))
	return f
}

// write encodes the part of the policies that a client needs.
func (f *format) write(w *wire.Writer) {
	for _, p := range f.policies {
		w.Delta(int64(p.Interval))
		w.Delta(int64(p.Reckon))
		w.Bool(p.OwnerSpeed > 0)
	}
	w.Bool(f.moments)
}

func readFormat(r *wire.Reader, p *state.Plan, t timing) *format {
	policies := make([]state.Policy, len(p.Tables))
	for i, table := range p.Tables {
		policies[i] = state.Policy{Interval: time.Duration(r.Delta()), Reckon: fixed.Num(r.Delta()), OwnerSpeed: fixed.Num(r.Bits(1))}
		if policies[i].Check(table) != nil {
			r.Fail()
			policies[i] = state.Policy{}
		}
	}
	return newFormat(p, policies, r.Bool(), t)
}
