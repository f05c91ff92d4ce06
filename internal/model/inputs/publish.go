package inputs

import (
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// hostPlayer turns what one player gives into what the host tells.
type hostPlayer struct {
	*part
	given *track
	rates session.Rates
	// seen is the tick of the last change that has been looked at, and presses
	// counts those in them that no tick has taken yet.
	seen    uint64
	presses []int
}

// publish tells the players' inputs and commands up to a tick, standing in for those that are missing.
func (g *guest) publish(through uint64) {
	h := g.host
	for i := range g.players {
		p := &g.players[i]
		for p.told.newest < through {
			tick := p.told.newest + 1
			given := g.choose(i, tick)
			if !h.input.Equal(p.told.next()) {
				p.told.writeInput(h.script.about(&h.tape, entryInput, p.part), &h.script.stamp, tick, h.input)
			}
			if g.Playing() {
				g.passCommands(p, tick, g.lastCommands(tick, given))
			}
			if p.told.newest = tick; h.Config.Took != nil {
				h.Config.Took(p.player, tick, given)
			}
		}
	}
}

// ready is the last tick that can be published before it closes.
func (g *guest) ready() uint64 {
	if p := g.pledge; p != nil {
		return p.ready()
	}
	return g.voice.tick
}

// choose sets the host's scratch input to a player's for a tick, and returns up to which tick theirs have come.
func (g *guest) choose(local int, tick uint64) (given uint64) {
	h, p := g.host, &g.players[local]
	if g.pledge != nil {
		return g.pledge.choose(local, tick)
	}
	if p.take(h.input, tick, h.timing.Ticks(pressLife)); tick > p.given.newest {
		if !g.live() {
			h.input.Clear()
		}
		g.standIn(local, tick)
	}
	return p.given.newest
}

// lastCommands is the last of the guest's own ticks whose commands may run on a tick.
func (g *guest) lastCommands(tick, given uint64) uint64 {
	switch p := g.pledge; {
	case p == nil:
		return tick
	case tick <= p.benched:
		return 0
	}
	return given
}

// standIn sets the host's scratch input to the bot's, and tells its commands, if one plays for a player.
func (g *guest) standIn(local int, tick uint64) {
	h, p, u := g.host, &g.players[local], g.Understudy(local)
	if u == nil {
		return
	}
	h.input.Set(u.Input)
	for _, c := range u.Commands {
		command := note{tick: tick, kind: noteCommand, field: c.Field, data: string(c.Data), standIn: true}
		p.told.writeCommand(h.script.about(&h.tape, entryStandIn, p.part), &h.script.stamp, command)
	}
}

// take sets dst to the newest input that was given for a tick or before. Presses
// that came too late for their own ticks get the next ones.
func (p *hostPlayer) take(dst state.Record, tick, life uint64) {
	const most = 4
	given, presses := p.given, p.given.layout.Presses()
	last := given.find(tick)
	for i := given.find(p.seen); i <= last; i++ {
		for j := 0; j < len(presses) && given.ticks[i] > max(p.seen, model.Minus(tick, life)); j++ {
			p.presses[j] = min(p.presses[j]+int(given.change(i).Words[presses[j]]), most)
		}
	}
	p.seen = given.ticks[last]
	dst.Set(given.change(last))
	for j, word := range presses {
		dst.Words[word] = int64(min(p.presses[j], 1))
		p.presses[j] = max(p.presses[j]-1, 0)
	}
	given.trimInputs(tick)
}

// passCommands tells, for a tick, those that were given up to another. One that is
// over its rate waits, since a bad link can bunch up an honest client's.
func (g *guest) passCommands(p *hostPlayer, tick, through uint64) {
	h, passed, now := g.host, 0, g.host.Now
	if g.pledge != nil {
		now = h.timing.Start(tick) // or the moment of a reveal would choose the tick
	}
	for _, command := range p.given.commands {
		if command.tick > through || !p.rates.Allow(command.field, now) {
			break
		}
		command.tick = tick
		p.told.writeCommand(h.script.about(&h.tape, entryCommand, p.part), &h.script.stamp, command)
		passed++
	}
	p.given.commands = slices.Delete(p.given.commands, 0, passed)
}
