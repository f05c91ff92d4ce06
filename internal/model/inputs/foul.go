package inputs

import "github.com/sametick/sametick/internal/state"

// Foul is where the lab makes a client cheat. Any of it may be nil.
type Foul struct {
	// Hold lowers the tick up to which inputs are about to be given.
	Hold func(through uint64) uint64
	// Choose may change a tick's input as it is given.
	Choose func(tick uint64, input state.Record)
	// Reveal returns what to reveal to the peers, or to the host, for the moves of the run from a tick.
	Reveal func(first uint64, moves []byte, toPeers bool) []byte

	// twin, if set, is the giver whom the peers hear, and retell follows each tick that is given.
	twin   *giver
	retell func()
}

func (f *Foul) reveal(v reveal, toPeers bool) reveal {
	if f.Reveal != nil {
		v.moves = f.Reveal(v.first, v.moves, toPeers)
	}
	return v
}

// Sealed reports that the match has commit and reveal.
func (c *Client) Sealed() bool { return c.giver.sealer != nil }

// Heard returns what the client has of a player's input for a tick, until the next call, and whether it has any.
func (c *Client) Heard(p state.Player, tick uint64) (state.Record, bool) {
	if part := c.script.playing(p); part != nil && tick <= part.told.newest {
		return part.told.at(tick), true
	}
	if t := c.heard[p]; t != nil && tick <= t.newest {
		return t.at(tick), true
	}
	return state.Record{}, false
}

// Retell has a client without commit and reveal tell its peers the inputs that
// alter makes of its first player's. It hangs up on them, to start its story afresh.
func (c *Client) Retell(alter func(tick uint64, input state.Record)) {
	g, plan := &c.giver, c.script.plan
	twin := &giver{input: plan.Input.NewRecord()}
	for range g.tracks {
		twin.tracks = append(twin.tracks, newTrack(plan))
	}
	c.mesh.close()
	c.Foul.twin, c.Foul.retell = twin, func() {
		twin.input.Set(g.tracks[0].at(g.newest))
		alter(g.newest, twin.input)
		twin.put(0, g.newest)
		twin.reach(g.newest)
		twin.trim(c.script.closed)
	}
}
