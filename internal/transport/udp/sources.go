package udp

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

const (
	sourceSets = 4096
	sourceWays = 8

	// sourceHold is how long a remote must neglect the address it dialled before
	// another takes over. Datagrams are not authenticated yet at this layer, and
	// a forged one must not redirect a live connection.
	sourceHold = 2 * time.Second
)

// sources remembers which local address each remote dialled, since its NAT and
// its socket accept replies only from there. It is a fixed-size cache in which
// remotes that were answered outlast those that were not, so a flood of
// strangers does not displace clients.
type sources struct {
	mu      sync.Mutex // for a Socket's Writers
	seed    maphash.Seed
	answers uint64
	sets    [sourceSets][sourceWays]source
}

type remoteKey struct {
	ip   [16]byte
	port uint16
}

type source struct {
	remote   remoteKey
	local    [16]byte
	heardAt  time.Duration
	answered uint64 // the count of answers at the last one to this remote
}

func newSources() *sources { return &sources{seed: maphash.MakeSeed()} }

// find returns the remote's entry, or else the one that it would replace.
func (s *sources) find(remote netip.AddrPort) (entry *source, key remoteKey) {
	key = remoteKey{remote.Addr().As16(), remote.Port()}
	set := &s.sets[maphash.Comparable(s.seed, key)%sourceSets]
	entry = &set[0]
	for i := range set {
		e := &set[i]
		if e.remote == key {
			return e, key
		}
		if e.answered < entry.answered || e.answered == entry.answered && e.idlerThan(entry) {
			entry = e
		}
	}
	return entry, key
}

func (e *source) idlerThan(other *source) bool {
	return e.remote == remoteKey{} || e.heardAt < other.heardAt
}

func (s *sources) heard(now time.Duration, remote netip.AddrPort, local netip.Addr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e, key := s.find(remote); {
	case e.remote != key:
		*e = source{remote: key, local: local.As16(), heardAt: now}
	case e.local == local.As16() || e.answered == 0 || now-e.heardAt >= sourceHold:
		e.local, e.heardAt = local.As16(), now
	}
}

// answer returns the address to reply from, invalid if there is none on record.
func (s *sources) answer(remote netip.AddrPort) netip.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, key := s.find(remote)
	if e.remote != key {
		return netip.Addr{}
	}
	s.answers++
	e.answered = s.answers
	return netip.AddrFrom16(e.local).Unmap()
}
