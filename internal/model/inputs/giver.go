package inputs

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// giver turns the frames of a client's players into one input for each tick, on
// a tape for the host and the peers.
type giver struct {
	tape    tape
	mark    wire.Writer // a client has nothing to add to its tick
	stamp   stamp
	pads    []model.Pad
	tracks  []*track
	input   state.Record // scratch
	waiting []waitingCommand
	newest  uint64
	gaveAt  time.Duration
	resting bool
	told    report
}

type waitingCommand struct {
	local int
	note
}

func newGiver(c *Client) giver {
	plan := c.script.plan
	g := giver{input: plan.Input.NewRecord(), resting: true, told: report{pace: fullPace}}
	for _, p := range c.Players() {
		c.heard[p] = newTrack(plan)
		g.pads, g.tracks = append(g.pads, model.NewPad(plan.Input)), append(g.tracks, c.heard[p])
	}
	return g
}

func (g *giver) take(c *Client, inputs []state.Ref) {
	for i := range g.pads {
		if c.Now-g.gaveAt > pressLife+c.timing.tick {
			g.pads[i].Forget() // they would be a surprise once the match moves again
		}
		g.pads[i].Take(inputs[i])
	}
}

func (g *giver) about(kind uint64, local int) *wire.Writer {
	w := g.tape.entry(kind)
	w.Bits(uint64(local), slotBits(len(g.tracks)))
	return w
}

func (g *giver) put(local int, tick uint64) {
	if t := g.tracks[local]; !g.input.Equal(t.next()) {
		t.writeInput(g.about(entryInput, local), &g.stamp, tick, g.input)
	}
}

// give gives the inputs up to a tick. If that is far ahead, the players did
// nothing until shortly before it.
func (g *giver) give(c *Client, through uint64) {
	if through <= g.newest {
		return
	}
	if first := through - min(c.timing.ticks(maxCatchUp), through); g.resting || first > g.newest {
		if g.resting {
			first = through - 1
		}
		g.skip(first)
	}
	for g.resting, g.gaveAt = false, c.Now; g.newest < through; {
		for i := range g.pads {
			g.pads[i].Give(g.input)
			c.Config.Lies.Forge(g.input)
			g.put(i, g.newest+1)
		}
		g.flushCommands()
		g.reach(g.newest + 1)
		c.noteGiven(g.newest)
	}
	c.revised = c.revised || c.timeline.head().Tick > c.timeline.final
}

// skip gives zero inputs up to a tick.
func (g *giver) skip(through uint64) {
	if through <= g.newest {
		return
	}
	g.input.Clear()
	for i := range g.tracks {
		g.put(i, g.newest+1)
	}
	g.reach(through)
}

func (g *giver) reach(tick uint64) {
	g.newest = tick
	for _, t := range g.tracks {
		t.newest = tick
	}
}

// flushCommands gives some that wait with the next tick: at least one, and no
// more than one message can hold.
func (g *giver) flushCommands() {
	n := 0
	for start := g.tape.end(); n < len(g.waiting) && (n == 0 || g.tape.end()-start+8*uint64(len(g.waiting[n].data)) < 8*maxBatch); n++ {
		command := g.waiting[n]
		command.tick = g.newest + 1
		g.tracks[command.local].writeCommand(g.about(entryCommand, command.local), &g.stamp, command.note)
	}
	g.waiting = slices.Delete(g.waiting, 0, n)
}

const maxBatch = 2 << 10

// rest tells the host not to wait for more inputs, until some come.
func (g *giver) rest() {
	g.flushCommands()
	if !g.resting {
		g.resting = true
		g.stamp.write(g.tape.entry(entryRest), g.newest)
	}
}

func (g *giver) report(r report) {
	g.told = r
	r.write(g.tape.entry(entryReport))
}

func (g *giver) trim(keep uint64) {
	for _, t := range g.tracks {
		t.trim(keep)
	}
}

// serve sends what is due on one connection.
func (g *giver) serve(c *Client, to *cursor) (err error) {
	interval := c.timing.interval(to.conn.RTT())
	if g.newest >= to.sent.tick+interval || to.overdue(c.Now, c.timing.start(interval), &g.tape, g.newest) {
		_, err = to.send(c.Now, &c.Out, &g.tape, g.newest, &g.mark)
	}
	if err == nil && to.backlogged(&g.tape) {
		err = to.hand(&c.Out, &g.tape, g.newest, &g.mark)
	}
	return err
}
