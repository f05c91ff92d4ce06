package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"
)

const (
	defaultMaxClients = 64
	maxMaxClients     = 1 << 16
)

// ServerConfig configures a Server. Only Random is always required.
type ServerConfig struct {
	// Random is the source of every key: crypto/rand.Reader, outside the lab.
	Random io.Reader
	// Epoch is the wall clock at now == 0. It is required with Key.
	Epoch time.Time
	// MaxClients is at most 65,536. The default is 64.
	MaxClients int
	// Timeout is the silence that ends a connection, whatever its token says.
	// Minted tokens give it to clients, rounded up to a second. The default is 10s.
	Timeout time.Duration
	// Key is shared with a backend that issues tokens. Without one, only
	// tokens from Mint are accepted.
	Key *[32]byte
	// Addresses are the server's public addresses. A token sealed with Key
	// must list one of them.
	Addresses []netip.AddrPort
}

// resolve checks c and fills in its defaults.
func (c ServerConfig) resolve() (ServerConfig, error) {
	unixEpoch := time.Unix(0, 0)
	switch {
	case c.Random == nil:
		return c, errors.New("netcode: ServerConfig.Random is nil; use crypto/rand.Reader")
	case c.MaxClients < 0 || c.MaxClients > maxMaxClients:
		return c, fmt.Errorf("netcode: ServerConfig.MaxClients is %d; use 1 to %d", c.MaxClients, maxMaxClients)
	case c.Timeout < 0:
		return c, fmt.Errorf("netcode: ServerConfig.Timeout is %v; it cannot be negative", c.Timeout)
	case c.Key != nil && len(c.Addresses) == 0:
		return c, errors.New("netcode: ServerConfig.Key needs Addresses, to tell this server's tokens from another's")
	case c.Key != nil && c.Epoch.Before(unixEpoch):
		return c, errors.New("netcode: ServerConfig.Key needs Epoch, to tell when a token expires")
	case c.Epoch.Before(unixEpoch):
		c.Epoch = unixEpoch
	}
	c.MaxClients = cmp.Or(c.MaxClients, defaultMaxClients)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	return c, nil
}
