package state

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/sametick/sametick/internal/wire"
)

// WriteState encodes all that CopyFrom copies of a settled World, exactly. With
// a nil base that is a checkpoint. Otherwise it is a patch of what differs from
// base, which is settled too. docs/formats.md gives the format.
func (w *World) WriteState(out *wire.Writer, base *World) error {
	e := encoder{plan: w.Plan, out: out}
	if whole := out.Bool(base == nil); whole {
		blank := new(World)
		w.writeMatch(out, blank)
		w.writeSeats(out, blank)
		e.globals(w.Plan.constant, w.root.p)
		e.globals(w.Plan.variable, w.root.p)
		for _, s := range w.Tables {
			e.table(s, &Store{})
		}
		return e.err
	}
	w.writeMatch(out, base)
	w.writeSeats(out, base)
	if out.Bool(!sameConstants(w, base)) {
		e.changes(w.Plan.constant, w.root.p, base.root.p)
	}
	e.changes(w.Plan.variable, w.root.p, base.root.p)
	for i, s := range w.Tables {
		if out.Bool(!sameTable(s, base.Tables[i])) {
			e.table(s, base.Tables[i])
		}
	}
	return e.err
}

// ReadState loads a checkpoint into a settled World, and freezes its const
// fields. Or it applies a patch to one that equals the patch's base, and leaves
// alone what lasts for one tick, the seats' inputs included.
//
// After an error the World is settled, but holds a mixture of old and new.
func (w *World) ReadState(r *wire.Reader) error {
	d := decoder{plan: w.Plan, in: *r}
	d.world(w)
	if *r = d.in; !r.OK() {
		return fmt.Errorf("reading a state: %w", cmp.Or(d.err, r.Err()))
	}
	return nil
}

func (d *decoder) world(w *World) {
	r := &d.in
	w.complete, w.sums.current = w.Role == Viewing, false
	for _, s := range w.Tables {
		s.spawned = s.spawnedNow()
	}
	whole := r.Bool()
	if whole {
		w.blank()
	}
	w.readMatch(r)
	w.readSeats(r)
	refreeze := whole || r.Bool()
	if whole {
		d.globals(w.Plan.constant, w.root.p)
		d.globals(w.Plan.variable, w.root.p)
	} else {
		if refreeze {
			d.changes(w.Plan.constant, w.root.p)
		}
		d.changes(w.Plan.variable, w.root.p)
	}
	for _, s := range w.Tables {
		if s.spawnTick = w.Tick; whole || r.Bool() {
			d.table(s)
		}
	}
	if refreeze {
		d.fail(w.Freeze())
	}
}

// blank empties all but the global fields.
func (w *World) blank() {
	w.EndTick()
	w.unseat(0, len(w.seats))
	w.setMatch(matchFacts{})
	w.Players, w.Ended, w.Results, w.secretTick = w.Players[:0], false, w.Results[:0], 0
	for _, s := range w.Tables {
		for i := range s.meta {
			s.remove(i)
		}
		s.settle()
		s.spawned, s.Policy, s.asked = 0, Policy{}, nil
	}
}

// matchFacts is the numbers that a World holds beside its State.
type matchFacts struct {
	tick, serial uint64
	matchTerms
}

// matchTerms is those that stay as they are after Setup.
type matchTerms struct {
	tickRate int
	seed     uint64
	secret   [32]byte
	length   time.Duration
}

func (w *World) match() matchFacts {
	return matchFacts{w.Tick, w.serial, matchTerms{w.TickRate, w.Seed, w.Secret, w.Length}}
}

func (w *World) setMatch(m matchFacts) {
	w.Tick, w.serial, w.TickRate, w.Seed, w.Secret, w.Length = m.tick, m.serial, m.tickRate, m.seed, m.secret, m.length
}

// streamPrefix starts a marshalled rand.ChaCha8, and streamSize bytes follow.
const streamPrefix, streamSize = "chacha8:", 40

func (w *World) streamBytes() []byte {
	data, _ := w.secret.MarshalBinary() // it cannot fail
	return data[len(data)-streamSize:]
}

func (w *World) writeMatch(out *wire.Writer, base *World) {
	out.Delta(int64(w.Tick - base.Tick))
	out.Delta(int64(w.serial - base.serial))
	if out.Bool(w.match().matchTerms != base.match().matchTerms) {
		out.Wide(uint64(w.TickRate))
		out.Bits(w.Seed, 64)
		wire.Raw(out, w.Secret[:])
		out.Delta(int64(w.Length))
	}
	if out.Bool(w.drewSecret()) && out.Bool(!sameStream(w, base)) {
		wire.Raw(out, w.streamBytes())
	}
	if out.Bool(!sameOutcome(w, base)) {
		out.Bool(w.Ended)
		for _, result := range w.Results {
			out.Bool(true)
			out.Wide(uint64(result.Player))
			out.Int(int64(result.Rank))
			out.Int(result.Score)
		}
		out.Bool(false)
	}
}

func (w *World) readMatch(r *wire.Reader) {
	m, drew := w.match(), w.drewSecret()
	m.tick += uint64(r.Delta())
	m.serial += uint64(r.Delta())
	if r.Bool() {
		m.tickRate, m.seed = r.Within(r.Wide(), MaxTickRate), r.Bits(64)
		r.Raw(m.secret[:])
		m.length = time.Duration(r.Delta())
	}
	if m.tick > MaxTick || m.length < 0 {
		r.Fail()
		return
	}
	w.setMatch(m)
	if w.secretTick = 0; r.Bool() {
		if r.Bool() {
			data := append(make([]byte, 0, len(streamPrefix)+streamSize), streamPrefix...)
			r.Raw(data[len(data):cap(data)])
			drew = w.secret.UnmarshalBinary(data[:cap(data)]) == nil
		}
		if !drew {
			r.Fail()
			return
		}
		w.secretTick = w.Tick + 1
	}
	if r.Bool() {
		for w.Ended, w.Results = r.Bool(), w.Results[:0]; r.Bool(); {
			w.Results = append(w.Results, Result{readPlayer(r), int(r.Int()), r.Int()})
		}
	}
}

func readPlayer(r *wire.Reader) Player {
	p := r.Wide()
	if p > math.MaxUint32 {
		r.Fail()
	}
	return Player(p)
}
