package snapshots

import (
	"testing"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/transport"
)

// wiretap stands between a client and its connection.
type wiretap struct {
	*clientHandler
	// Each is called, if it is set, once the client has read the data.
	snapshot, message func(data []byte)
}

func (w wiretap) Update(data []byte, at time.Duration) error {
	err := w.clientHandler.Update(data, at)
	if err == nil && w.snapshot != nil {
		w.snapshot(data)
	}
	return err
}

func (w wiretap) Message(data []byte) error {
	err := w.clientHandler.Message(data)
	if err == nil && w.message != nil {
		w.message(data)
	}
	return err
}

// overhear opens the connection of a seat that has just dialled, through a wiretap.
func (r *rig) overhear(s *seat, w wiretap) {
	s.line.link.Poll(r.now) // the news that it is open
	w.clientHandler = (*clientHandler)(s.Client)
	s.conn = conn.New(s.line.link, linkPeer, w, upstream, downstream, r.now)
	hello := s.message(msgHello)
	s.cfg.Hello.Write(hello, s.cfg.Rules)
	must(r.t, s.conn.Send(hello.Bytes()))
}

// bareClient has no connection, and builds no View. It reads what it is handed.
func (r *rig) bareClient(t *testing.T) *clientHandler {
	rules, err := r.bind()
	must(t, err)
	c, err := NewClient(ClientConfig{Rules: rules, Hello: r.seats[0].cfg.Hello, Dial: func() transport.Link { return nil }})
	must(t, err)
	return (*clientHandler)(c)
}
