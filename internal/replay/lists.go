package replay

import (
	"encoding/binary"
	"math"

	"github.com/sametick/sametick/internal/state"
)

// each reads a section's list, and uses every item that is sound.
func each[T any](section []byte, read func(*cursor) T, use func(T) error) error {
	c := cursor{in: section}
	for c.more() {
		if item := read(&c); !c.failed {
			if err := use(item); err != nil {
				return err
			}
		}
	}
	return c.err()
}

// coming is a join, if its reason is zero, and otherwise a leave.
type coming = state.Departure

func appendComings(out []byte, w *state.World) []byte {
	for _, p := range w.Joined {
		out = appendNumbers(out, uint64(p), 0)
	}
	for _, d := range w.Left {
		out = appendNumbers(out, uint64(d.Player), uint64(d.Reason))
	}
	return out
}

func readComing(c *cursor) coming {
	return coming{Player: c.player(), Reason: uint8(c.upTo(math.MaxUint8))}
}

type command struct {
	field  int
	sender state.Player
	value  []byte
}

func (m command) append(out []byte) []byte {
	return appendBytes(appendNumbers(out, uint64(m.field), uint64(m.sender)), m.value)
}

// commandsOf reads the commands of a game with so many Commands fields.
func commandsOf(fields int) func(*cursor) command {
	return func(c *cursor) command { return command{c.index(fields), c.player(), c.bytes()} }
}

type event struct {
	field      int
	phase      uint64
	source     state.ID
	private    bool
	recipients []byte // varints
	value      []byte
}

func (e event) append(out []byte) []byte {
	out = appendNumbers(out, uint64(e.field), e.phase, uint64(e.source), bit(e.private))
	return appendBytes(appendBytes(out, e.recipients), e.value)
}

// eventsOf reads the events of a game with so many Events fields.
func eventsOf(fields int) func(*cursor) event {
	return func(c *cursor) event { return readEvent(c, fields) }
}

func readEvent(c *cursor, fields int) event {
	return event{c.index(fields), c.upTo(afterStep), state.ID(c.upTo(math.MaxInt64)), c.upTo(1) == 1, c.bytes(), c.bytes()}
}

// reaches reports whether a player was to get the event.
func (e event) reaches(p state.Player) bool {
	for c := (cursor{in: e.recipients}); c.more(); {
		if c.player() == p {
			return true
		}
	}
	return !e.private
}

// seat is a row of the seats' image, whose id is the player.
type seat struct {
	lag                  uint64 // of InputTick, behind the tick
	late                 uint64 // in subticks, of the rows that the player saw
	lastSpawn            uint64
	flags                uint32
	input, account, name []byte
}

const (
	seatPlays     = 1 // the player is in Players
	seatHasInput  = 2
	seatTeamShift = 16 // the team is in the upper half of the flags
)

func appendSeat(out []byte, w *state.World, s *state.Seat, flags uint32, input []byte) []byte {
	var late uint64
	if w.Lateness != nil {
		late = w.Lateness(s.Player)
	}
	for _, n := range [...]uint64{w.Tick - s.InputTick, late, s.LastSpawn()} {
		out = binary.LittleEndian.AppendUint64(out, n)
	}
	out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out, flags|uint32(s.Team)<<seatTeamShift), uint32(len(input)))
	return appendBytes(appendBytes(append(out, input...), s.Account), s.Name)
}

func readSeat(value []byte) (seat, error) {
	c := cursor{in: value}
	s := seat{lag: c.uint64(), late: c.uint64(), lastSpawn: c.uint64()}
	both := c.uint64()
	s.flags, s.input = uint32(both), c.take(both>>32)
	s.account, s.name = c.short(maxName), c.short(maxName)
	return s, c.err()
}
