package snapshots

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// logEntry is what one snapshot did with each link of a table that rewinds.
type logEntry struct {
	tick  uint64
	links []logged
}

// logged is a link's form, with one of these above it, or zero.
type logged uint8

const (
	loggedHeld   logged = 1 << 2 // not sent, and the client has an earlier sample
	loggedSent   logged = 2 << 2
	loggedAbsent logged = 3 << 2
	loggedForm   logged = 3
)

// record logs the snapshot that has just been encoded.
func (t *feedTable) record(tick uint64) {
	e := &t.log[tick&uint64(len(t.log)-1)]
	e.tick, e.links = tick, slices.Grow(e.links[:0], cap(t.links))[:len(t.links)]
	for i := range t.links {
		l := &t.links[i]
		switch sent := t.draft.wanted.has(i); {
		case sent && l.presence == present:
			e.links[i] = loggedSent | logged(l.form)
		case sent:
			e.links[i] = loggedAbsent
		case l.presence == present && l.acked[0] != 0:
			e.links[i] = loggedHeld | logged(l.form)
		default:
			e.links[i] = 0
		}
	}
}

// hostSight is a state.Sight that rebuilds, from the log and the ledger, the
// samples that a client had of each row.
type hostSight struct {
	guest  *guest
	table  *feedTable
	moment moment
	// earliest is the furthest back that any row may be shown, in subticks.
	earliest uint64
	predicts bool // whether the client predicts at all

	found []heading // the newest first
	track track
}

// sight serves SeenBy on the host.
func (h *Host) sight(p state.Player, table int) state.Sight {
	g := h.player(p)
	if !h.stepping || g == nil || g.sent == 0 || g.off&sametick.Rewind != 0 || h.timing.maxRewind == 0 {
		return nil
	}
	now, s := h.Live.Tick*subticks, &h.tables[table].sight
	s.guest, s.table, s.moment, s.predicts = g, &g.tables[table], g.inputs.used.saw, g.off&sametick.Predict == 0
	s.earliest = model.Minus(now, h.timing.subticks(g.allowedRewind()))
	s.moment.newest = min(s.moment.newest, g.sent)
	if s.moment.time = min(s.moment.time, now); s.moment.time < s.earliest {
		s.moment = s.clamped()
	}
	return s
}

// allowedRewind is as far back as the player's link explains, and the match allows.
func (g *guest) allowedRewind() time.Duration {
	h := g.host
	rtt, waited := g.Conn.RTT(), h.Now-g.inputs.used.at
	interval := time.Duration(h.timing.snapshotInterval(rtt)) * h.timing.Tick
	// What a client's own buffers add: frames, and the waits for packets, some of them lost.
	buffers := 6*interval + 3*g.gap + 100*time.Millisecond
	return min(rtt+4*g.Conn.Jitter()+waited+buffers, h.timing.maxRewind)
}

func (s *hostSight) clamped() moment {
	return moment{time: s.earliest, newest: s.guest.sent, assumed: true}
}

func (s *hostSight) Len() int { return len(s.table.inOrder()) }

func (s *hostSight) Find(id state.ID) int {
	if i, ok := s.table.search(id); ok {
		return i
	}
	return -1
}

func (s *hostSight) Show(i int, dst state.Ref) (state.Meta, bool) {
	t, history := s.table, &s.guest.history
	index := t.inOrder()[i]
	if l := &t.links[index]; s.predicts && l.form.Exact() {
		return state.Meta{}, false
	}
	var p pose
	ok := history.pose(&p, s.trace(index, s.moment), t.Store.Index, s.moment)
	if ok && p.time+t.Shape.Interval*subticks < s.earliest {
		// The row was frozen on the player's screen, or they hold back their acknowledgements.
		ok = history.pose(&p, s.trace(index, s.clamped()), t.Store.Index, s.clamped())
	}
	return p.meta, ok && p.write(t.Shape.Layout, dst) == nil
}

func (s *hostSight) Predicts(m state.Meta) bool {
	if !s.predicts {
		return false
	}
	owns := m.Owner == s.guest.seat.Player
	if owns || s.guest.host.Live.Relevance != nil {
		if l := s.table.find(m.ID); l != nil {
			return l.form.Exact()
		}
	}
	return owns && m.ID.Predicted() // spawned since the last snapshot
}

// trace makes a track of the samples that a pose at m can rest on.
func (s *hostSight) trace(index int, m moment) *track {
	t, slot := s.table, s.table.slots[index]
	s.search(index, m)
	s.track.id, s.track.count = t.ID(slot), 0
	for _, h := range slices.Backward(s.found) {
		s.track.reserve(t.Shape)
		if h.presence == present {
			book := t.Book(h.form)
			e := book.At(slot, h.tick)
			h.Heading = e.Heading()
			s.track.record(s.track.count).Set(state.Record{Words: e.Words(t.Shape), Blobs: book.Blobs(slot, h.tick)})
		}
		*s.track.heading(s.track.count) = h
		s.track.count++
	}
	return &s.track
}

// search goes back through the log for the samples of a link that arrived.
func (s *hostSight) search(index int, m moment) {
	t, history := s.table, &s.guest.history
	horizon := model.Minus(m.time/subticks, s.guest.host.timing.lookback(t.Shape))
	var held heading // stands in for a sample from before the log
	s.found = s.found[:0]
	for tick, behind := m.newest, 0; tick > model.Minus(s.guest.host.published, t.horizon); tick-- {
		e := &t.log[tick&uint64(len(t.log)-1)]
		if e.tick != tick || index >= len(e.links) || e.links[index] == 0 {
			continue
		}
		what := e.links[index]
		h := heading{tick: tick, form: state.Form(what & loggedForm)}
		if what == loggedAbsent {
			h.presence = hidden
		}
		if what&^loggedForm == loggedHeld {
			held = h
			continue
		}
		if !m.assumed && !history.received(tick) {
			continue
		}
		if tick*subticks > m.time && !t.Shape.Stamped() {
			s.found = s.found[:0] // only the first after the moment counts
		}
		if s.found, held = append(s.found, h), (heading{}); tick <= horizon {
			behind++
		}
		// Before its absence, the index may have been another row's.
		if behind == 2 || h.presence != present && tick*subticks <= m.time {
			return
		}
	}
	if held.tick != 0 {
		s.found = append(s.found, held)
	}
}

// clientSight is a state.Sight over a client's own tracks.
type clientSight struct {
	table   int
	replica *replica
	moment  moment
}

func (s *clientSight) tracks() trackList { return s.replica.tables[s.table].tracks }

func (s *clientSight) Len() int { return len(s.tracks()) }

func (s *clientSight) Find(id state.ID) int {
	if i, ok := s.tracks().search(id); ok {
		return i
	}
	return -1
}

func (s *clientSight) Show(i int, dst state.Ref) (state.Meta, bool) {
	var p pose
	t := s.tracks()[i]
	ok := !t.predicted() && s.replica.history.pose(&p, t, s.table, s.moment)
	return p.meta, ok && p.write(s.replica.tables[s.table].shape.Layout, dst) == nil
}

func (*clientSight) Predicts(m state.Meta) bool { return m.Predicted }
