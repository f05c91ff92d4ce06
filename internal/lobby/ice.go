//go:build !js

package lobby

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pion/stun/v4"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/relay"
)

// credentialLife is how long a player's credentials make new allocations. Each
// Briefing has fresh ones, and no connection is made without the lobby.
const credentialLife = 10 * time.Minute

func isTURN(url string) bool { return strings.HasPrefix(url, "turn") }

// completeICE takes the URLs of one host for ways to one server.
func (cfg *Config) completeICE() error {
	var hosts []string
	for _, url := range cfg.ICEServers {
		parsed, err := stun.ParseURI(url)
		if err != nil || url != strings.ToLower(url) || strings.Contains(url, "@") {
			return fmt.Errorf("the ICE server %q: write it in lower case, as stun:host:port, turn:host:port?transport=udp or turns:host:port", url)
		}
		if !slices.Contains(hosts, parsed.Host) {
			hosts, cfg.outside = append(hosts, parsed.Host), append(cfg.outside, nil)
		}
		i := slices.Index(hosts, parsed.Host)
		cfg.outside[i] = append(cfg.outside[i], url)
	}
	if cfg.ICESecret == "" && slices.ContainsFunc(cfg.ICEServers, isTURN) {
		return errors.New("an outside TURN server needs the secret that it shares with the lobby; give --ice-secret-file or SAMETICK_ICE_SECRET")
	}
	return nil
}

// iceServers are the embedded one and then those outside, with an account's credentials.
func (l *Lobby) iceServers(account string) (servers []api.ICEServer) {
	expires := l.cfg.now().Add(credentialLife)
	add := func(urls []string, secret string) {
		s := api.ICEServer{URLs: urls}
		if slices.ContainsFunc(urls, isTURN) {
			s.Username, s.Credential = relay.Credentials(secret, account, expires)
		}
		servers = append(servers, s)
	}
	if l.relay != nil {
		add(l.relay.URLs(), l.relay.Secret())
	}
	for _, urls := range l.cfg.outside {
		add(urls, l.cfg.ICESecret)
	}
	return servers
}

// stillPlays reports whether an account is in a hosted match, or may be for all that can be told.
func (l *Lobby) stillPlays(account string) bool {
	plays, err := read(context.Background(), l, func(t *txn) (bool, error) {
		m, _ := t.match(t.account(account).playing)
		return m.terms.Hosted, nil
	})
	return plays || err != nil
}
