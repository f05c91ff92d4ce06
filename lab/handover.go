package lab

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/state"
)

// Handover is how a match got over a fault that struck its host.
type Handover struct {
	// Resumed runs from the fault until the last of the other players sees the effect of
	// an input under a new host. It is in milliseconds, and negative for never.
	Resumed float64 `json:"resumed_ms"`
	// Events counts the showings of reliable events as confirmed, over the whole run. Lost
	// counts those that a player was never shown, or was shown and the match then undid,
	// and Doubled those that a player was shown again.
	Events  int `json:"events"`
	Lost    int `json:"events_lost"`
	Doubled int `json:"events_doubled"`
}

// handover follows a fault that strikes the host.
type handover struct {
	struck, resumed time.Duration
	stalled         []*player // who have yet to play under a new host
}

// bequeathed reports that the match is ready to lose its host, or is over.
func (m *match) bequeathed() bool {
	return m.host.Ended() || len(m.lobby.reign.Heirs) > 0 && !slices.ContainsFunc(m.players, func(p *player) bool { return p.bot == nil && p.err == nil })
}

// strike notes that the fault comes now, and returns the player who hosts.
func (h *handover) strike(m *match) *player {
	host := m.lobby.places[m.lobby.reign.Host].player
	h.struck, h.stalled = m.now, slices.DeleteFunc(slices.Clone(m.players), func(p *player) bool { return p == host })
	return host
}

// played takes the news that a View has included an input.
func (h *handover) played(p *player) {
	if i := slices.Index(h.stalled, p); i >= 0 && p.migrations > 0 {
		h.stalled, h.resumed = slices.Delete(h.stalled, i, i+1), p.match.now
	}
}

func (h *handover) report(m *match) *Handover {
	if h.struck == 0 {
		return nil
	}
	r := &Handover{Resumed: float64((h.resumed - h.struck).Round(100*time.Microsecond)) / float64(time.Millisecond)}
	if h.resumed == 0 || slices.ContainsFunc(h.stalled, func(p *player) bool { return !p.excused() }) {
		r.Resumed = -1
	}
	r.Events, r.Lost, r.Doubled = m.audit.judge(m.players)
	return r
}

// succeed makes a host the match's.
func (m *match) succeed(host engine.Host) {
	if m.host = host; m.audit != nil {
		m.audit.undo(host.World().Tick)
	}
}

// audit compares the reliable events that players are shown as confirmed with those of the hosts. A nil one does nothing.
type audit struct {
	history []happening // in order of tick, without what a new host did not inherit
	shown   map[showing]int
	since   map[*player]uint64 // the host's tick when each had joined
}

// occasion is what tells events apart, but for their values.
type occasion struct {
	tick   uint64
	field  int
	source state.ID
}

type happening struct {
	occasion
	owed []state.Player // those who are certain to be sent it
}

type showing struct {
	occasion
	player *player
}

// watchEvents starts an audit.
func (m *match) watchEvents(hooks *model.Hooks) {
	own := hooks.AfterTick
	m.audit = &audit{shown: map[showing]int{}, since: map[*player]uint64{}}
	hooks.AfterTick = func(w *state.World) {
		if own(w); w != m.host.World() {
			return
		}
		for field, log := range w.Events {
			for i := 0; !log.Unreliable && i < len(log.Entries); i++ {
				e := log.Entries[i]
				owed := slices.DeleteFunc(slices.Clone(w.Players), func(p state.Player) bool { return !m.owes(p, log, e) })
				m.audit.history = append(m.audit.history, happening{occasion{w.Tick, field, e.Source}, owed})
			}
		}
	}
}

func (m *match) owes(p state.Player, log *state.Log, e state.Entry) bool {
	if e.Private || e.Source == 0 || m.sync != sametick.Snapshots {
		return !e.Private || slices.Contains(log.Recipients(e), p)
	}
	store, i := m.host.World().Find(e.Source)
	if store == nil || store.Policy.Radius > 0 { // the host has yet to look from this tick's viewpoints
		return false
	}
	_, shown := m.host.Shows(p, store, i)
	return shown
}

func (a *audit) undo(after uint64) {
	a.history = slices.DeleteFunc(a.history, func(h happening) bool { return h.tick > after })
}

func (a *audit) admit(p *player) {
	if a != nil {
		a.since[p] = p.match.host.World().Tick
	}
}

func (a *audit) saw(p *player, field int, e state.Entry) {
	if a != nil && e.Status == state.Confirmed && !p.match.rules.Plan.Events[field].Unreliable {
		a.shown[showing{occasion{e.Tick, field, e.Source}, p}]++
	}
}

func (a *audit) judge(players []*player) (events, lost, doubled int) {
	happened, owed := map[occasion]int{}, map[showing]int{}
	for _, h := range a.history {
		happened[h.occasion]++
		for _, p := range players {
			if !p.excused() && h.tick > a.since[p] && slices.Contains(h.owed, p.client.Player()) {
				owed[showing{h.occasion, p}]++
			}
		}
	}
	for s, count := range owed {
		lost += max(count-a.shown[s], 0)
	}
	for s, count := range a.shown {
		if events += count; happened[s.occasion] == 0 {
			lost += count
		} else {
			doubled += max(count-happened[s.occasion], 0)
		}
	}
	return events, lost, doubled
}
