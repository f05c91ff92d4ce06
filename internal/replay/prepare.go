package replay

import (
	"cmp"
	"math"

	"github.com/sametick/sametick/internal/state"
)

// prepare gives the World all that the recorded Step had beside the State.
func (v *verifier) prepare() error {
	room, sections := worldRoom, &v.reel.tick.sections
	for _, store := range v.Tables {
		store.SetSpawnsInTick(0)
	}
	return cmp.Or(
		v.reseat(&room),
		v.oracle.read(sections[sightsSection], &v.reel.state.image),
		each(sections[comingsSection], readComing, v.come),
		each(sections[spawnsSection], func(c *cursor) [2]uint64 { return [...]uint64{uint64(c.index(len(v.Tables))), c.uvarint()} },
			func(spawns [2]uint64) error {
				v.Tables[spawns[0]].SetSpawnsInTick(spawns[1])
				return nil
			}),
		each(sections[commandsSection], commandsOf(len(v.Commands)), func(m command) error {
			return addEntry(v.Commands[m.field], v.types.Commands[m.field], state.Entry{Player: m.sender}, m.value, &room)
		}),
		v.giveEvents(&room),
	)
}

func (v *verifier) come(one coming) error {
	switch {
	case len(v.Joined)+len(v.Left) >= maxListed:
		return errMalformed
	case one.Reason == 0:
		v.Joined = append(v.Joined, one.Player)
	default:
		v.Left = append(v.Left, one)
	}
	return nil
}

// giveEvents puts back those that hooks emitted before Step, which it can read.
func (v *verifier) giveEvents(room *state.Room) error {
	err := each(v.reel.tick.sections[eventsSection], eventsOf(len(v.Events)), func(e event) error {
		if e.phase != beforeStep {
			return nil
		}
		return addEntry(v.Events[e.field], v.types.Events[e.field], state.Entry{Source: e.source, Tick: v.Tick, First: true}, e.value, room)
	})
	v.given = v.given[:0]
	for _, log := range v.Events {
		v.given = append(v.given, len(log.Entries))
	}
	return err
}

func (v *verifier) reseat(room *state.Room) error {
	seats := &v.reel.seats
	rows := seats.table(0)
	v.Players = v.Players[:0]
	for i, r := range rows {
		recorded, err := readSeat(seats.value(&r))
		if err != nil || r.id > math.MaxUint32 {
			return errMalformed
		}
		if i == len(v.seats) {
			v.seats, v.inputs = append(v.seats, new(state.Seat)), append(v.inputs, v.rules.NewInput())
		}
		s := v.seats[i]
		if s.Account != string(recorded.account) || s.Name != string(recorded.name) {
			s.Account, s.Name = string(recorded.account), string(recorded.name)
		}
		s.Player, s.InputTick, s.Input = state.Player(r.id), v.Tick-recorded.lag, state.Ref{}
		s.Team = int(recorded.flags >> seatTeamShift)
		s.SetLastSpawn(recorded.lastSpawn)
		if recorded.flags&seatPlays != 0 {
			v.Players = append(v.Players, s.Player)
		}
		if recorded.flags&seatHasInput != 0 {
			s.Input = v.inputs[i]
			if err := v.types.Input.Read(s.Input, recorded.input, room); err != nil {
				return err
			}
		}
	}
	v.Reseat(v.seats[:len(rows)])
	return nil
}
