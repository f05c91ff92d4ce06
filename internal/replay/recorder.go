package replay

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// When blocks are written.
const (
	blocksPerSecond = 2
	fullBlock       = 4 << 20 // bytes

	// A key follows when the ticks since the last are keyRatio times its size and
	// at least keySpacing bytes, or else after keySeconds.
	keyRatio   = 16
	keySpacing = 256 << 10
	keySeconds = 30
)

// Recorder writes a match as a host runs it. After an error it does nothing, so
// the match goes on and the file is cut off there.
type Recorder struct {
	// Failed, if set, hears of the error at once, on the host's goroutine.
	Failed func(error)
	// LastStep is the tick after which the host runs no Step, for the lab.
	LastStep uint64

	rules    *model.Rules
	out      sink
	types    state.Transcoders
	err      error
	rate     uint64
	keyEvery uint64 // ticks, at most

	state, seats, spare, spareSeats image
	tick                            tick
	open                            bool // between BeforeStep and AfterTick
	emitted                         [afterStep][]int
	witness                         witness
	value, recipients               []byte // scratch

	violations int
	unwritten  []byte // the violations that wait for a block

	body              []byte
	recorded, flushed uint64 // ticks
	key               struct {
		tick        uint64
		size, since int
	}
}

// NewRecorder returns a Recorder that compresses and writes on a goroutine of
// its own, and gives up if that falls far behind. Close must follow.
func NewRecorder(rules *model.Rules, out io.Writer) *Recorder {
	return &Recorder{LastStep: math.MaxUint64, rules: rules, out: newSpooler(out)}
}

// NewWaitingRecorder returns one that writes on the tick, which suits virtual
// time. It writes nothing unless a tick or the end is recorded.
func NewWaitingRecorder(rules *model.Rules, out io.Writer) *Recorder {
	return &Recorder{LastStep: math.MaxUint64, rules: rules, out: &packer{out: out, late: true}}
}

func (r *Recorder) fail(err error) {
	if err == nil || r.err != nil {
		return
	}
	if r.err = fmt.Errorf("the recording stopped at tick %d: %w", r.recorded, err); r.Failed != nil {
		r.Failed(r.err)
	}
}

// Start writes the header and the first State.
func (r *Recorder) Start(w *state.World, m sametick.Model) { r.start(w, m.String()) }

func (r *Recorder) start(w *state.World, model string) {
	h := Header{
		Game: r.rules.Name, Version: r.rules.Version, Model: model, Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Schema: w.Plan.Schema, TickRate: w.TickRate, Seed: w.Seed, Settings: w.Settings.Values, secret: w.Secret, outline: w.Plan.Outline(),
	}
	for _, store := range w.Tables {
		h.policies = append(h.policies, store.Policy)
	}
	r.types, r.rate = h.outline.For(w.Plan), uint64(w.TickRate)
	r.keyEvery = cmp.Or(r.keyEvery, keySeconds*r.rate)
	r.witness.init(&r.types)
	r.seats.endTable()
	var err error
	h.constants, err = r.types.Constants.Append(nil, w.Root())
	r.body = h.append(r.body)
	if unfit := new(Header).read(r.body); err == nil && unfit != nil {
		err = fmt.Errorf("the game's settings or types are past a replay's limits: %w", unfit)
	}
	r.fail(cmp.Or(err, r.state.capture(w, &r.types)))
	r.tick.hash = w.Hash()
	r.put(headerBlock)
	r.putKey()
}

// BeforeStep notes all that Step is about to be given.
func (r *Recorder) BeforeStep(w *state.World) {
	if w.Tick != r.recorded+1 {
		r.fail(fmt.Errorf("tick %d came next", w.Tick))
	}
	if r.err != nil {
		return
	}
	t := &r.tick
	for i := range t.sections {
		t.sections[i] = t.sections[i][:0]
	}
	r.open = true
	r.noteSeats(w)
	r.noteLists(w)
	r.noteWrites(w, beforeSection)
	r.countEvents(w, beforeStep)
	r.witness.watch(w)
}

// AfterStep notes what Step saw and wrote.
func (r *Recorder) AfterStep(w *state.World) {
	r.witness.leave(w)
	if r.err != nil {
		return
	}
	t := &r.tick
	switch t.step = stepRan; {
	case w.Tick > r.LastStep:
		t.step = stepSkipped
	case r.witness.blind:
		t.step = stepBlind
	default:
		t.sections[sightsSection] = r.witness.append(t.sections[sightsSection], &r.state)
	}
	r.noteWrites(w, stepSection)
	r.countEvents(w, duringStep)
}

// AfterTick completes the tick.
func (r *Recorder) AfterTick(w *state.World) {
	if r.err != nil {
		return
	}
	r.noteWrites(w, afterSection)
	r.noteEvents(w)
	r.endTick(w)
}

// End notes that the match is over, unless it failed within a tick. What hooks
// wrote to w after the last tick makes one more, with no Step.
func (r *Recorder) End(w *state.World) {
	if r.open || r.err != nil {
		return
	}
	r.tick = tick{step: stepSkipped, hash: r.tick.hash}
	if r.noteWrites(w, afterSection); len(r.tick.sections[afterSection]) > 0 {
		r.endTick(w)
	}
	r.flush()
	r.body = (&Ending{w.Ended, w.Results}).append(r.body)
	r.put(endBlock)
}

// Close waits until all is written, and returns the error that stopped the
// recording. Without End, the replay is cut off after its last whole tick.
func (r *Recorder) Close() error {
	r.flush()
	r.fail(r.out.close())
	return r.err
}

func (r *Recorder) endTick(w *state.World) {
	if r.err != nil {
		return
	}
	r.tick.hash, r.open = w.Hash(), false
	r.body = r.tick.append(r.body)
	if r.recorded++; (r.recorded-r.flushed)*blocksPerSecond < r.rate && len(r.body) < fullBlock {
		return
	}
	r.flush()
	if r.key.since >= max(keyRatio*r.key.size, keySpacing) || r.recorded-r.key.tick >= r.keyEvery {
		r.putKey()
	}
}

func (r *Recorder) flush() {
	if r.recorded > r.flushed {
		r.flushed, r.key.since = r.recorded, r.key.since+len(r.body)
		r.put(ticksBlock)
	}
	r.flushViolations()
}

func (r *Recorder) putKey() {
	r.body = binary.LittleEndian.AppendUint64(r.body, r.tick.hash)
	r.value = appendPatch(r.value[:0], &image{}, &r.seats)
	r.body = appendPatch(appendBytes(r.body, r.value), &image{}, &r.state)
	r.key.tick, r.key.size, r.key.since = r.recorded, len(r.body), 0
	r.put(keyBlock)
}

func (r *Recorder) put(kind byte) {
	var err error
	if r.err == nil {
		r.body, err = r.out.put(block{kind, r.recorded, r.body})
	}
	r.fail(err)
}
