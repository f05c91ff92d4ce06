package replay

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// One Update moves on by at most longestStride of the match, and stops early
// when it has maxDue bytes of events. So it drops none, and its work is bounded.
const (
	longestStride = 10 * time.Second
	maxDue        = 8 << 20
)

// maxSpeed is the fastest that a replay plays.
const maxSpeed = 1000

// ErrReadOnly answers whatever is sent into a replay.
var ErrReadOnly = errors.New("a replay takes no commands or messages")

// Playback shows a replay in a View. It has no clock: Update is handed the time.
type Playback struct {
	Paused bool

	file       *File
	reel       *reel
	to         *stage       // the first tick at or after the position
	from, view *model.World // from is the tick before
	viewer     state.Player // who gets private events, unless there is a seer
	rules      *model.Rules

	// These serve SeeAs. The lens is nil under a model that hides nothing.
	seer          state.Player // whose eyes the View looks through, or zero
	lens          *lens
	held, scratch []byte // held is like due, for the events that come late

	position float64 // in ticks
	speed    float64
	now      time.Duration
	running  bool // now is set
	err      error

	pending bool   // the reel's tick has not given its events
	due     []byte // for each tick, its number and its section of events
	serial  uint64
}

// NewPlayback shows tick zero. A viewer who is not zero gets no events that were private to others.
func NewPlayback(f *File, rules *model.Rules, viewer state.Player) (*Playback, error) {
	types := f.outline.For(rules.Plan)
	err := f.checkGame(rules)
	for _, t := range slices.Concat([]*state.Transcoder{types.Constants, types.Globals}, types.Tables, types.Events) {
		err = cmp.Or(err, t.Err)
	}
	if err != nil {
		return nil, err
	}
	p := &Playback{
		rules: rules, file: f, reel: newReel(f), from: rules.NewWorld(state.Viewing), view: rules.NewWorld(state.Viewing), viewer: viewer, speed: 1,
	}
	p.view.Send = func(state.Player, *state.Field, state.Ref) error { return ErrReadOnly }
	if p.to, err = newStage(f, rules, &types, state.Viewing); err == nil {
		err = p.Seek(0)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// View is the same World for as long as the Playback lasts.
func (p *Playback) View() *state.World { return p.view.World }

// Tick is the last that the position has reached.
func (p *Playback) Tick() uint64 { return uint64(p.position) }

// SetSpeed sets the seconds of the match that play in a second.
func (p *Playback) SetSpeed(speed float64) error {
	if inRange := speed > 0 && speed <= maxSpeed; !inRange {
		return fmt.Errorf("a speed of %v is out of range; use above 0 and up to %d", speed, maxSpeed)
	}
	p.speed = speed
	return nil
}

// Seek shows the end of a tick, or of the last, without the events on the way.
func (p *Playback) Seek(tick uint64) error {
	tick = min(tick, p.file.Ticks)
	p.position, p.pending, p.running, p.due = float64(tick), false, false, p.due[:0]
	if p.held = p.held[:0]; p.err != nil {
		p.reel.block = place{}
	}
	if p.err = p.reel.seek(tick); p.err == nil {
		p.err = p.load()
	}
	if p.err == nil {
		p.err = p.show()
	}
	return p.err
}

// Update moves on by the time since the last call. At the end it returns
// model.ErrEnded or ErrTruncated. Any error lasts until the next Seek.
func (p *Playback) Update(now time.Duration) error {
	if p.view.EndTick(); p.err != nil {
		return p.err
	}
	if p.running && !p.Paused && now > p.now {
		stride := min((now-p.now).Seconds()*p.speed, longestStride.Seconds()) * float64(p.file.TickRate)
		p.position = min(p.position+stride, float64(p.file.Ticks))
		if p.err = p.advance(); p.err == nil {
			p.err = p.show()
		}
	}
	if !p.running || now > p.now {
		p.now, p.running = now, true
	}
	switch {
	case p.err != nil || p.Tick() < p.file.Ticks:
		return p.err
	case p.file.Truncated:
		return fmt.Errorf("%w after tick %d: its recording was interrupted", ErrTruncated, p.file.Ticks)
	}
	return model.ErrEnded
}

// advance brings the reel and the two Worlds to the position.
func (p *Playback) advance() error {
	r, target := p.reel, uint64(math.Ceil(p.position))
	for p.due = p.due[:0]; r.tick.number < target; p.pending = true {
		if err := p.collect(); err != nil {
			return err
		}
		if len(p.due)+len(p.held) >= maxDue {
			p.position = float64(r.tick.number)
			break
		}
		if r.tick.number == target-1 {
			if err := cmp.Or(p.catchUp(), p.from.CopyFrom(p.shown())); err != nil {
				return err
			}
		}
		if err := r.next(); err != nil {
			p.position = float64(p.view.Tick)
			return err
		}
	}
	if p.Tick() == r.tick.number {
		if err := p.collect(); err != nil {
			return err
		}
	}
	defer p.release()
	return p.catchUp()
}

func (p *Playback) catchUp() error {
	if p.to.Tick == p.reel.tick.number {
		return nil
	}
	return p.load()
}

func (p *Playback) load() error {
	if err := p.to.load(p.reel); err != nil || p.lens == nil {
		return err
	}
	return p.lens.focus(p.reel, p.to)
}

func (p *Playback) collect() (err error) {
	switch t := &p.reel.tick; {
	case !p.pending || len(t.sections[eventsSection]) == 0:
	case p.lens != nil:
		err = p.sortEvents()
	default:
		p.due = appendBytes(appendNumbers(p.due, t.number), t.sections[eventsSection])
	}
	p.pending = false
	return err
}

// show builds the View, with the events that are due.
func (p *Playback) show() error {
	err := p.view.ShowBetween(p.from.World, p.shown(), 1-(float64(p.to.Tick)-p.position))
	room := worldRoom
	for c := (cursor{in: p.due}); c.more() && err == nil; {
		// This does without each, whose cursor is allocated.
		tick, events := c.uvarint(), cursor{in: c.bytes()}
		for events.more() && err == nil {
			if e := readEvent(&events, len(p.to.types.Events)); !events.failed {
				err = p.emit(e, tick, &room)
			}
		}
		err = cmp.Or(err, events.err())
	}
	return valueError(p.to.Tick, err)
}

func (p *Playback) emit(e event, tick uint64, room *state.Room) error {
	t := p.to.types.Events[e.field]
	if viewer := cmp.Or(p.seer, p.viewer); t.Field == nil || viewer != 0 && !e.reaches(viewer) {
		return nil
	}
	p.serial++
	return addEntry(p.view.Events[t.Field.Index], t, state.Entry{Source: e.source, Tick: tick, Serial: p.serial, First: true}, e.value, room)
}
