package replay

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// maxRoster is the most players that a Summary lists.
const maxRoster = 4096

// Summary is what reading all of a replay shows.
type Summary struct {
	FinalHash uint64
	Joins     int64
	Roster    []Stay // the first to join
	// Rows, Events and Commands are by field. Rows counts those of the last State.
	Rows, Events, Commands map[string]int64
}

// Stay is one player's time in a match. Left and Reason are zero for one who stayed.
type Stay struct {
	Player       state.Player
	Name         string
	Joined, Left uint64
	Reason       uint8
}

// Summarise reads and checks every block, with no need of the game.
func (f *File) Summarise() (*Summary, error) {
	s := &Summary{Rows: map[string]int64{}, Events: map[string]int64{}, Commands: map[string]int64{}}
	tables, events, commands := f.outline.Names()
	r := newReel(f)
	if err := r.seek(0); err != nil {
		return nil, err
	}
	for r.tick.number < f.Ticks {
		if err := r.next(); err != nil {
			return nil, err
		}
		if err := cmp.Or(r.damaged(s.noteTick(r, events, commands)), r.checkKey()); err != nil {
			return nil, err
		}
	}
	for i, name := range tables {
		s.Rows[name] = int64(len(r.state.table(1 + i)))
	}
	s.FinalHash = r.tick.hash
	return s, nil
}

func (s *Summary) noteTick(r *reel, events, commands []string) error {
	sections := &r.tick.sections
	return cmp.Or(
		each(sections[comingsSection], readComing, func(one coming) error { return s.noteComing(r, one) }),
		each(sections[eventsSection], eventsOf(len(events)), func(e event) error {
			s.Events[events[e.field]]++
			return nil
		}),
		each(sections[commandsSection], commandsOf(len(commands)), func(m command) error {
			s.Commands[commands[m.field]]++
			return nil
		}),
	)
}

func (s *Summary) noteComing(r *reel, one coming) error {
	if one.Reason != 0 {
		if i, ok := slices.BinarySearchFunc(s.Roster, one.Player, func(s Stay, p state.Player) int { return cmp.Compare(s.Player, p) }); ok {
			s.Roster[i].Left, s.Roster[i].Reason = r.tick.number, one.Reason
		}
		return nil
	}
	seat, err := readSeat(r.seats.find(0, state.ID(one.Player)))
	if s.Joins++; s.Joins <= maxRoster {
		s.Roster = append(s.Roster, Stay{Player: one.Player, Name: string(seat.name), Joined: r.tick.number})
	}
	return err
}
