package client

import (
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
)

// dialer connects over WebTransport, or over WebSocket where that fails.
type dialer struct{ web web.Dialer }

func newDialer(to transport.Invite, opts Options, _ time.Time, wake chan<- struct{}) *dialer {
	return &dialer{web.Dialer{
		Address: to.Address, Path: model.WebPath, Secure: to.Secure, Match: to.Match,
		NoWebTransport: opts.NoWebTransport, Wake: wake,
	}}
}

// dial does not block. Every dial after the first goes to the match that the first found.
func (d *dialer) dial() transport.Link { return d.web.Dial() }

// transport names what carries the newest link that opened.
func (d *dialer) transport() string { return d.web.Transport() }
