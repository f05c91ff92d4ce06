//go:build !js

package lobby

import (
	"context"
	"crypto/rand"
	"strconv"
	"time"
)

const (
	// A match waits for a server in its own region for regionWait, and for any until longestWait.
	regionWait  = 20 * time.Second
	longestWait = 90 * time.Second
	// allocationGap is how long a server that was asked for has to register, before another is.
	allocationGap = 10 * time.Second
	// placementsPerWrite bounds how long one transaction holds up the players' own.
	placementsPerWrite = 256
)

// demand is for a server.
type demand struct{ build, region string }

func (t *txn) unplace(m match) {
	t.Exec(`UPDATE matches SET state = 'waiting', server = '' WHERE id = $1`, m.id)
	t.tellServer(m.server)
}

// placeMatches finds servers for the matches that have none, and asks for more if need be.
func (l *Lobby) placeMatches(ctx context.Context) error {
	count, err := read(ctx, l, func(t *txn) (n int, _ error) {
		t.Row(`SELECT COUNT(*) FROM matches WHERE state = 'waiting'`).Into(&n)
		return n, nil
	})
	if l.metrics.waiting.Set(float64(count)); count == 0 {
		return err
	}
	var wanted []demand
	if err := l.write(ctx, func(t *txn) error { wanted = t.place(); return nil }); err != nil {
		return err
	}
	for _, d := range wanted {
		l.running.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, allocationGap)
			defer cancel()
			// The answer does not matter. A server registers by itself, and stops if it is given nothing to do.
			b := splitBuild(d.build)
			if err := l.cfg.Allocate(ctx, b.Game, b.Version, d.region); err != nil {
				l.log().Warn("asking for a server failed", "game", b.Game, "region", d.region, "error", err)
			}
		})
	}
	return nil
}

// place returns what to allocate.
func (t *txn) place() (wanted []demand) {
	servers, asked, done := t.liveServers(`capacity > 0`), map[demand]bool{}, 0
	for i := range servers {
		t.Row(`SELECT COUNT(*) FROM matches WHERE server = $1 AND state IN ('placed', 'running', 'lost')`, servers[i].id).Into(&servers[i].load)
	}
	for _, m := range t.matchesWhere(`state = 'waiting'`) {
		s := leastLoaded(servers, m.build, m.region)
		if s == nil && m.created <= t.ago(regionWait) {
			s = leastLoaded(servers, m.build, "")
		}
		switch d := (demand{m.build, m.region}); {
		case done == placementsPerWrite:
			return wanted
		case s != nil:
			s.load, done = s.load+1, done+1
			t.Exec(`UPDATE matches SET state = 'placed', server = $2 WHERE id = $1`, m.id, s.id)
			t.tellServer(s.id)
		case m.created <= t.ago(longestWait):
			done++
			t.release(m, over, "no server had room for the match")
		case t.cfg.Allocate != nil && !asked[d]:
			if asked[d] = true; t.mayAllocate(d, servers) {
				wanted = append(wanted, d)
			}
		}
	}
	return wanted
}

// mayAllocate allows one request in allocationGap for each size of the fleet, so
// the next may follow as soon as a server has come and filled up.
func (t *txn) mayAllocate(d demand, servers []server) bool {
	size := 0
	for _, s := range servers {
		if withoutSchema(s.build) == withoutSchema(d.build) && s.build != d.build {
			return false // another would have the wrong schema too
		}
		size += flag(s.build == d.build)
	}
	return t.lease("allocate "+digest(toJSON([]string{withoutSchema(d.build), d.region, strconv.Itoa(size)})), rand.Text(), allocationGap)
}

// leastLoaded returns nil if no server has room. An empty region is any.
func leastLoaded(servers []server, build, region string) (best *server) {
	for i := range servers {
		s := &servers[i]
		if s.build == build && (region == "" || s.region == region) && s.load < s.capacity && (best == nil || s.load*best.capacity < best.load*s.capacity) {
			best = s
		}
	}
	return best
}
