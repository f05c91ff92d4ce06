package owners

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

const (
	// redialGap is the wait before a peer is dialled again.
	redialGap = 2 * time.Second
	// lapse is how long a peer may be silent before the host is asked for its rows.
	lapse = 400 * time.Millisecond
)

// mesh is a client's direct links to the other players. Only values go over
// them, and only those that the host has said are the sender's to give.
type mesh struct {
	on    bool
	peers []*peer
}

// peer is another player's session.
type peer struct {
	client  *Client
	player  state.Player
	account string
	link    transport.Link // nil between attempts
	retryAt time.Duration
	relayed bool // there is no way to it but through the host

	conn    *conn.Conn // nil until the link opens
	outlet  outlet
	inlet   inlet
	heardAt time.Duration // of its last update, or zero
	direct  bool          // as the host was last told
}

func (m *mesh) meet(c *Client, p state.Player, account string) {
	if m.forget(p); p != c.Player() && c.Config.DialPeer != nil {
		m.peers = append(m.peers, &peer{client: c, player: p, account: account})
	}
}

func (m *mesh) forget(gone state.Player) {
	if i := slices.IndexFunc(m.peers, func(p *peer) bool { return p.player == gone }); i >= 0 {
		m.peers[i].hangUp()
		m.peers = slices.Delete(m.peers, i, i+1)
	}
}

func (m *mesh) close() {
	for len(m.peers) > 0 {
		m.forget(m.peers[0].player)
	}
}

// poll takes what the peers have sent, and tells the host whose rows it need not relay.
func (m *mesh) poll(c *Client) {
	for _, p := range m.peers {
		if p.link == nil && !p.relayed && c.Now >= p.retryAt {
			p.link = c.Config.DialPeer(p.account)
			p.relayed = p.link == nil
		}
		if p.link != nil && !p.listen() {
			p.hangUp()
		}
		if direct := p.heardAt != 0 && c.Now-p.heardAt < lapse; direct != p.direct {
			w := c.Message(msgDirect)
			writePlayer(w, p.player)
			p.direct = w.Bool(direct)
			c.tell(w)
		}
	}
}

// listen reports whether the link is still sound.
func (p *peer) listen() bool {
	c := p.client
	for _, e := range p.link.Poll(c.Now) {
		if e.Kind == transport.Opened && p.conn == nil {
			p.conn = conn.New(p.link, 1, p, session.Upstream, session.Upstream, c.Now)
			p.outlet, p.inlet = newOutlet(&c.roster), newInlet(&c.roster, p.player)
		} else if e.Kind != transport.Packet || p.conn == nil || p.conn.Receive(e.Data, e.At) != nil {
			return false
		}
	}
	return p.conn == nil || p.conn.Silence(c.Now) < model.Timeout/2 &&
		p.inlet.drain(&c.roster, func(r *row, s sample) error { return c.hear(r, s, false) }) == nil
}

func (p *peer) hangUp() {
	if p.link != nil {
		p.link.Close()
	}
	p.outlet.trails.close()
	p.inlet.close()
	p.link, p.conn, p.heardAt, p.retryAt = nil, nil, 0, p.client.Now+redialGap
}

func (m *mesh) send(c *Client) {
	for _, p := range m.peers {
		if p.conn != nil {
			d := dispatch{now: c.Now, gap: c.length.gap(p.conn.RTT()), force: c.world.Tick-p.outlet.tick >= c.length.ticks(lapse/3)}
			if _, err := p.outlet.send(&c.roster, p.conn, p, &d); err != nil {
				p.hangUp()
				continue
			}
			p.conn.Flush(c.Now)
		}
		if p.link != nil {
			p.link.Flush(c.Now)
		}
	}
}

// choose implements chooser.
func (p *peer) choose(r *row) *version {
	if p.client.choose(r) == nil {
		return nil
	}
	return &r.public
}

// Update implements conn.Handler.
func (p *peer) Update(data []byte, _ time.Duration) error {
	c := p.client
	rows, err := p.inlet.read(&c.roster, data, c.world.Tick)
	c.Counts.Rows, p.heardAt = c.Counts.Rows+int64(rows), max(c.Now, 1)
	return err
}

// Message implements conn.Handler. Peers have none for each other.
func (*peer) Message([]byte) error { return session.OutOfPlace(0) }

// Delivered implements conn.Handler.
func (p *peer) Delivered(tag uint64) { p.outlet.delivered(tag) }
