package snapshots

import (
	"bytes"
	"maps"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// A label travels with each value, so that whoever decodes one can tell what it is.
type label int64

type agent struct {
	Pos     fixed.Vec2 `net:"precision=0.01,position"`
	Name    label
	Mission label  `net:"to=owner"`
	Diary   string `net:"max=40,to=owner"`
	Handler label  `net:"to=host"`
	Cloaked bool   `net:"to=host"`
}

type drone struct {
	Pos  fixed.Vec2 `net:"precision=0.01,position,to=owner"`
	Name label
}

type embassy struct {
	Code    label `net:"to=host"`
	Agents  sametick.Table[agent]
	Drones  sametick.Table[drone]
	Files   sametick.Table[agent] `net:"to=owner"`
	Vault   sametick.Table[agent] `net:"to=host"`
	Signals sametick.Events[label]
	Noises  sametick.Events[label] `net:"unreliable"`
}

// What player 1 may know, what only player 2 may, and what nobody may.
const (
	open label = iota + 1
	lent       // a mission, while its agent is player 1's
	far
	cloaked
	mission
	file
	whisper
	hostOnly
)

// intrigue is a match in which player 1 is an outsider. The twist changes only what they may not know.
func intrigue(twist int) *sametick.Game[embassy, pad] {
	var self, eye, lodger, remote, ghost, walker, dossier, deposit, flying sametick.Entity
	at := func(x, y int) fixed.Vec2 { return fixed.Vec2{X: fixed.Int(x), Y: fixed.Int(y)} }
	g := &sametick.Game[embassy, pad]{Name: "embassy", Step: func(s *embassy, t *sametick.Tick[pad]) {
		if !t.Decides(sametick.Entity{}) {
			return
		}
		n := int(t.Number())
		if n == 1 {
			s.Code = hostOnly
			self = s.Agents.Spawn(0, agent{Name: open})
			eye = s.Agents.Spawn(0, agent{Pos: at(5, 0), Name: open, Mission: mission, Handler: hostOnly})
			lodger = s.Agents.Spawn(0, agent{Name: open, Mission: lent})
			remote = s.Agents.Spawn(0, agent{Pos: at(100, 0), Name: far, Mission: mission})
			ghost = s.Agents.Spawn(0, agent{Name: cloaked, Cloaked: true})
			walker = s.Agents.Spawn(0, agent{Name: open})
			dossier, deposit = s.Files.Spawn(0, agent{Name: file}), s.Vault.Spawn(0, agent{Name: hostOnly})
			flying = s.Drones.Spawn(0, drone{Name: open})
		}
		switch len(t.Players()) {
		case 0:
			return
		case 1:
			s.Agents.SetOwner(self, 1)
		default:
			s.Agents.SetOwner(eye, 2)
			s.Agents.SetOwner(remote, 2)
			s.Files.SetOwner(dossier, 2)
			s.Vault.SetOwner(deposit, 2)
			s.Drones.SetOwner(flying, 2)
		}
		sway := fixed.Ratio(n*twist%97, 10)
		s.Agents.Get(remote).Pos.Y, s.Agents.Get(ghost).Pos.Y, s.Files.Get(dossier).Pos.X = sway, sway/2, sway
		s.Drones.Get(flying).Pos = fixed.Vec2{X: fixed.Ratio(n*twist, 10), Y: sway}
		s.Agents.Get(eye).Diary = "day " + sway.String()
		// The secret is written on the very tick that the row changes hands, or leaves the view.
		if l := s.Agents.Get(lodger); n/40%2 == 0 || len(t.Players()) == 1 {
			s.Agents.SetOwner(lodger, 1)
			l.Mission, l.Diary = lent, ""
		} else {
			s.Agents.SetOwner(lodger, 2)
			l.Mission, l.Diary = mission, "night "+sway.String()
		}
		switch w := s.Agents.Get(walker); n / 25 % 4 {
		case 1:
			*w = agent{Pos: at(100, twist), Name: far}
		case 3:
			*w = agent{Pos: at(1, twist), Name: cloaked, Cloaked: true}
		default:
			*w = agent{Pos: fixed.Vec2{X: fixed.Ratio(n%25, 10)}, Name: open}
		}
		for _, field := range [...]*sametick.Events[label]{&s.Signals, &s.Noises} {
			for _, id := range [...]sametick.Entity{eye, remote, ghost, walker} {
				field.Emit(id, s.Agents.Get(id).Name)
			}
			field.Emit(dossier, file)
			field.Emit(deposit, hostOnly)
			field.EmitTo(eye, whisper, 2)
		}
	}}
	g.Setup = func(s *embassy, _ *sametick.Setup) error {
		s.Agents.Replicate(sametick.Replication{Radius: fixed.Int(20), Viewpoint: true})
		s.Drones.Replicate(sametick.Replication{Reckon: fixed.One / 10})
		return nil
	}
	g.Relevance = func(s *embassy, viewer sametick.Player, id sametick.Entity) sametick.Relevance {
		if a := s.Agents.Get(id); a != nil && a.Cloaked && viewer == 1 {
			return sametick.Relevance{}
		}
		return sametick.Relevance{Priority: 1, Predict: sametick.PredictNever}
	}
	return g
}

// haul is all that a second replica made of one player's stream.
type haul struct {
	spy                   *Client
	fields, events        map[label]bool
	diary, place, heading bool // of a drone, the last two
}

func (h *haul) search(t *testing.T) {
	rep := &h.spy.replica
	for i := range rep.tables {
		table := &rep.tables[i]
		for _, track := range table.tracks {
			if !track.shown() {
				continue
			}
			// Read as its owner would, so that nothing is blanked on this side.
			l, sample := table.shape.Layout, track.sample(track.count-1)
			switch {
			case table.globals:
				var e embassy
				must(t, l.Unpack(state.RefTo(&e), sample.Record, sample.Form|state.Hosted))
				h.fields[e.Code] = true
			case table.shape.Reckon > 0:
				h.place = h.place || l.PlaceIn(sample.Record) != state.Place{}
				h.heading = h.heading || slices.ContainsFunc(sample.Words[len(l.Traits()):][:2], func(v int64) bool { return v != 0 })
			default:
				var a agent
				must(t, l.Unpack(state.RefTo(&a), sample.Record, sample.Form|state.Hosted))
				h.fields[a.Name], h.fields[a.Mission], h.fields[a.Handler] = true, true, true
				h.diary = h.diary || a.Diary != ""
			}
		}
	}
	q := &h.spy.events
	for _, e := range slices.Concat(q.reliable, q.unreliable) {
		h.events[label(q.Value(e).Words[0])] = true
		q.Free(e)
	}
	q.reliable, q.unreliable = nil, nil
	delete(h.fields, 0)
}

func (r *rig) eavesdrop(t *testing.T, s *seat) *haul {
	h := &haul{spy: r.bareClient(t, session.Terms{}), fields: map[label]bool{}, events: map[label]bool{}}
	r.overhear(s, wiretap{
		snapshot: func(data []byte) {
			h.spy.Terms = s.Terms
			must(t, h.spy.Arrived(data, r.now))
			h.search(t)
		},
		news: func(data []byte) {
			reader := wire.NewReader(data)
			must(t, h.spy.Told(msgNews, &reader))
			h.search(t)
		},
	})
	return h
}

func TestEverythingSentToAPlayerHoldsNoHiddenRowAndNoSecret(t *testing.T) {
	r, _ := newRigOf(t, intrigue(3), 1)
	var sent int64
	r.endpoint.Tap = func([]byte) { sent++ }
	r.run(100 * time.Millisecond)
	outsider := r.eavesdrop(t, r.dial("perfect", session.ClientConfig{}))
	r.run(100 * time.Millisecond)
	insider := r.eavesdrop(t, r.dial("perfect", session.ClientConfig{}))
	r.run(6 * time.Second)
	r.host.Stop()
	r.until("the end", 5*time.Second, func() bool { return r.seats[0].err != nil && r.seats[1].err != nil })
	if read := r.seats[0].Stats().PacketsReceived + r.seats[1].Stats().PacketsReceived; read != sent {
		t.Errorf("%d of %d packets were decoded", read, sent)
	}
	for _, c := range []struct {
		what string
		got  map[label]bool
		want []label
	}{
		{"the outsider's fields", outsider.fields, []label{open, lent}},
		{"the outsider's events", outsider.events, []label{open}},
		{"the insider's fields", insider.fields, []label{open, far, cloaked, mission, file}},
		{"the insider's events", insider.events, []label{open, far, cloaked, file, whisper}},
	} {
		if got := slices.Sorted(maps.Keys(c.got)); !slices.Equal(got, c.want) {
			t.Errorf("%s held %v, not %v", c.what, got, c.want)
		}
	}
	for h, want := range map[*haul]bool{outsider: false, insider: true} {
		if h.diary != want || h.place != want || h.heading != want {
			t.Errorf("player %d was sent a diary: %t, a drone's position: %t, its velocity: %t", h.spy.player, h.diary, h.place, h.heading)
		}
	}
}

func TestAPlayersPacketsDoNotDependOnWhatTheyMayNotKnow(t *testing.T) {
	streams := func(twist int) (sent [2][]byte) {
		r, _ := newRigOf(t, intrigue(twist), 1)
		r.network.Tap = func(_ time.Duration, from, to netip.AddrPort, payload []byte) {
			if from.Port() == 1 {
				sent[to.Port()-2] = append(sent[to.Port()-2], payload...)
			}
		}
		r.join("delay=30ms,loss=10%")
		r.join("delay=30ms")
		return sent
	}
	a, b := streams(0), streams(7)
	if outsider, insider := bytes.Equal(a[0], b[0]), bytes.Equal(a[1], b[1]); !outsider || insider {
		t.Errorf("with other secrets, the outsider's packets are the same: %t, and the insider's: %t", outsider, insider)
	}
}
