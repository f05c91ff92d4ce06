package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// worldRoom is the most memory that a State's rows and slices may take in the
// game's own types, where a field that the replay lacks costs memory but no bytes.
const worldRoom state.Room = 128 << 20

// stage is a World that is set from images.
type stage struct {
	*model.World
	types *state.Transcoders
	held  image // what the World holds
}

func newStage(f *File, rules *model.Rules, types *state.Transcoders, role state.Role) (*stage, error) {
	s, room := &stage{World: rules.NewWorld(role), types: types}, worldRoom
	s.TickRate, s.Seed, s.Secret = f.TickRate, f.Seed, f.secret
	return s, valueError(0, cmp.Or(types.Constants.Read(s.Root(), f.constants, &room), s.Freeze()))
}

// valueError tells a value that is damaged from one that the game can no longer take.
func valueError(tick uint64, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, state.ErrMisfit), errors.Is(err, errMalformed):
		return fmt.Errorf("%w at tick %d: %w", ErrDamaged, tick, err)
	}
	return fmt.Errorf("tick %d of the replay: %w", tick, err)
}

// load makes the World hold the reel's State, and decodes only the rows that differ.
func (s *stage) load(r *reel) error {
	m, room := &r.state.image, worldRoom
	if s.Tick = r.tick.number; s.held.equal(m) {
		return nil
	}
	var err error
	if value, held := m.value(&m.rows[0]), s.held.table(0); held == nil || !bytes.Equal(value, s.held.value(&held[0])) {
		err = s.types.Globals.Read(s.Root(), value, &room)
	}
	for i := 0; i < len(s.types.Tables) && err == nil; i++ {
		if s.types.Tables[i].Field != nil {
			err = s.loadTable(m, i, &room)
		}
	}
	if s.held.set(m); err != nil {
		s.held.reset()
	}
	return valueError(s.Tick, err)
}

// reach moves r to a tick, and loads that.
func (s *stage) reach(r *reel, tick uint64) error {
	if err := r.seek(tick); err != nil {
		r.block = place{}
		return err
	}
	return s.load(r)
}

func (s *stage) loadTable(m *image, table int, room *state.Room) error {
	t, rows, held := s.types.Tables[table], m.table(1+table), s.held.table(1+table)
	if len(rows) > 0 && rows[0].id == 0 {
		return errMalformed
	}
	err := room.Take(t, len(rows))
	rewriter := s.Tables[t.Field.Index].Rewrite()
	defer rewriter.Finish()
	for i := 0; i < len(rows) && err == nil; i++ {
		r := &rows[i]
		for len(held) > 0 && held[0].id < r.id {
			held = held[1:]
		}
		dst, _ := rewriter.Put(r.meta())
		if len(held) == 0 || held[0].id != r.id || !bytes.Equal(s.held.value(&held[0]), m.value(r)) {
			err = t.Read(dst, m.value(r), room)
		}
	}
	return err
}

// addEntry decodes an event or a command into its log.
func addEntry(log *state.Log, t *state.Transcoder, e state.Entry, value []byte, room *state.Room) error {
	const entryCost = 64
	*room -= entryCost
	if err := room.Take(t, 1); err != nil {
		return err
	}
	err := t.Read(log.Add(e), value, room)
	if err != nil {
		log.Retract()
	}
	return err
}
