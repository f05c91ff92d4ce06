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
	sealer  *sealer // nil without commit and reveal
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
		if c.Now-g.gaveAt > pressLife+c.timing.Tick {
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
	if t := g.tracks[local]; g.sealer != nil {
		t.add(tick, g.input)
		g.sealer.put(local, tick, g.input)
	} else if !g.input.Equal(t.next()) {
		t.writeInput(g.about(entryInput, local), &g.stamp, tick, g.input)
	}
}

// give gives the inputs up to a tick. If that is far ahead, the players did
// nothing until shortly before it.
func (g *giver) give(c *Client, through uint64) {
	if c.Foul.Hold != nil {
		through = c.Foul.Hold(through)
	}
	if through <= g.newest {
		return
	}
	if first := model.Minus(through, c.timing.Ticks(maxCatchUp)); g.resting || first > g.newest {
		if g.resting {
			first = through - 1
		}
		g.skip(first)
	}
	for g.resting, g.gaveAt = false, c.Now; g.newest < through; {
		for i := range g.pads {
			g.pads[i].Give(g.input)
			c.Config.Lies.Forge(g.input)
			if c.Foul.Choose != nil {
				c.Foul.Choose(g.newest+1, g.input)
			}
			g.put(i, g.newest+1)
		}
		if g.sealer != nil {
			g.sealer.endTick(g, g.newest+1)
		} else {
			g.flushCommands()
			g.reach(g.newest + 1)
		}
		if c.Foul.retell != nil {
			c.Foul.retell()
		}
		c.noteGiven(g.newest)
	}
	c.revised = c.revised || c.timeline.head().Tick > c.timeline.final
}

// skip gives zero inputs up to a tick.
func (g *giver) skip(through uint64) {
	if through <= g.newest {
		return
	}
	if g.sealer != nil {
		g.sealer.seal(g) // the gap to the next run says as much
	} else {
		g.input.Clear()
		for i := range g.tracks {
			g.put(i, g.newest+1)
		}
	}
	g.reach(through)
}

func (g *giver) reach(tick uint64) {
	g.newest = tick
	for _, t := range g.tracks {
		t.newest = tick
	}
}

// flushCommands gives waiting commands with the next tick: at least one, and no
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

// maxBatch is about the most bytes of commands that go with one tick.
const maxBatch = 2 << 10

// rest tells the host not to wait for more inputs, until some come.
func (g *giver) rest() {
	if g.sealer == nil {
		g.flushCommands()
	} else if g.sealer.flush(g) {
		g.resting = false // the rest starts later
	}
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

// serve sends what is due of a tape, which is complete up to a tick, on one connection.
func (c *Client) serve(to *cursor, t *tape, tick uint64) (err error) {
	interval, mark := c.timing.interval(to.conn.RTT()), &c.giver.mark
	urgent := c.Sealed() && t.end() > to.sent.position // the runs set the pace
	if urgent || tick >= to.sent.tick+interval || to.overdue(c.Now, c.timing.Start(interval), t, tick) {
		_, err = to.send(c.Now, &c.Out, t, tick, mark)
	}
	if err == nil && to.backlogged(t) {
		err = to.hand(&c.Out, t, tick, mark)
	}
	return err
}
