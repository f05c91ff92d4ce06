//go:build !js

package lobby

import (
	"cmp"
	"fmt"

	"github.com/sametick/sametick/internal/lobby/api"
)

func checkAccountKind(least string) error {
	if least != "" && least != api.PasswordAccounts && least != api.BackendAccounts {
		return fmt.Errorf("accounts cannot be %q; use %s or %s", least, api.PasswordAccounts, api.BackendAccounts)
	}
	return nil
}

// checkVouched refuses players of whom one has less of an account than is asked for.
func (t *txn) checkVouched(what, least string, players []account) error {
	for _, p := range players {
		switch {
		case least == "" || t.fromBackend(p.id):
		case least == api.BackendAccounts:
			return refuse(api.Forbidden, "%s takes only the game's own accounts, and %q has not logged in with one", what, p.name)
		case p.username == "":
			return refuse(api.Forbidden, "%s takes no guests, and %q has yet to set a password", what, p.name)
		}
	}
	return nil
}

// completeAccounts raises each queue's demand to the lobby's.
func (cfg *Config) completeAccounts() error {
	if err := checkAccountKind(cfg.Accounts); err != nil {
		return err
	}
	for i := range cfg.Queues {
		q := &cfg.Queues[i]
		if err := checkAccountKind(q.Accounts); err != nil {
			return fmt.Errorf("the queue %q: %w", q.Name, err)
		}
		if q.Accounts != api.BackendAccounts {
			q.Accounts = cmp.Or(cfg.Accounts, q.Accounts)
		}
		if q.Accounts == api.BackendAccounts && cfg.BackendKey == nil {
			return fmt.Errorf("the queue %q takes only the backend's accounts, and the lobby has no key for those", q.Name)
		}
	}
	return nil
}
