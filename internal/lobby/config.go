//go:build !js

package lobby

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/relay"
	"github.com/sametick/sametick/internal/ration"
)

// minSecret is the fewest bytes in a fleet's secret.
const minSecret = 16

// All of loopback shares this, in place of Config.Rate.
var loopbackRate = ration.Rate{PerSecond: 20_000, Burst: 50_000}

// Config describes a replica. All replicas should have the same.
type Config struct {
	// DB is an SQLite file or a postgres:// URL. Bus is a nats:// URL, or empty for one process.
	DB, Bus string
	// Secret is what game servers register with. Without one, none can.
	Secret string
	// BackendKey checks the tokens of the game's own backend: a public key in PEM, or a shared secret.
	BackendKey []byte
	// Queues are 1v1, 2v2, ffa and hosted if there are none.
	Queues []Queue
	// Regions are offered even while they have no server, for an Allocate that starts them.
	Regions []api.Region
	// Allocate, if set, asks for another server, which then registers by itself.
	Allocate func(ctx context.Context, game, version, region string) error

	// Operators are secrets by name. Whoever has one may ban, lift bans and name reviewers.
	Operators map[string]string
	// Accounts is as in api.Queue, for every queue and room.
	Accounts string
	Review   Review

	// Relay is the embedded STUN and TURN server, which is off unless it has an Addr.
	Relay relay.Config
	// ICEServers are the URLs of outside ones, and ICESecret is what their TURN shares with the lobby.
	ICEServers []string
	ICESecret  string

	// Exposed says that it listens beyond loopback. If not, players who reach it there connect to each other only there.
	Exposed bool
	// Rate is the requests a second from one address. Zero means 50.
	Rate float64
	// Proxies are trusted to name the client in X-Forwarded-For.
	Proxies []netip.Prefix
	// NoMetrics leaves out /metrics.
	NoMetrics bool
	Log       *slog.Logger

	outside [][]string // ICEServers, by host

	// A test gives the time, and does the chores by hand.
	now    func() time.Time
	manual bool
}

// Queue is one with what its servers are told.
type Queue struct {
	api.Queue
	Sync     string
	Settings map[string]string
	// Gap, Trip and Patience are as in matching.Rules.
	Gap            float64
	Trip, Patience time.Duration
}

func defaultQueues() []Queue {
	return []Queue{
		{Queue: api.Queue{Name: "1v1", Teams: 2, TeamSize: 1, Rated: true}},
		{Queue: api.Queue{Name: "2v2", Teams: 2, TeamSize: 2, Rated: true}},
		{Queue: api.Queue{Name: "ffa", Teams: 4, TeamSize: 1, MinTeams: 2, WaitSeconds: 10, Backfill: true}},
		{Queue: api.Queue{Name: "hosted", Teams: 4, TeamSize: 1, MinTeams: 2, WaitSeconds: 3, Backfill: true, Hosted: true}},
	}
}

func (cfg *Config) complete() error {
	if cfg.Rate = cmp.Or(cfg.Rate, 50); cfg.now == nil {
		cfg.now = time.Now
	}
	switch {
	case cfg.DB == "":
		return errors.New("the lobby needs a database")
	case cfg.Secret != "" && len(cfg.Secret) < minSecret:
		return fmt.Errorf("the fleet's secret has %d bytes; give it at least %d", len(cfg.Secret), minSecret)
	case !(cfg.Rate >= 1):
		return fmt.Errorf("a rate of %v requests a second is too low; allow at least 1", cfg.Rate)
	}
	if cfg.Queues = slices.Clone(cfg.Queues); len(cfg.Queues) == 0 {
		cfg.Queues = defaultQueues()
	}
	for i := range cfg.Queues {
		q := &cfg.Queues[i]
		q.MinTeams = cmp.Or(q.MinTeams, q.Teams)
		if err := cmp.Or(q.check(cfg.Queues[:i]), cfg.checkHosted(q.Hosted, q.RelayOnly, q.Mesh, q.Sync, q.Teams*q.TeamSize)); err != nil {
			return fmt.Errorf("the queue %q: %w", q.Name, err)
		}
	}
	return cmp.Or(cfg.completeAccounts(), cfg.completeReview(), cfg.completeICE())
}

func (q *Queue) check(earlier []Queue) error {
	switch {
	case q.Name == "":
		return errors.New("it has no name")
	case slices.ContainsFunc(earlier, func(o Queue) bool { return o.Name == q.Name && o.Game == q.Game }):
		return errors.New("it is given twice")
	case q.Teams < 1 || q.TeamSize < 1 || q.Teams > api.MaxSeats || q.TeamSize > api.MaxSeats/q.Teams:
		return fmt.Errorf("%d teams of %d is out of range; a match has 1 to %d seats", q.Teams, q.TeamSize, api.MaxSeats)
	case q.MinTeams < 1 || q.MinTeams > q.Teams:
		return fmt.Errorf("its fewest teams must be 1 to %d", q.Teams)
	case q.Hosted && q.Rated:
		return errors.New("it cannot be rated, since a player who hosts can lie about the result")
	case q.WaitSeconds < 0 || !(q.Gap >= 0) || q.Trip < 0 || q.Patience < 0:
		return errors.New("its wait, gap, trip and patience cannot be negative")
	}
	return cmp.Or(checkText("its name", q.Name, api.MaxLabel), checkSync(q.Sync))
}

// queue finds a game's own of that name, or else one for every game.
func (cfg *Config) queue(game, name string) *Queue {
	for _, owner := range [...]string{game, ""} {
		if i := slices.IndexFunc(cfg.Queues, func(q Queue) bool { return q.Game == owner && q.Name == name }); i >= 0 {
			return &cfg.Queues[i]
		}
	}
	return nil
}
