package inputs

import (
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// scribe finds what a host's hooks have written and emitted, and notes it for
// the clients, which have no hooks.
type scribe struct {
	// known is the State as the clients can work it out. It is nil if no hook can write.
	known  *model.World
	events []int // by field: how many the clients know of
}

func (s *scribe) open(h *Host) error {
	if h.Config.Hooks.Write {
		s.known, s.events = h.Config.Rules.NewWorld(state.Deciding), make([]int, len(h.Live.Events))
	}
	return s.watch(h)
}

// watch takes the State as it stands for known.
func (s *scribe) watch(h *Host) error {
	if s.known == nil {
		return nil
	}
	for i, log := range h.Live.Events {
		s.events[i] = len(log.Entries)
	}
	return s.known.CopyFrom(h.World())
}

func (s *scribe) endTick() { clear(s.events) }

// transcribe notes what has changed since the last call or watch, as these kinds.
func (s *scribe) transcribe(h *Host, patch, event uint8) error {
	if s.known == nil {
		return nil
	}
	w := h.World()
	for field, log := range w.Events {
		for i := s.events[field]; i < len(log.Entries); i++ {
			data, err := encodeEvent(&h.Out, log, i)
			if err != nil {
				return err
			}
			h.note(note{kind: event, field: field, data: data})
		}
	}
	if state.Same(w, s.known.World) {
		return nil
	}
	h.Out.Reset()
	if err := w.WriteState(&h.Out, s.known.World); err != nil {
		return err
	}
	h.note(note{kind: patch, data: string(h.Out.Bytes())})
	return s.watch(h)
}
