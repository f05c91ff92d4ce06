package inputs

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

const (
	// A client that desyncs again and again is answered ever less often, between these.
	shortestInquestGap, longestInquestGap = time.Second, 16 * time.Second
	// maxTrail is the most hashes in a client's report.
	maxTrail = 1024
)

// inquest is a host's side of a desync. The client sends its recent hashes; the
// host sends its State on the first tick that differs; the client takes that, and
// sends back how its own differed.
type inquest struct {
	first  uint64 // the tick of the first of the hashes
	hashes []uint64
	// truth is the State that was sent, until the client has answered.
	truth    *model.World
	out, in  parcel
	limit    int
	last     time.Duration // when the last was answered
	gap      time.Duration
	deadline time.Duration // for the next piece of the client's answer
}

func (q *inquest) open(g *guest, r *wire.Reader) error {
	if q.hashes != nil || q.truth != nil || !g.welcomed {
		return errors.New("a desync was reported out of turn")
	}
	q.first, q.hashes = r.Wide(), make([]uint64, r.Within(r.Wide(), maxTrail))
	for i := range q.hashes {
		q.hashes[i] = r.Bits(64)
	}
	g.host.Counts.Desyncs++
	return r.Err()
}

func (q *inquest) tend(g *guest) error {
	h := g.host
	if q.hashes != nil && (q.gap == 0 || h.Now-q.last >= q.gap) {
		if err := q.answer(h); err != nil {
			return err
		}
	}
	if len(q.out) > 0 {
		q.deadline = h.Now + h.Config.ResumeWindow
	} else if q.truth != nil && h.Now > q.deadline {
		q.conclude(g, nil)
		g.Dismiss(sametick.Desynced, model.Because(model.ErrDesynced, "and it did not take the host's in time"))
	}
	g.CheckSent(q.out.feed(g.Conn, &h.Out))
	return nil
}

// answer picks the first tick that differs, or the present one if that is gone.
func (q *inquest) answer(h *Host) error {
	chain := h.chain
	for i, hash := range q.hashes {
		if s, kept := h.archive.sumsOf(q.first + uint64(i)); kept && s.hash != hash {
			if q.truth = h.archive.rebuild(h, s); q.truth != nil {
				chain = s.chain
			}
			break
		}
	}
	if q.truth == nil {
		q.truth = h.Config.Rules.NewWorld(state.Deciding)
		if err := q.truth.CopyFrom(h.World()); err != nil {
			return err
		}
	}
	if q.gap = min(2*q.gap, longestInquestGap); q.gap == 0 || h.Now-q.last > 4*longestInquestGap {
		q.gap = shortestInquestGap
	}
	h.Out.Reset()
	h.Out.Bits(chain, 64)
	err := q.truth.WriteState(&h.Out, nil)
	q.out, q.hashes, q.last, q.deadline = slices.Clone(h.Out.Bytes()), nil, h.Now, h.Now+h.Config.ResumeWindow
	q.limit = evidenceLimit(len(q.out))
	return err
}

// evidenceLimit is the most bytes of a client's answer to a State of a size.
func evidenceLimit(size int) int { return 2*size + 64<<10 }

// hear takes a piece of the client's answer.
func (q *inquest) hear(g *guest, r *wire.Reader) error {
	if q.truth == nil {
		return errors.New("a State came that was not asked for")
	}
	q.deadline = g.host.Now + g.host.Config.ResumeWindow
	if whole, err := q.in.gather(r, q.limit); err != nil || !whole {
		return err
	}
	var theirs *model.World
	var err error
	if patch := wire.NewReader(q.in); patch.Bool() {
		theirs = g.host.Config.Rules.NewWorld(state.Deciding)
		err = cmp.Or(theirs.CopyFrom(q.truth.World), theirs.ReadState(&patch))
	}
	if err == nil {
		q.conclude(g, theirs)
	}
	return err
}

func (q *inquest) conclude(g *guest, theirs *model.World) {
	h := g.host
	d := model.Explain(q.truth.World, inner(theirs), g.Player(), true)
	q.truth, q.in, q.out = nil, nil, nil
	h.Config.Log.Warn("a client desynced", "player", d.Player, "tick", d.Tick, "difference", d.Text)
	if h.Config.Hooks.Desync(d); h.Config.Turns.DropDesynced {
		g.Dismiss(sametick.Desynced, model.Because(model.ErrDesynced, "on tick %d, in %s", d.Tick, cmp.Or(d.Path, "a field that is not known")))
	}
}
