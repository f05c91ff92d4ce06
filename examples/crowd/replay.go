package crowd

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// playhead is how far a replay has come.
type playhead struct {
	tick    int32 // of the recording: the next to play
	entered int32 // walkers so far
	sample  int32 // the first of the next walker to enter
}

func (s *State) replay(t *tick) {
	head := &s.playhead
	if !t.Decides(sametick.Entity{}) || head.tick == 0 && len(t.Players()) == 0 {
		return
	}
	for id, w := range s.Walkers.Simulated() {
		s.follow(id, w)
	}
	for ; head.entered < s.tape.walkers; head.entered++ {
		first := s.tape.sample(head.sample)
		if first.tick > head.tick {
			break
		}
		s.Walkers.Spawn(0, Walker{Pos: first.pos(), sample: head.sample})
		head.sample += 1 + first.left
	}
	if head.tick++; head.tick >= s.tape.ticks {
		t.End()
	}
}

func (s *State) follow(id sametick.Entity, w *Walker) {
	from := s.tape.sample(w.sample)
	if from.left == 0 {
		s.Walkers.Remove(id)
		return
	}
	switch now, to := s.playhead.tick, s.tape.sample(w.sample+1); {
	case to.tick == now:
		w.Pos, w.sample = to.pos(), w.sample+1
		if to.jump {
			s.Walkers.Teleport(id)
		}
	case !to.jump:
		w.Pos = from.pos().Add(to.pos().Sub(from.pos()).Scale(fixed.Ratio(int(now-from.tick), int(to.tick-from.tick))))
	}
}
