package client

import (
	"context"
	"syscall/js"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
)

// dial starts connecting over WebSocket. It also returns what frees the endpoint.
func dial(_ context.Context, to invite, _ time.Time) (transport.Endpoint, func(), error) {
	scheme := "ws://"
	if page := js.Global().Get("location"); to.secure || page.Truthy() && page.Get("protocol").String() == "https:" {
		scheme = "wss://"
	}
	endpoint := web.Dial(scheme + to.address + model.WebPath)
	return endpoint, endpoint.Close, nil
}
