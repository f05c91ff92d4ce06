//go:build !js

package lobby

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

// The defaults of Review.
const (
	DefaultQuorum    = 3
	DefaultBan       = 30 * 24 * time.Hour
	DefaultKeep      = 30 * 24 * time.Hour
	DefaultMaxReplay = 128 << 20
	DefaultMaxStore  = 8 << 30
)

// Review says how cases are judged and kept. Each zero is its default.
type Review struct {
	// Quorum is how many votes close a case. It is guilty if more than half say so, which bans for Ban.
	Quorum int
	Ban    time.Duration
	// Keep is how long a match's cases and its replay last, from the first case on.
	Keep time.Duration
	// MaxReplay and MaxStore are the most bytes in one replay, and in all.
	MaxReplay, MaxStore int64
	// NoReplays spares servers the recording of every match. Cases then have only their violations.
	NoReplays bool
}

func (cfg *Config) completeReview() error {
	r := &cfg.Review
	r.Quorum, r.Ban, r.Keep = cmp.Or(r.Quorum, DefaultQuorum), cmp.Or(r.Ban, DefaultBan), cmp.Or(r.Keep, DefaultKeep)
	r.MaxStore = cmp.Or(r.MaxStore, DefaultMaxStore)
	r.MaxReplay = cmp.Or(r.MaxReplay, min(DefaultMaxReplay, r.MaxStore))
	switch {
	case r.Quorum < 0 || min(r.Ban, r.Keep) < time.Millisecond || min(r.MaxReplay, r.MaxStore) < 0:
		return errors.New("the quorum, times and sizes of review must be above zero")
	case r.MaxReplay > r.MaxStore:
		return fmt.Errorf("a replay of %d bytes would not fit in a store of %d", r.MaxReplay, r.MaxStore)
	}
	taken := []string{cfg.Secret}
	for _, name := range slices.Sorted(maps.Keys(cfg.Operators)) {
		switch secret := cfg.Operators[name]; {
		case name == "" || checkText("", name, api.MaxName) != nil:
			return fmt.Errorf("an operator's name has 1 to %d bytes that can be shown", api.MaxName)
		case len(secret) < minSecret:
			return fmt.Errorf("the secret of the operator %q has %d bytes; give it at least %d", name, len(secret), minSecret)
		case slices.Contains(taken, secret):
			return fmt.Errorf("the operator %q has the secret of the fleet or of another operator; give each its own", name)
		default:
			taken = append(taken, secret)
		}
	}
	return nil
}
