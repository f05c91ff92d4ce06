//go:build !js

package server

import (
	"fmt"

	"github.com/sametick/sametick/internal/discovery"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
)

// discover starts to answer the local network's queries.
func (p *ports) discover(s *Server) (err error) {
	if host := p.addr.Addr(); host.IsLoopback() || !host.IsUnspecified() && !discovery.Local(host) {
		return fmt.Errorf("a server on %s cannot be discovered; listen on every interface, as with :7777, or on a private IPv4 address", host)
	}
	p.lan, err = discovery.Listen(discovery.Everywhere(), discovery.Server{
		Addr: p.addr, Fingerprint: p.issuer.Fingerprint(), Listings: s.listings,
	})
	if err != nil {
		return fmt.Errorf("cannot listen for discovery on UDP port %d: %w", discovery.Port, err)
	}
	return nil
}

// describe notes what never changes in a match's listing, before the match opens.
func (m *Match) describe(cfg session.HostConfig) {
	chosen, _ := engine.Choose(cfg.Rules.Name, cfg.Rules.Models, cfg.Sync) // the host has made this choice
	m.listing = discovery.Listing{
		Game: cfg.Rules.Name, Version: cfg.Rules.Version, Schema: cfg.Rules.Plan.Schema,
		Name: m.name, Sync: uint8(chosen), MaxPlayers: uint16(cfg.MaxPlayers),
	}
}

// listings are of the matches that a newcomer may ask to join.
func (s *Server) listings() (listings []discovery.Listing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(s.draining) {
		return nil
	}
	for _, m := range s.matches {
		if status := m.status(); status.open && !status.ended && m.places == nil {
			l := m.listing
			l.Players = uint16(status.players)
			listings = append(listings, l)
		}
	}
	return listings
}
