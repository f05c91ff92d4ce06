package replay

import (
	"encoding/binary"

	"github.com/sametick/sametick/internal/state"
)

// SeeAs has the View show what a player was shown, or with zero the whole State
// again. Like Seek, it goes back to the start of the tick, and clears any error.
func (p *Playback) SeeAs(viewer state.Player) (err error) {
	var l *lens
	if viewer != 0 && hasLens(p.file.Model) {
		if l, err = newLens(p.file, p.rules, p.to.types, viewer); err != nil {
			return err
		}
	}
	if p.lens, p.seer, p.reel.sights = l, viewer, nil; l != nil {
		p.reel.sights = new(answers)
	}
	p.reel.block = place{}
	return p.Seek(p.Tick())
}

// shown is the World that the View makes its way to.
func (p *Playback) shown() *state.World {
	if p.lens != nil {
		return p.lens.World.World
	}
	return p.to.World.World
}

// sortEvents takes those of the reel's tick that the player got. They are due now
// if the player predicted their source, and otherwise are held until its moment.
func (p *Playback) sortEvents() error {
	if err := p.catchUp(); err != nil {
		return err
	}
	l, t := p.lens, &p.reel.tick
	l.look(p.to.World)
	return p.reel.damaged(each(t.sections[eventsSection], eventsOf(len(p.to.types.Events)), func(e event) error {
		prompt := e.source == 0 || !l.culls
		if store, i := p.to.Find(e.source); store != nil {
			form, sees := l.sees(store, i)
			if prompt = form.Exact() || !l.culls; !sees && !e.private {
				return nil
			}
		} else if store, i := p.from.Find(e.source); store != nil && store.Meta()[i].Predicted {
			prompt = true
		}
		list := &p.held
		if prompt {
			list = &p.due
		}
		p.scratch = e.append(p.scratch[:0])
		*list = appendBytes(binary.AppendUvarint(*list, t.number), p.scratch)
		return nil
	}))
}

// release makes due the held events whose moment has come, or all that there is no more time or room for.
func (p *Playback) release() {
	if p.lens == nil {
		return
	}
	all, rest := p.Tick() == p.file.Ticks || len(p.held) >= maxDue/2, p.held
	for c := (cursor{in: rest}); c.more() && (c.uvarint()*state.Subticks <= p.lens.moment || all); rest = c.in {
		c.bytes()
	}
	p.due = append(p.due, p.held[:len(p.held)-len(rest)]...)
	p.held = append(p.held[:0], rest...)
}
