package replay

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// latestSeconds is the furthest behind that a player is shown the others.
const latestSeconds = 10

// lens rebuilds what one player was shown at a tick: the rows that they predicted
// as they were then, and the others as they were at the moment that they looked at.
type lens struct {
	*model.World // what they were shown
	scope

	// moment lies between the ticks of earlier and later, and is in subticks. The reel is at the later.
	moment         uint64
	reel           *reel
	earlier, later *stage
	between        *model.World

	records []state.Record // scratch, by table, and last for the globals
	rows    []glimpse      // scratch
}

// glimpse is where a row that is to be shown comes from.
type glimpse struct {
	meta  state.Meta
	form  state.Form
	rank  int // of two with one id, the lower is shown
	value state.Ref
	sight []byte // in place of value
}

const (
	rankPredicted = iota
	rankSighted
	rankLate
)

func newLens(f *File, rules *model.Rules, types *state.Transcoders, viewer state.Player) (*lens, error) {
	l := &lens{reel: newReel(f), between: rules.NewWorld(state.Viewing), scope: newScope(f, rules.Plan, types, viewer)}
	var shown *stage
	var err error
	for _, s := range []**stage{&shown, &l.earlier, &l.later} {
		if *s, err = newStage(f, rules, types, state.Viewing); err != nil {
			return nil, err
		}
	}
	for _, table := range rules.Plan.Tables {
		l.records = append(l.records, table.Layout.NewRecord())
	}
	l.World, l.records = shown.World, append(l.records, rules.Plan.Globals.NewRecord())
	return l, cmp.Or(convey(rules.Plan.Const, l.Root(), l.Root(), state.Exact, rules.Plan.Const.NewRecord()), l.Freeze())
}

// hasLens reports whether a model keeps anything from a player.
func hasLens(model string) bool {
	return model == sametick.Snapshots.String() || model == sametick.Owners.String()
}

// convey copies a value as a network would: without the secrets, and at the precision, of a form.
func convey(l *state.Layout, dst, src state.Ref, form state.Form, scratch state.Record) error {
	if err := l.Pack(scratch, src, form, scratch); err != nil {
		return err
	}
	return l.Unpack(dst, scratch, form)
}

// focus shows the tick that r is at, and that present holds.
func (l *lens) focus(r *reel, present *stage) error {
	if err := l.rewind(r); err != nil {
		return err
	}
	l.Tick = present.Tick
	err := convey(l.Plan.Globals, l.Root(), l.later.Root(), state.Exact, l.records[len(l.Tables)])
	for i := range l.Tables {
		l.rows = l.rows[:0]
		l.gather(i, present)
		l.gatherSights(i, r.sights, present)
		err = cmp.Or(err, l.fill(i, present.types))
	}
	return valueError(l.Tick, cmp.Or(err, l.fault))
}

// rewind brings the late Worlds to the moment that went with the player's input on r's tick.
func (l *lens) rewind(r *reel) error {
	var late uint64
	if value := r.seats.find(0, state.ID(l.viewer)); value != nil {
		seat, err := readSeat(value)
		if err != nil {
			return r.damaged(err)
		}
		late = min(seat.late, latestSeconds*uint64(r.file.TickRate)*state.Subticks)
	}
	now := r.tick.number * state.Subticks
	l.moment = now - min(late, now)
	first := l.moment / state.Subticks
	if second := min(first+1, r.file.Ticks); l.reel.block.kind == 0 || l.earlier.Tick != first || l.later.Tick != second {
		if err := l.earlier.reach(l.reel, first); err != nil {
			return err
		}
		if err := l.later.reach(l.reel, second); err != nil {
			return err
		}
	}
	return l.between.ShowBetween(l.earlier.World.World, l.later.World.World, float64(l.moment%state.Subticks)/state.Subticks)
}

// gather lists the rows of a table that the player predicted, and those that they had late.
func (l *lens) gather(table int, present *stage) {
	l.look(present.World)
	now := present.Tables[table]
	for i, m := range now.Meta() {
		if form, sees := l.sees(now, i); sees && form.Exact() {
			m.Predicted = m.Owner == l.viewer || l.culls
			l.rows = append(l.rows, glimpse{meta: m, form: form, rank: rankPredicted, value: now.Row(i)})
		}
	}
	l.look(l.earlier.World)
	then, blended := l.earlier.Tables[table], l.between.Tables[table]
	for i, m := range then.Meta() {
		form, sees := l.sees(then, i)
		if !sees || form.Exact() && now.Find(m.ID) < 0 {
			continue
		}
		value := then.Row(i)
		if j := blended.Find(m.ID); j >= 0 && blended.Meta()[j].Jumps == m.Jumps {
			value = blended.Row(j)
		}
		l.rows = append(l.rows, glimpse{meta: m, form: form, rank: rankLate, value: value})
	}
}

// gatherSights lists the rows that SeenBy gave Step for the player, which are no guess.
func (l *lens) gatherSights(table int, sights *answers, present *stage) {
	then := l.earlier.Tables[table]
	for _, a := range sights.list {
		if field := present.types.Tables[a.table].Field; a.viewer != l.viewer || a.kind != shown || a.id == 0 || field == nil || field.Index != table {
			continue
		}
		g := glimpse{meta: a.meta(), rank: rankSighted, sight: sights.data[a.from:a.to]}
		if i := then.Find(a.id); i >= 0 {
			g.meta.Jumps = then.Meta()[i].Jumps
		}
		l.rows = append(l.rows, g)
	}
}

func (l *lens) fill(table int, types *state.Transcoders) (err error) {
	slices.SortFunc(l.rows, func(a, b glimpse) int { return cmp.Or(cmp.Compare(a.meta.ID, b.meta.ID), cmp.Compare(a.rank, b.rank)) })
	l.rows = slices.CompactFunc(l.rows, func(a, b glimpse) bool { return a.meta.ID == b.meta.ID })
	store, room := l.Tables[table], worldRoom
	recorded := slices.IndexFunc(types.Tables, func(t *state.Transcoder) bool { return t.Field == store.Field })
	rewriter := store.Rewrite()
	defer rewriter.Finish()
	for _, g := range l.rows {
		if recorded < 0 || room.Take(types.Tables[recorded], 1) != nil {
			return errMalformed
		}
		if dst, _ := rewriter.Put(g.meta); g.rank == rankSighted {
			err = cmp.Or(err, types.Tables[recorded].Read(dst, g.sight, &room))
		} else {
			err = cmp.Or(err, convey(store.Layout, dst, g.value, g.form, l.records[table]))
		}
	}
	return err
}
