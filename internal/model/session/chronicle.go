package session

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// maxChronicle bounds the bytes of a chronicle. Past it, the oldest ticks go.
const maxChronicle = 2 << 20

// Chronicle is the events and commands of the recent ticks, from which a new
// host makes up what each player missed of the old one's.
type Chronicle struct {
	entries []entry // in order of tick
	bytes   []byte  // of their values
	players []state.Player
	// through is the last tick that it covers.
	through uint64

	records []state.Record // scratch, by field
	out     wire.Writer    // scratch
}

// entry is an event, a player's command, or a kick with its text.
type entry struct {
	tick     uint64
	field    int // of events, or one of the other kinds
	source   state.ID
	everyone bool
	// Its recipients or its sender, and its value, lie in the chronicle's lists.
	players, value span
}

type span struct{ from, to int }

// What an entry has for its field, if it is no event.
const commandEntry, kickEntry = -1, -2

// entrySize is about how many bytes one takes, without its players and its value.
const entrySize = 64

func (c *Chronicle) add(e entry, players []state.Player, value []byte) {
	e.players, e.value = span{len(c.players), len(c.players) + len(players)}, span{len(c.bytes), len(c.bytes) + len(value)}
	c.entries, c.players, c.bytes = append(c.entries, e), append(c.players, players...), append(c.bytes, value...)
}

func (c *Chronicle) playersOf(e entry) []state.Player { return c.players[e.players.from:e.players.to] }
func (c *Chronicle) valueOf(e entry) []byte           { return c.bytes[e.value.from:e.value.to] }

// AddEvent takes event i of one of a World's logs, which went to these players.
func (c *Chronicle) AddEvent(w *state.World, log *state.Log, i int, to []state.Player) {
	c.addEvent(w, log, i, entry{}, to)
}

// AddEvents takes all of a World's events, each of which went to everyone unless it is private.
func (c *Chronicle) AddEvents(w *state.World) {
	for _, log := range w.Events {
		for i, e := range log.Entries {
			c.addEvent(w, log, i, entry{everyone: !e.Private}, log.Recipients(e))
		}
	}
}

func (c *Chronicle) addEvent(w *state.World, log *state.Log, i int, e entry, to []state.Player) {
	if c.records == nil {
		c.records = model.NewRecords(w.Plan.Events)
	}
	record := c.records[log.Index]
	_ = log.Layout.Pack(record, log.Value(i), state.Exact, record) // the host's Check decides whether that is a fault
	c.out.Reset()
	log.Layout.WriteDelta(&c.out, record, log.Layout.Zero())
	e.tick, e.field, e.source = w.Tick, log.Index, log.Entries[i].Source
	c.add(e, to, c.out.Bytes())
}

// EndTick takes the commands and kicks of a World's tick, and forgets what is older than keep ticks.
func (c *Chronicle) EndTick(w *state.World, keep uint64) {
	for _, log := range w.Commands {
		for _, e := range log.Entries {
			if !e.Foreseen { // those are an understudy's
				c.add(entry{tick: w.Tick, field: commandEntry}, []state.Player{e.Player}, nil)
			}
		}
	}
	for _, kick := range w.Kicks {
		c.add(entry{tick: w.Tick, field: kickEntry}, []state.Player{kick.Player}, []byte(kick.Why))
	}
	c.through = w.Tick
	c.trim(keep)
}

func (c *Chronicle) trim(keep uint64) {
	n := len(c.entries) - len(c.after(model.Minus(c.through, keep)))
	if len(c.bytes)+4*len(c.players)+entrySize*len(c.entries) > maxChronicle {
		n = max(n, len(c.entries)-len(c.after(c.entries[len(c.entries)/2].tick)))
	} else if n <= len(c.entries)/4 {
		return
	}
	last := c.entries[n-1]
	c.entries, c.players, c.bytes = slices.Delete(c.entries, 0, n), slices.Delete(c.players, 0, last.players.to), slices.Delete(c.bytes, 0, last.value.to)
	for i := range c.entries {
		e := &c.entries[i]
		e.players, e.value = span{e.players.from - last.players.to, e.players.to - last.players.to}, span{e.value.from - last.value.to, e.value.to - last.value.to}
	}
}

// after returns the entries that follow a tick.
func (c *Chronicle) after(tick uint64) []entry {
	i, _ := slices.BinarySearchFunc(c.entries, tick, func(e entry, tick uint64) int { return cmp.Or(cmp.Compare(e.tick, tick), -1) })
	return c.entries[i:]
}

// between returns those after one tick, up to another.
func (c *Chronicle) between(after, through uint64) []entry {
	list := c.after(after)
	return list[:max(len(list)-len(c.after(through)), 0)]
}

// concerns reports whether an entry is for or by any of some seats.
func (c *Chronicle) concerns(e entry, seats []state.Seat) bool {
	return e.everyone || slices.ContainsFunc(seats, func(s state.Seat) bool { return slices.Contains(c.playersOf(e), s.Player) })
}

// commands counts a player's among some entries.
func (c *Chronicle) commands(entries []entry, p state.Player) (n uint64) {
	for _, e := range entries {
		if e.field == commandEntry && c.players[e.players.from] == p {
			n++
		}
	}
	return n
}

// extend adds what another has after this one's last tick, up to a tick.
func (c *Chronicle) extend(other *Chronicle, through uint64) {
	for _, e := range other.between(c.through, through) {
		c.add(e, other.playersOf(e), other.valueOf(e))
	}
	c.through = max(c.through, through)
}

// write encodes the entries that follow a tick. With seats, it has only the events for those, and names no players.
func (c *Chronicle) write(w *wire.Writer, after uint64, seats []state.Seat) {
	w.Wide(c.through)
	for _, e := range c.after(after) {
		if seats != nil && (e.field < 0 || !c.concerns(e, seats)) {
			continue
		}
		w.Bool(true)
		w.Uint(c.through - e.tick)
		w.Uint(uint64(e.field - kickEntry))
		model.WriteSource(w, e.source)
		if !w.Bool(e.everyone || seats != nil) {
			w.Uint(uint64(len(c.playersOf(e))))
			for _, p := range c.playersOf(e) {
				w.Uint(uint64(p))
			}
		}
		w.Uint(uint64(len(c.valueOf(e))))
		wire.Raw(w, c.valueOf(e))
	}
	w.Bool(false)
}

// read adds what write wrote, of a game with so many fields of events.
func (c *Chronicle) read(r *wire.Reader, fields int) {
	through := r.Wide()
	if through < c.through || through > state.MaxTick {
		r.Fail()
	}
	for earliest := c.through; r.Bool(); {
		e := entry{tick: through - uint64(r.Within(r.Uint(), int(min(through-earliest, 1<<30)))), field: r.Within(r.Uint(), fields-1-kickEntry) + kickEntry}
		e.source = model.ReadSource(r)
		e.everyone, e.players.from, e.value.from = r.Bool(), len(c.players), len(c.bytes)
		if !e.everyone {
			for range r.Within(r.Uint(), min(r.Left(), MaxPlayers)) {
				c.players = append(c.players, state.Player(r.Uint()))
			}
		}
		c.bytes = append(c.bytes, make([]byte, r.Within(r.Uint(), r.Left()/8))...)
		r.Raw(c.bytes[e.value.from:])
		e.players.to, e.value.to = len(c.players), len(c.bytes)
		if e.field < 0 && e.players.to != e.players.from+1 || len(c.entries) > 4*maxChronicle/entrySize {
			r.Fail()
			return
		}
		c.entries, earliest = append(c.entries, e), e.tick
	}
	if r.OK() {
		c.through = through
	}
}
