package snapshots

import (
	"testing"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// wiretap stands between a session and its side.
type wiretap struct {
	*Client
	// Each is called, if it is set, once the client has read the data.
	snapshot, news func(data []byte)
}

func (w *wiretap) Arrived(data []byte, at time.Duration) error {
	err := w.Client.Arrived(data, at)
	if err == nil && w.snapshot != nil {
		w.snapshot(data)
	}
	return err
}

func (w *wiretap) Told(kind uint64, r *wire.Reader) error {
	whole := *r
	err := w.Client.Told(kind, r)
	if err == nil && w.news != nil {
		w.news(whole.Rest())
	}
	return err
}

// overhear puts a wiretap on a seat that has just dialled.
func (r *rig) overhear(s *seat, w wiretap) { s.wiretap = w }

// bareClient has the terms of a player, and no connection. It reads what it is handed.
func (r *rig) bareClient(t *testing.T, terms session.Terms) *Client {
	rules, err := r.bind()
	must(t, err)
	s, err := session.NewClient(session.ClientConfig{
		Rules: rules, Hello: r.seats[0].Config.Hello, Dial: func() transport.Link { return plain.New(r.network, 999) },
	}, nil)
	must(t, err)
	s.Terms, s.Conn = terms, conn.New(nil, 1, nil, session.Upstream, session.Downstream, 0)
	s.Conn.Detach()
	return NewClient(s)
}
