package inputs

import (
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// report is what a client says of its link and its machine.
type report struct {
	// need is the input delay that would spare it stalls under lockstep. Under
	// rollback in a mesh, it is the longest way to a peer, or zero if unknown.
	need time.Duration
	// pace is the most that it can keep up with.
	pace int
}

func (r report) write(w *wire.Writer) {
	w.Wide(uint64(r.need / time.Millisecond))
	w.Uint(uint64(fullPace - r.pace))
}

// voice is a client's tape as its host or a peer hears it.
type voice struct {
	playback
	tracks []*track // of its players
	stamp  stamp
	report report
	// resting is the tick after which the client said that it gives no more for now.
	resting uint64
	// latest is the last tick that it may speak of.
	latest uint64
	// pledge is set under commit and reveal. The tape's tick is then the last that is sealed.
	// As an interface, it keeps the host's code out of a client.
	pledge entries
}

func newVoice(plan *state.Plan, players int) *voice {
	v := &voice{report: report{pace: fullPace}}
	for range players {
		v.tracks = append(v.tracks, newTrack(plan))
	}
	return v
}

// entry implements entries.
func (v *voice) entry(kind uint64, r *wire.Reader) {
	if v.pledge != nil && kind != entryReport && kind != entryRest {
		v.pledge.entry(kind, r)
		return
	}
	switch kind {
	case entryInput, entryCommand:
		local := r.Within(r.Bits(slotBits(len(v.tracks))), len(v.tracks)-1)
		if !r.OK() {
			return
		}
		t := v.tracks[local]
		t.read(kind, r, &v.stamp)
		if uint64(v.stamp) > v.latest+1 || kind == entryCommand && t.flooded() {
			r.Fail()
		}
	case entryReport:
		v.report = report{readDelay(r), fullPace - r.Within(r.Uint(), fullPace-leastPace)}
	case entryRest:
		v.resting = v.stamp.read(r)
	default:
		r.Fail()
	}
}

// hear takes an update.
func (v *voice) hear(data []byte) error {
	v.update(data, v)
	return v.finish()
}

// hearMessage takes a message of the kind msgTape.
func (v *voice) hearMessage(r *wire.Reader) error {
	v.message(r, v)
	return v.finish()
}

func (v *voice) finish() error {
	if !v.OK() && slices.ContainsFunc(v.tracks, (*track).flooded) {
		return fmt.Errorf("%w: more commands wait than the host holds", model.ErrRateLimited)
	}
	if v.tick > v.latest {
		v.Fail()
	}
	for i := 0; i < len(v.tracks) && v.OK() && v.pledge == nil; i++ {
		v.tracks[i].newest = v.tick
	}
	return v.Err()
}
