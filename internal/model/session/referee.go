package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const (
	maxKind, maxEvidence = 32, 400
	// The hook hears of violationBurst of one kind at once, and then of one each violationGap.
	violationBurst, violationGap = 10, time.Second
	// maxKinds bounds one account's kinds. Further ones are counted as otherKind.
	maxKinds, otherKind = 64, "other"
	// maxRecords bounds the accounts that are remembered. Past it, those who have left are forgotten.
	maxRecords = 4 * MaxPlayers
	// maxTips bounds what waits from other goroutines.
	maxTips = 1024
	// maxLeavers is how many of the last to leave can still be reported.
	maxLeavers = 1024
)

// referee keeps a match's stream of violations, and carries out their sanctions.
type referee struct {
	records map[string]*conduct // by account
	pending []sametick.Violation
	// deferred has the newest of each account and kind that came too fast for the hook.
	deferred []sametick.Violation
	leavers  []leaver // oldest first

	tipsMu sync.Mutex
	tips   []sametick.Violation
}

type leaver struct {
	player state.Player
	who    sametick.Identity
}

// conduct is what one account has done in the match, over all its visits.
type conduct struct {
	counts      []kindCount
	statistics  []window
	bannedUntil time.Duration
	// received is the postage that it had yet to pay when it last left.
	received time.Duration
}

type kindCount struct {
	kind  string
	count int
	heard Allowance
}

func (h *Host) conductOf(account string) *conduct {
	c := h.records[account]
	if c != nil {
		return c
	}
	if len(h.records) >= maxRecords {
		h.forgetLeavers()
	}
	c = new(conduct)
	h.records[account] = c
	return c
}

// forgetLeavers spares the banned, unless they alone leave too little room.
func (h *Host) forgetLeavers() {
	here := map[string]bool{}
	for _, g := range h.seated {
		for _, who := range g.people {
			here[who.Account] = true
		}
	}
	maps.DeleteFunc(h.records, func(account string, c *conduct) bool { return !here[account] && c.bannedUntil <= h.Now })
	if len(h.records) > maxRecords/2 {
		maps.DeleteFunc(h.records, func(account string, _ *conduct) bool { return !here[account] })
	}
}

// noteLeaver keeps a player open to reports after their seat is gone.
func (h *Host) noteLeaver(p state.Player, who sametick.Identity) {
	h.leavers = append(h.leavers[max(len(h.leavers)+1-maxLeavers, 0):], leaver{p, who})
}

// person says who a player is or lately was, and returns their guest, which is nil once they have left.
func (h *Host) person(p state.Player) (_ *Guest, _ sametick.Identity, known bool) {
	if g := h.Guest(p); g != nil {
		return g, g.people[slices.IndexFunc(g.Seats, func(s state.Seat) bool { return s.Player == p })], true
	}
	if i := slices.IndexFunc(h.leavers, func(l leaver) bool { return l.player == p }); i >= 0 {
		return nil, h.leavers[i].who, true
	}
	return nil, sametick.Identity{}, false
}

// Report implements state.Referee. The hook hears of it as the Tick ends.
func (h *Host) Report(p state.Player, kind, evidence string) {
	h.notice(p, kind, evidence, sametick.Sanction{Review: kind == sametick.ViolationOutlier})
}

// Tip is Report for the next Tick. Unlike the other methods, it may be called from any goroutine.
func (h *Host) Tip(p sametick.Player, kind, evidence string) {
	h.tipsMu.Lock()
	defer h.tipsMu.Unlock()
	if len(h.tips) < maxTips {
		h.tips = append(h.tips, sametick.Violation{Player: p, Kind: plainText(kind, maxKind), Evidence: plainText(evidence, maxEvidence)})
	}
}

// Expel ends the session of a client that has done what no honest one does.
func (g *Guest) Expel(kind string, cause error) {
	if errors.Is(cause, model.ErrRateLimited) {
		kind = sametick.ViolationFlood
	}
	if g.Playing() && len(g.Seats) > 0 {
		g.host.notice(g.Player(), kind, cause.Error(), sametick.Sanction{Kick: true})
	}
	g.Dismiss(sametick.Misbehaved, model.Because(model.ErrProtocol, "%v", cause))
}

// ExpelForCommand is Expel for a command that Deliver has refused.
func (g *Guest) ExpelForCommand(cause error) {
	g.Expel(sametick.ViolationCommand, fmt.Errorf("a bad command: %w", cause))
}

func (h *Host) notice(p state.Player, kind, evidence string, sanction sametick.Sanction) {
	_, who, known := h.person(p)
	if !known {
		return
	}
	k := h.conductOf(who.Account).count(plainText(kind, maxKind))
	k.count++
	v := sametick.Violation{
		Player: sametick.Player(p), Who: who, Tick: h.Live.Tick, Kind: k.kind, Evidence: plainText(evidence, maxEvidence), Count: k.count, Sanction: sanction,
	}
	h.deferred = slices.DeleteFunc(h.deferred, func(old sametick.Violation) bool { return old.Kind == v.Kind && old.Who.Account == who.Account })
	if k.heard.Spend(h.Now, violationGap, violationBurst*violationGap) || sanction.Kick {
		h.pending = append(h.pending, v)
	} else {
		h.deferred = append(h.deferred, v)
	}
}

func (c *conduct) count(kind string) *kindCount {
	find := func() int { return slices.IndexFunc(c.counts, func(k kindCount) bool { return k.kind == kind }) }
	if kind == "" || len(c.counts) >= maxKinds && find() < 0 {
		kind = otherKind
	}
	if find() < 0 {
		c.counts = append(c.counts, kindCount{kind: kind})
	}
	return &c.counts[find()]
}

// plainText cuts text to a length, and makes it safe to print.
func plainText(text string, most int) string { return model.Printable(model.Clip(text, most), '?') }

// judge runs the hook for what has been noticed, and does as it says.
func (h *Host) judge() {
	h.tipsMu.Lock()
	tips := h.tips
	h.tips = nil
	h.tipsMu.Unlock()
	for _, tip := range tips {
		h.Report(state.Player(tip.Player), tip.Kind, tip.Evidence)
	}
	h.deferred = slices.DeleteFunc(h.deferred, func(v sametick.Violation) bool {
		due := h.ended || h.conductOf(v.Who.Account).count(v.Kind).heard.Spend(h.Now, violationGap, violationBurst*violationGap)
		if due {
			h.pending = append(h.pending, v)
		}
		return due
	})
	for len(h.pending) > 0 && !h.stopped {
		v := h.pending[0]
		h.pending = h.pending[1:]
		s := h.Config.Hooks.Violation(v)
		if s.Ban < 0 || v.Kind == sametick.ViolationOutlier {
			s.Ban = 0
		}
		s.Kick = s.Kick || s.Ban > 0 || v.Sanction.Kick
		v.Sanction = s
		h.sanction(v)
	}
}

func (h *Host) sanction(v sametick.Violation) {
	s := v.Sanction
	h.Counts.Violations++
	h.Config.Log.Warn("violation", "player", v.Player, "account", v.Who.Account, "tick", v.Tick, "kind", v.Kind, "evidence", v.Evidence,
		"count", v.Count, "review", s.Review, "kick", s.Kick, "ban", s.Ban)
	goodbye := model.Because(model.ErrKicked, "for a violation of the kind %s", v.Kind)
	if s.Ban > 0 {
		c := h.conductOf(v.Who.Account)
		c.bannedUntil = max(c.bannedUntil, h.Now+min(s.Ban, sametick.Forever-h.Now))
		goodbye.Reason = model.ErrBanned
	}
	if h.Config.Sanctioned != nil {
		h.Config.Sanctioned(v)
	}
	// The account may have come back meanwhile, as another player.
	for _, g := range h.guests {
		if s.Kick && slices.ContainsFunc(g.people, func(who sametick.Identity) bool { return who.Account == v.Who.Account }) {
			g.Dismiss(sametick.Kicked, goodbye)
		}
	}
}

// barred refuses a session that has an account which is banned from the match.
func (h *Host) barred(people []sametick.Identity) *model.Goodbye {
	for _, who := range people {
		if c := h.records[who.Account]; c != nil && c.bannedUntil > h.Now {
			return model.Because(model.ErrBanned, "the host keeps this account out of the match")
		}
	}
	return nil
}
