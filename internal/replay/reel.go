package replay

import (
	"cmp"
	"errors"
	"fmt"
)

// reel moves through a File's ticks, with no need of the game.
type reel struct {
	file         *File
	state, seats film
	tick         tick // whose sections last until the next begin or seek
	// sights, unless it is nil, gets those of each tick that next goes through.
	sights *answers

	block place
	body  []byte
	rest  cursor
}

func newReel(f *File) *reel {
	tables, _, _ := f.outline.Names()
	return &reel{file: f, state: film{tables: 1 + len(tables), limit: maxState}, seats: film{tables: 1, limit: maxSeats}}
}

// damaged places a fault in the present tick.
func (r *reel) damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w in the block at byte %d, at tick %d: %w", ErrDamaged, r.block.at, r.tick.number, cause)
}

func (r *reel) load(p place) (err error) {
	r.block = p
	r.body, err = r.file.body(p, r.body)
	r.rest = cursor{in: r.body}
	return err
}

// seek goes to the end of a tick. It reads on from the present one if that is no further.
func (r *reel) seek(tick uint64) (err error) {
	start := tick
	if r.sights != nil { // a key has none
		start -= min(tick, 1)
	}
	if key := r.file.keyFor(start); r.block.kind == 0 || tick < r.tick.number || key.tick > r.tick.number {
		err = r.loadKey(key)
	}
	for err == nil && r.tick.number < tick {
		err = r.next()
	}
	return err
}

func (r *reel) loadKey(p place) error {
	if err := r.load(p); err != nil {
		return err
	}
	r.tick = tick{number: p.tick, hash: r.rest.uint64()}
	if r.sights != nil {
		r.sights.reset()
	}
	r.seats.reset()
	r.state.reset()
	seats := r.rest.bytes()
	patch := r.rest.take(uint64(len(r.rest.in)))
	return cmp.Or(r.damaged(cmp.Or(r.rest.err(), r.seats.apply(seats))), r.patch(patch))
}

func (r *reel) patch(patch []byte) error {
	err := r.state.apply(patch)
	if len(r.state.table(0)) != 1 {
		err = errMalformed
	}
	return r.damaged(err)
}

// begin reads the next tick, and takes the State and the seats up to its Step.
func (r *reel) begin() error {
	for r.tick.number == r.block.tick {
		p, err := r.file.frameAt(r.block.end(), r.tick.number)
		if err != nil {
			return err
		}
		if r.block = p; p.kind == ticksBlock {
			if err := r.load(p); err != nil {
				return err
			}
		}
	}
	r.tick.number++
	if r.tick.read(&r.rest); r.rest.failed || r.tick.number == r.block.tick && r.rest.more() {
		return r.damaged(errMalformed)
	}
	return cmp.Or(r.damaged(r.seats.apply(r.tick.sections[seatsSection])), r.patch(r.tick.sections[beforeSection]))
}

// next goes through the whole of the next tick.
func (r *reel) next() error {
	if err := r.begin(); err != nil {
		return err
	}
	if r.sights != nil {
		if err := r.sights.read(r.tick.sections[sightsSection], &r.state.image); err != nil {
			return r.damaged(err)
		}
	}
	return cmp.Or(r.patch(r.tick.sections[stepSection]), r.patch(r.tick.sections[afterSection]))
}

// checkKey compares the key of the present tick, if it has one, with what the
// ticks have built. It ends the life of the tick's sections.
func (r *reel) checkKey() error {
	key := r.file.keyFor(r.tick.number)
	if key.tick != r.tick.number {
		return nil
	}
	sum := func() [3]uint64 { return [...]uint64{r.tick.hash, r.state.sum(), r.seats.sum()} }
	built := sum()
	if err := r.loadKey(key); err != nil || sum() == built {
		return err
	}
	return r.damaged(errors.New("its State is not the one that the ticks before it lead to"))
}
