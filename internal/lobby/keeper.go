//go:build !js

package lobby

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/matching"
	"github.com/sametick/sametick/internal/lobby/store"
)

const (
	passInterval = 100 * time.Millisecond
	// One replica at a time makes matches, to spare the others the work. Nothing
	// goes wrong if two do.
	leaseLength = 3 * time.Second
	// presenceInterval is how often a replica says who is connected to it.
	presenceInterval = 5 * time.Second
	// Those who are not heard of lose a ticket after ticketGrace, and a party or a room after memberGrace.
	ticketGrace = 20 * time.Second
	memberGrace = 90 * time.Second
	// Finished matches are kept for this long, and lost ones for lostLife, in case their results come.
	matchLife = time.Hour
	lostLife  = 24 * time.Hour
)

// keeper is what the goroutine that does a replica's chores keeps to itself.
type keeper struct {
	failing atomic.Bool
	matcher matching.Matcher
	leading bool
	// since is from when the replica has been working. Nobody can be blamed for a silence before that.
	since, choredAt, notedAt int64
	revisions                map[string]int64 // of the accounts that changed of late
}

func (l *Lobby) keep() {
	for l.closing.Err() == nil {
		began := time.Now()
		err := l.tend(l.closing)
		if was := l.keeper.failing.Swap(err != nil); err != nil && !was && l.closing.Err() == nil {
			l.log().Error("the lobby's chores failed", "error", err)
		}
		select {
		case <-l.closing.Done():
		case <-time.After(max(passInterval, time.Since(began))):
		}
	}
	// The next process need not wait for the lease to run out.
	_ = l.write(context.Background(), func(t *txn) error { t.Exec(`DELETE FROM leases WHERE holder = $1`, l.id); return nil })
}

// tend does what is due.
func (l *Lobby) tend(ctx context.Context) (err error) {
	k, now := &l.keeper, l.now()
	if now-k.choredAt > quietServer.Milliseconds() {
		k.since = now
	}
	if now-k.choredAt >= 1000 {
		if err := l.chores(ctx, now); err != nil {
			return err
		}
		k.choredAt = now
	}
	if !k.leading {
		return nil
	}
	return errors.Join(l.makeMatches(ctx), l.placeMatches(ctx))
}

func (l *Lobby) chores(ctx context.Context, now int64) error {
	k := &l.keeper
	l.mail.sweep(l.cfg.now())
	if now-k.notedAt >= presenceInterval.Milliseconds() {
		if err := errors.Join(l.note(ctx, &l.present, (*txn).appear), l.note(ctx, &l.playing, (*txn).appearInMatch), l.gaugeCases(ctx)); err != nil {
			return err
		}
		k.notedAt = now
	}
	if err := l.write(ctx, func(t *txn) error { k.leading = t.lease("matches", l.id, leaseLength); return nil }); err != nil {
		return err
	}
	if !k.leading {
		l.metrics.tickets.Set(0)
		l.metrics.waiting.Set(0)
	}
	if err := l.catchUp(ctx); err != nil || !k.leading {
		return err
	}
	for _, sweep := range []func(*txn, int64){(*txn).sweepPlayers, (*txn).sweepServers, (*txn).sweepHosted, (*txn).sweepHistory, (*txn).sweepReplays} {
		if err := l.write(ctx, func(t *txn) error { sweep(t, k.since); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// note stores who has been there.
func (l *Lobby) note(ctx context.Context, p *presence, appear func(t *txn, id string)) error {
	for some := range slices.Chunk(p.take(), 256) {
		if err := l.write(ctx, func(t *txn) error {
			for _, id := range some {
				appear(t, id)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// lease reports whether a holder has a job for a time, having taken it if it was free.
func (t *txn) lease(job, holder string, length time.Duration) bool {
	return t.Exec(`INSERT INTO leases VALUES ($1, $2, $3) ON CONFLICT (job) DO UPDATE SET holder = $2, expires = $3 WHERE leases.holder = $2 OR leases.expires <= $4`,
		job, holder, t.now+length.Milliseconds(), t.now) == 1
}

// catchUp wakes those whose nudges may have been lost, with the bus or with the replica that owed them.
func (l *Lobby) catchUp(ctx context.Context) error {
	type change struct {
		id       string
		revision int64
	}
	changes, err := read(ctx, l, func(t *txn) ([]change, error) {
		return store.All(t.Tx, func(c *change) []any { return []any{&c.id, &c.revision} }, `SELECT id, revision FROM accounts WHERE changed > $1`, t.ago(5*time.Second)), nil
	})
	revisions := map[string]int64{}
	var news []string
	for _, c := range changes {
		if revisions[c.id] = c.revision; l.keeper.revisions[c.id] != c.revision {
			news = append(news, c.id)
		}
	}
	l.keeper.revisions = revisions
	l.bus.Wake(news)
	return err
}

// silentFor is the time before which a silence is that long, or zero if the replica has not worked for so long.
func (t *txn) silentFor(d time.Duration, since int64) int64 {
	if since > t.ago(d) {
		return 0
	}
	return t.ago(d)
}

// sweepPlayers takes those who have gone out of queues, rooms and parties.
func (t *txn) sweepPlayers(since int64) {
	for _, id := range store.Column[string](t.Tx, `SELECT ticket FROM presence JOIN accounts ON id = account WHERE seen < $1 AND ticket IS NOT NULL LIMIT 256`, t.silentFor(ticketGrace, since)) {
		t.dropTicket(id, "a player was no longer connected to the lobby")
	}
	// One who is playing need not stay connected.
	for _, id := range store.Column[string](t.Tx, `SELECT account FROM presence WHERE seen < $1 ORDER BY seen LIMIT 256`, t.silentFor(memberGrace, since)) {
		who := t.account(id)
		if who.playing != "" && who.room+who.party != "" {
			t.appear(id)
			continue
		}
		t.dropTicket(who.ticket, "a player was no longer connected to the lobby")
		t.leaveRoom(who)
		if t.leaveParty(who); who.room+who.party != "" {
			t.change(byID, id, `notice = 'away from the lobby for too long',`)
		}
		t.Exec(`DELETE FROM presence WHERE account = $1`, id)
	}
}

func (t *txn) sweepServers(since int64) {
	for _, id := range store.Column[string](t.Tx, `SELECT id FROM servers WHERE seen < $1`, t.silentFor(quietServer, since)) {
		gone := t.Exec(`DELETE FROM servers WHERE id = $1 AND seen < $2`, id, t.silentFor(silentServer, since)) == 1
		for _, m := range t.matchesOn(id) {
			if m.state == placed {
				t.unplace(m)
			} else if m.state == running && gone {
				t.release(m, lost, "the match's server stopped answering")
			}
		}
	}
}

func (t *txn) sweepHistory(int64) {
	for _, id := range store.Column[string](t.Tx, `SELECT id FROM matches WHERE state = 'over' AND ended < $1 OR state = 'lost' AND ended < $2 LIMIT 256`, t.ago(matchLife), t.ago(lostLife)) {
		// A case needs the places, to tell who may not judge it.
		var replay string
		if !t.Row(`SELECT state FROM replays WHERE match_id = $1`, id).Into(&replay) {
			t.Exec(`DELETE FROM places WHERE match_id = $1`, id)
		} else if replay == api.ReplayAwaited {
			t.dropReplay(id, "its server never sent all of it", "unsent")
		}
		t.Exec(`DELETE FROM reigns WHERE match_id = $1`, id)
		t.Exec(`DELETE FROM matches WHERE id = $1`, id)
	}
	t.sweepBans()
	t.Exec(`DELETE FROM guesses WHERE paid < $1`, t.now)
	t.Exec(`DELETE FROM leases WHERE expires < $1`, t.ago(time.Minute))
}
