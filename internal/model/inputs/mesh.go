package inputs

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// mesh is a client's direct links to the other players' sessions. What comes
// over them is hearsay: it is acted on at once, and undone if the host tells
// otherwise. So a link that fails, or a peer that lies, costs only time.
type mesh struct{ peers []*peer }

// peer is another session.
type peer struct {
	client  *Client
	players []state.Player
	session.Direct
	cursor cursor
	// One of these is set once its opening has come: the second under commit and reveal.
	voice   *voice
	witness *witness
}

// poll follows the cast, and takes what the peers have sent.
func (m *mesh) poll(c *Client) {
	if !c.meshed || c.spectating() || c.Config.DialPeer == nil {
		return
	}
	m.peers = slices.DeleteFunc(m.peers, func(p *peer) bool {
		gone := c.script.playing(p.players[0]) == nil
		if gone {
			p.hangUp()
		}
		return gone
	})
	for i, part := range c.script.cast {
		if part.first != part.player || part.player == c.Player() || slices.ContainsFunc(m.peers, func(p *peer) bool { return p.players[0] == part.player }) {
			continue
		}
		p := &peer{client: c}
		for _, other := range c.script.cast[i:] {
			if other.first == part.player && !slices.Contains(c.Players(), other.player) {
				p.players = append(p.players, other.player)
			}
		}
		if len(p.players) > 0 {
			m.peers = append(m.peers, p)
		}
	}
	for _, p := range m.peers {
		p.poll()
	}
}

func (p *peer) poll() {
	c := p.client
	if seat := c.timeline.head().Seat(p.players[0]); seat != nil {
		p.Dial(c.Client, seat.Account)
	}
	if p.Poll(c.Client, p); p.witness != nil && p.witness.check() != nil {
		p.hangUp()
	}
}

// Opened implements session.Peer. It tells the peer where the client's tape stands.
func (p *peer) Opened() error {
	c, g, w := p.client, cmp.Or(p.client.Foul.twin, &p.client.giver), &p.client.Out
	p.Conn.Terse, p.cursor = true, cursor{conn: p.Conn}
	w.Reset()
	if s := g.sealer; s != nil {
		w.Wide(s.direct.end())
		w.Wide(uint64(s.directStamp))
		return p.cursor.begin(place{position: s.direct.end()}, w.Bytes())
	}
	w.Wide(g.tape.end())
	w.Wide(g.newest)
	w.Wide(uint64(g.stamp))
	from := min(c.script.closed, g.newest)
	w.Wide(from)
	for _, t := range g.tracks {
		t.writeAfter(w, from)
	}
	return p.cursor.begin(place{g.tape.end(), g.newest}, w.Bytes())
}

func (p *peer) hangUp() { p.HangUp(p.client.Client, p) }

// Lost implements session.Peer.
func (p *peer) Lost() {
	c := p.client
	for _, player := range p.players {
		delete(c.heard, player)
	}
	p.voice, p.witness, c.revised = nil, nil, true
}

// Update implements conn.Handler.
func (p *peer) Update(data []byte, _ time.Duration) error {
	if p.voice != nil {
		return p.listen().hear(data)
	}
	if w := p.witness; w != nil {
		w.update(data, w)
		return w.Err()
	}
	c, r := p.client, wire.NewReader(data)
	if c.Sealed() {
		p.witness = newWitness(p, &r)
		return r.Err()
	}
	p.voice = newVoice(c.script.plan, len(p.players))
	p.voice.begin(place{r.Wide(), r.Wide()})
	p.voice.stamp = stamp(r.Wide())
	from := r.Wide()
	for i, t := range p.voice.tracks {
		t.readAfter(&r, from)
		c.heard[p.players[i]] = t
	}
	if !r.OK() {
		return r.Err()
	}
	return p.listen().finish()
}

func (p *peer) listen() *voice {
	c := p.client
	p.voice.latest, c.revised = c.script.closed+2*c.timing.lead(), true
	return p.voice
}

// Message implements conn.Handler.
func (p *peer) Message(data []byte) error {
	r := wire.NewReader(data)
	if kind := r.Bits(8); kind != msgTape || p.voice == nil && p.witness == nil {
		return session.OutOfPlace(kind)
	}
	if w := p.witness; w != nil {
		w.message(&r, w)
		return w.Err()
	}
	return p.listen().hearMessage(&r)
}

// Delivered implements conn.Handler.
func (p *peer) Delivered(tag uint64) { p.cursor.delivered(tag) }

// send sends what is due of a tape, and returns the oldest position that a peer may yet be sent.
func (m *mesh) send(c *Client, t *tape, tick uint64) uint64 {
	keep := t.end()
	for _, p := range m.peers {
		if p.Conn != nil && c.serve(&p.cursor, t, tick) != nil {
			p.hangUp()
		}
		if p.Flush(c.Now); p.Conn != nil {
			keep = min(keep, p.cursor.needs())
		}
	}
	return keep
}

func (m *mesh) trim(keep uint64) {
	for _, p := range m.peers {
		for i := 0; p.voice != nil && i < len(p.voice.tracks); i++ {
			p.voice.tracks[i].trim(keep)
		}
		for i := 0; p.witness != nil && i < len(p.witness.tracks); i++ {
			p.witness.tracks[i].trim(keep)
		}
	}
}

func (m *mesh) close() {
	for _, p := range m.peers {
		p.hangUp()
	}
	m.peers = nil
}

// longestWay is the time that an input takes to the furthest peer, or zero while one has no link.
func (m *mesh) longestWay(c *Client) time.Duration {
	if !c.meshed {
		return 0
	}
	way := c.timing.wayOver(c.Conn)
	for _, p := range m.peers {
		switch {
		case p.Relayed:
		case p.voice == nil:
			return 0
		default:
			way = max(way, c.timing.wayOver(p.Conn))
		}
	}
	return way
}
