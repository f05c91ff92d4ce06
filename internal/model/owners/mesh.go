package owners

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// lapse is how long a peer may be silent before the host is asked for its rows.
const lapse = 400 * time.Millisecond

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
	session.Direct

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
		p := m.peers[i]
		p.HangUp(p.client.Client, p)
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
		p.Dial(c.Client, p.account)
		if p.Poll(c.Client, p); p.inlet.drain(&c.roster, p.hear) != nil {
			p.HangUp(c.Client, p)
		}
		if direct := p.heardAt != 0 && c.Now-p.heardAt < lapse; direct != p.direct {
			w := c.Message(msgDirect)
			writePlayer(w, p.player)
			p.direct = w.Bool(direct)
			c.tell(w)
		}
	}
}

func (p *peer) hear(r *row, s sample) error { return p.client.hear(r, s, false) }

// Opened implements session.Peer.
func (p *peer) Opened() error {
	p.outlet, p.inlet = newOutlet(&p.client.roster), newInlet(&p.client.roster, p.player)
	return nil
}

// Lost implements session.Peer.
func (p *peer) Lost() {
	p.outlet.trails.close()
	p.inlet.close()
	p.heardAt = 0
}

func (m *mesh) send(c *Client) {
	for _, p := range m.peers {
		if p.Conn != nil {
			d := dispatch{now: c.Now, interval: interval(c.timing, p.Conn.RTT()), force: c.world.Tick-p.outlet.tick >= c.timing.Ticks(lapse/3)}
			if _, err := p.outlet.send(&c.roster, p.Conn, p, &d); err != nil {
				p.HangUp(c.Client, p)
			}
		}
		p.Flush(c.Now)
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
