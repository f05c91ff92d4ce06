//go:build !js

package lobby

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

const (
	// Once a player has offered to host, the rest have electionTime to do so, and an owner who is to host has ownerTime.
	electionTime = 3 * time.Second
	ownerTime    = 10 * time.Second
	// claimTime is how long the heirs have, once the host is known to have gone.
	claimTime = 15 * time.Second
	// silentHosts is how long a match lasts with no word from its host or an heir.
	silentHosts = 45 * time.Second

	hostGone = "the match's host has gone, and nobody could take over"
)

// reign is a row of reigns.
type reign struct {
	api.Reign
	visits int64  // so far, by all players
	vacant int64  // since when the match has waited for a host, or zero
	notice string // why the match is over
}

func (t *txn) reign(id string) (r reign) {
	var heirs [api.MaxHeirs]string
	t.Row(`SELECT epoch, host, visit, heir, second_heir, serial, visits, vacant, notice FROM reigns WHERE match_id = $1`, id).
		Into(&r.Epoch, &r.Host, &r.Visit, &heirs[0], &heirs[1], &r.Serial, &r.visits, &r.vacant, &r.notice)
	r.Heirs = slices.DeleteFunc(heirs[:], func(heir string) bool { return heir == "" })
	return r
}

// proclaim stores a Reign, and tells the match's players.
func (t *txn) proclaim(m match, r reign) {
	var heirs [api.MaxHeirs]string
	copy(heirs[:], r.Heirs)
	t.Exec(`UPDATE reigns SET epoch = $2, host = $3, visit = $4, heir = $5, second_heir = $6, serial = $7, vacant = $8 WHERE match_id = $1`,
		m.id, int64(r.Epoch), r.Host, r.Visit, heirs[0], heirs[1], int64(r.Serial), r.vacant)
	t.change(byMatch, m.id, ``)
}

// attendee is a place, and the machine that is in it.
type attendee struct {
	api.Place
	visit    int64 // or zero
	nonce    string
	handicap int // or notOffered
}

// notOffered is the handicap of one who has not offered to be the first host.
const notOffered = -1

func (t *txn) attendees(id string) []attendee {
	return store.All(t.Tx, func(a *attendee) []any {
		return []any{&a.Number, &a.Account, &a.Name, &a.Team, &a.Left, &a.visit, &a.nonce, &a.handicap}
	}, `SELECT number, account, name, team, gone, visit, nonce, handicap FROM places WHERE match_id = $1 ORDER BY number`, id)
}

// latest finds an account's last place.
func latest(all []attendee, account string) (attendee, bool) {
	for _, a := range slices.Backward(all) {
		if a.Account == account {
			return a, true
		}
	}
	return attendee{}, false
}

// handicap is how poor a host a player would be, in milliseconds. All that a relayed
// host sends takes the long way, a browser's ticks share one thread with its page,
// and a hidden tab would hand over at once.
func handicap(f api.Fitness) int {
	return f.Trip + 4*f.Jitter + 200*flag(f.Relayed) + 50*flag(f.Browser) + 1000*flag(f.Hidden)
}

// reconsider does what follows from a change in a hosted match's places, or from the time
// that has passed. No silence counts from before since, when the replica began to work.
func (t *txn) reconsider(id string, since int64) {
	m, _ := t.match(id)
	if !m.terms.Hosted || m.state != running {
		return
	}
	r, present := t.reign(id), slices.DeleteFunc(t.attendees(id), func(a attendee) bool { return a.Left })
	waited := func(d time.Duration) bool { return r.vacant != 0 && r.vacant <= t.silentFor(d, since) }
	host, _ := latest(present, r.Host)
	switch {
	case len(present) == 0:
		t.release(m, over, "")
	case r.Epoch == 0:
		t.elect(m, r, present, waited)
	case host.visit == r.Visit:
	case waited(claimTime) || !slices.ContainsFunc(present, func(a attendee) bool { return slices.Contains(r.Heirs, a.Account) }):
		t.release(m, over, hostGone)
	default:
		t.await(m)
	}
}

// await starts the wait for a host, unless it has begun.
func (t *txn) await(m match) {
	t.Exec(`UPDATE reigns SET vacant = $2 WHERE match_id = $1 AND vacant = 0`, m.id, t.now)
}

// elect chooses the first host among those who have come, so one who never does holds nobody up for long.
func (t *txn) elect(m match, r reign, present []attendee, waited func(time.Duration) bool) {
	offered := slices.DeleteFunc(slices.Clone(present), func(a attendee) bool { return a.handicap == notOffered })
	if len(offered) == 0 {
		return
	}
	host, decided := latest(offered, m.terms.Owner)
	if !decided {
		patience := electionTime
		if _, expected := latest(present, m.terms.Owner); expected {
			patience = ownerTime
		}
		host = slices.MinFunc(offered, func(a, b attendee) int { return cmp.Compare(a.handicap, b.handicap) })
		decided = len(offered) == len(present) || waited(patience)
	}
	if !decided {
		t.await(m)
		return
	}
	r.Reign, r.vacant = api.Reign{Epoch: 1, Host: host.Account, Visit: host.visit}, 0
	t.proclaim(m, r)
}

// petition changes the Reign, or refuses to and changes nothing.
func (t *txn) petition(v visitor, in api.Plea) error {
	if len(in.Heirs) > api.MaxHeirs || in.Serial > 1<<53 || in.Claim == (in.Serial > 0) {
		return refuse(api.Malformed, "a petition is a claim, or else has a serial from 1 to 2^53 and up to %d heirs", api.MaxHeirs)
	}
	for i, heir := range in.Heirs {
		if _, known := latest(v.all, heir); !known || heir == v.Account || slices.Contains(in.Heirs[:i], heir) {
			return refuse(api.Malformed, "the heirs must be other players of the match, each named once")
		}
	}
	switch r := t.reign(v.match.id); {
	case v.match.state != running || in.Epoch != r.Epoch:
	case in.Claim && slices.Contains(r.Heirs, v.Account) && v.attends(in.Visit):
		others := slices.DeleteFunc(r.Heirs, func(heir string) bool { return heir == v.Account })
		r.Reign, r.vacant = api.Reign{Epoch: r.Epoch + 1, Host: v.Account, Visit: v.visit, Heirs: others}, 0
		t.proclaim(v.match, r)
		t.count(t.metrics.migrations)
	case in.Serial > r.Serial && v.hosts(r, in.Visit):
		r.Heirs, r.Serial = in.Heirs, in.Serial
		t.proclaim(v.match, r)
	}
	return nil
}

// sweepHosted chooses the first hosts that are overdue, and ends the matches that nobody can carry on.
func (t *txn) sweepHosted(since int64) {
	for _, id := range store.Column[string](t.Tx, `SELECT id FROM matches JOIN reigns ON match_id = id WHERE state = 'running' AND vacant > 0 ORDER BY vacant LIMIT 256`) {
		t.reconsider(id, since)
	}
	// An heir who is there and does not claim still hears the host, which has lost only the lobby.
	for _, m := range t.matchesWhere(`id IN (SELECT id FROM matches JOIN reigns r ON r.match_id = id WHERE state = 'running' AND NOT EXISTS (
		SELECT 1 FROM places p WHERE p.match_id = r.match_id AND seen >= $1 AND (epoch = 0 OR account IN (host, heir, second_heir))) LIMIT 256)`, t.silentFor(silentHosts, since)) {
		t.release(m, over, "the match's host stopped answering")
	}
}
