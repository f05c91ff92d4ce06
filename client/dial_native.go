//go:build !js

package client

import (
	"context"
	"errors"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
)

// dial fetches a token over TLS and starts connecting with it over UDP. It also
// returns what frees the endpoint.
func dial(ctx context.Context, to invite, epoch time.Time) (transport.Endpoint, func(), error) {
	token, server, err := mint.Fetch(ctx, to.address, to.fingerprint)
	// Players behind one address share its rate limit, so a busy server is asked again.
	for wait := 250 * time.Millisecond; errors.Is(err, mint.ErrBusy) && wait <= 8*time.Second; wait *= 2 {
		select {
		case <-ctx.Done():
			return nil, nil, err
		case <-time.After(wait):
		}
		token, server, err = mint.Fetch(ctx, to.address, to.fingerprint)
	}
	if err != nil {
		return nil, nil, err
	}
	socket, err := udp.Open(server)
	if err != nil {
		return nil, nil, err
	}
	release := func() { _ = socket.Close() }
	endpoint, err := netcode.NewClient(socket, token, time.Since(epoch))
	if err != nil {
		release()
		return nil, nil, err
	}
	return endpoint, release, nil
}
