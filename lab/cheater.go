package lab

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

const (
	// warmUp is how long a cheater plays honestly after each join, to find its clock.
	warmUp = time.Second
	// comeback is how long one who was removed waits to join again.
	comeback = 500 * time.Millisecond
)

// cheater is the modified client of a match's last player. It is left out of
// the run's figures, which are the honest players'.
type cheater struct {
	scheme
	knowledge
	name   Cheat
	match  *match
	player *player
	// rehearsing has it play honestly throughout.
	rehearsing bool

	played    bool // it has joined in time to
	removals  int
	removedAt time.Duration
	// lies are what each of its clients starts with.
	lies session.Lies

	// What a scheme may set, to be done to its links.

	// skew is how far its clock is ahead, and must not shrink.
	skew time.Duration
	// deafUntil has it discard what arrives before then.
	deafUntil time.Duration
	// hold is how long it sits on what arrives.
	hold time.Duration
}

// cheating reports that it is in the match, and up to no good.
func (c *cheater) cheating() bool {
	m, p := c.match, c.player
	return !c.rehearsing && m.playing && p.bot != nil && p.err == nil && m.now >= p.joined+warmUp
}

// A cheat that has two ways turns to the second after firstWay, and needs bothWays in all.
const firstWay, bothWays = 15 * time.Second, 25 * time.Second

func (c *cheater) secondWay() bool { return c.match.now >= firstWay }

// cutShort is the verdict's untried, for such a cheat.
func cutShort(r *Report) string {
	if r.Seconds >= bothWays.Seconds() {
		return ""
	}
	return fmt.Sprintf("Step ended the match after %.0f s, and it needs %.0f; use a setting that makes the match longer", r.Seconds, bothWays.Seconds())
}

func (c *cheater) client() *session.Client { return c.player.client }

// is reports whether a player of the host's World is the cheater, on any of its visits.
func (c *cheater) is(w *state.World, p state.Player) bool {
	seat := w.Seat(p)
	return seat != nil && seat.Account == c.player.account
}

// seat is the player that it is in the host's World, or zero.
func (c *cheater) seat(w *state.World) state.Player {
	if i := slices.IndexFunc(w.Players, func(p state.Player) bool { return c.is(w, p) }); i >= 0 {
		return w.Players[i]
	}
	return 0
}

// watch puts the judge in a host.
func (c *cheater) watch(cfg *session.HostConfig) {
	if cfg.Recorder == nil {
		cfg.Recorder = model.NoRecorder{}
	}
	cfg.Recorder = judge{cfg.Recorder, c}
	if own := cfg.Hooks.Start; c.start != nil {
		cfg.Hooks.Start = func(w *state.World) error {
			if err := own(w); err != nil {
				return err
			}
			return c.start(w)
		}
	}
}

// modify makes a client the cheater's.
func (c *cheater) modify(cfg *session.ClientConfig) {
	rules, honest := *cfg.Rules, cfg.Rules.NewWorld
	rules.NewWorld = func(role state.Role) *model.World {
		w := honest(role)
		step := w.Step
		w.Step = func() {
			if c.step != nil && c.cheating() {
				c.step(w.World, step)
				w.Settle()
			} else {
				step()
			}
		}
		return w
	}
	cfg.Rules, cfg.Lies, cfg.Shown, cfg.Discarded, cfg.Meter = &rules, c.lies, nil, nil, nil
}

// frame is one turn of its game's loop.
func (c *cheater) frame() {
	m, p := c.match, c.player
	if p.err != nil {
		c.comeBack()
		return
	}
	if p.node != nil {
		p.tend()
	}
	if p.bot == nil {
		var joined bool
		if joined, p.err = p.client.Join(m.now + c.skew); joined {
			p.bot, p.joined, c.played = p.newBot(0), m.now, c.played || m.playing
			p.seats = append(p.seats, sametick.Player(p.client.Player()))
		}
		return
	}
	if c.look != nil && c.cheating() {
		c.look(p.client.View())
	}
	input := p.bot(m.now+c.skew-p.joined, m.playing)
	if c.play != nil && c.cheating() {
		c.play(input)
	}
	if !m.playing {
		p.client.Config.Lies, c.hold = session.Lies{}, 0
	}
	if p.err = p.client.Update(m.now+c.skew, input); errors.Is(p.err, model.ErrProtocol) || errors.Is(p.err, model.ErrKicked) || errors.Is(p.err, model.ErrBanned) {
		c.removals++
	}
}

func (c *cheater) comeBack() {
	m, p := c.match, c.player
	if c.removedAt == 0 {
		if c.removedAt = m.now; p.node != nil {
			p.node.Close()
		}
	}
	if m.playing && m.now >= c.removedAt+comeback && !errors.Is(p.err, model.ErrBanned) && !errors.Is(p.err, model.ErrEnded) {
		c.removedAt, p.bot = 0, nil
		p.err = p.connect()
	}
}

// shim lies between the cheater's client and a link, where packets are in the clear.
type shim struct {
	transport.Link
	cheater      *cheater
	held, passed []transport.Event
}

// shim returns link as that player's client gets it.
func (c *cheater) shim(number int, link transport.Link) transport.Link {
	if c == nil || c.player == nil || number != c.player.number {
		return link
	}
	return &shim{Link: link, cheater: c}
}

func (s *shim) Poll(time.Duration) []transport.Event {
	c, now := s.cheater, s.cheater.match.now
	for _, e := range s.Link.Poll(now) {
		if e.Kind != transport.Packet || e.At >= c.deafUntil {
			e.Data = slices.Clone(e.Data)
			s.held = append(s.held, e)
		}
	}
	for s.passed = s.passed[:0]; len(s.held) > 0 && s.held[0].At+c.hold <= now; s.held = s.held[1:] {
		e := s.held[0]
		e.At += c.hold + c.skew
		s.passed = append(s.passed, e)
	}
	return s.passed
}

func (s *shim) Send(peer transport.Peer, payload []byte) {
	if s.cheater.sent != nil {
		s.cheater.sent(payload)
	}
	s.Link.Send(peer, payload)
}

func (s *shim) Flush(time.Duration) { s.Link.Flush(s.cheater.match.now) }

// wiretap lies between the cheater's transport and its socket, where they are encrypted.
type wiretap struct {
	transport.Socket
	cheater *cheater
}

// wiretap returns socket as that player's transport gets it.
func (c *cheater) wiretap(number int, socket transport.Socket) transport.Socket {
	if c == nil || c.write == nil || c.player == nil || number != c.player.number {
		return socket
	}
	return wiretap{socket, c}
}

func (w wiretap) Write(to netip.AddrPort, data []byte) {
	if w.cheater.cheating() {
		w.cheater.write(data, func(data []byte) { w.Socket.Write(to, data) })
	} else {
		w.Socket.Write(to, data)
	}
}
