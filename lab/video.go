package lab

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/video/labrun"
)

// Video draws and encodes a game, for a run under sametick.Video. video.Lab makes one.
type Video[S any] labrun.Source[S]

// A wait for a picture is a freeze if it lasts freezeMargin longer than it should, and three times as long.
const freezeMargin = 150 * time.Millisecond

// startVideo refuses what does not apply under video. It returns nil under another model.
func startVideo[S any](game string, opts *Options[S]) (*labrun.Studio[S], error) {
	source := labrun.Source[S](opts.Video)
	switch {
	case opts.Sync != sametick.Video:
		return nil, nil
	case source.Empty():
		return nil, fmt.Errorf("nothing draws %q, so it cannot run under video; choose another model, or use videocli.Main or Options.Video", game)
	case opts.Fault == AddressChange:
		return nil, fmt.Errorf("under video it is the browser's WebRTC that meets a change of address, and the lab does not simulate that; use the fault %s", Outage)
	case opts.Fault == Desync || opts.Fault == Suspend || opts.Fault.strikesHost():
		return nil, fmt.Errorf("the fault %s strikes the game on a player's machine, and under video none runs there; use the fault %s", opts.Fault, Outage)
	case opts.Migrate || opts.Topology != "" && opts.Topology != Dedicated:
		return nil, errors.New("under video a server draws the game; use the topology dedicated, and no migration")
	case opts.Cheat != "":
		return nil, errors.New("the lab's cheats change a game's client, and under video a player has none; leave the cheat out")
	case opts.Capture != nil:
		return nil, errors.New("under video the lab's packets have real sizes but not real contents, so there is nothing to capture; leave that out")
	}
	studio, err := source.Start(opts.Players)
	return &studio, err
}

// stream is a player's under video. Their client is then the session at the server.
type stream interface {
	// input runs the far end, and returns the newest input to have reached the server, and when the bot gave it.
	input() (state.Ref, time.Duration)
	// film follows the session's Update.
	film()
	stopPlaying()
	close()
}

// shot is what a picture was drawn from.
type shot struct {
	view     *state.World
	included time.Duration   // when the bot gave the newest input in it, or zero
	rows     []time.Duration // the match times at which it shows the rows of others
}

type givenInput[I any] struct {
	at    time.Duration
	value I
}

type streamOf[S, I any] struct {
	*player
	camera labrun.Camera[S]
	pace   labrun.Pace
	terms  labrun.Terms
	wire   *labrun.Wire[*shot]
	spare  []*shot

	// At the server.
	interval, due time.Duration
	held          givenInput[I]
	taken         uint64 // held's number

	// At the far end.
	play     func(*S, time.Duration) I
	showing  shot
	shownAt  time.Duration
	pictures int64
	sent     []givenInput[I] // those after held
	unseen   []time.Duration // when the inputs were given that no picture has included
}

// openStream starts the stream of a player who has just joined.
func openStream[S, I any](game *sametick.Game[S, I], studio *labrun.Studio[S], p *player, tickRate int, seed uint64) (stream, error) {
	m, me := p.match, sametick.Player(p.client.Player())
	camera, pace, err := studio.Open(me, tickRate)
	if err != nil {
		return nil, err
	}
	way := m.path(p.number, 0)
	browser := m.network.Socket(netip.AddrPortFrom(way.address(p.number), 10000))
	server := m.network.Socket(netip.AddrPortFrom(m.door.socket.Addr().Addr(), uint16(10000+p.number)))
	way.links = append(way.links, m.network.Connect(browser, server, way.present()))
	s := &streamOf[S, I]{
		player: p, camera: camera, pace: pace, terms: studio.Terms, wire: labrun.NewWire[*shot](m.now, server, browser, pace, studio.Terms),
		interval: time.Second / time.Duration(studio.FrameRate), due: m.now, shownAt: m.now,
		play: game.Bot(me, seed), showing: shot{view: m.rules.NewWorld(state.Viewing).World},
	}
	p.client.Config.Behind = pace.Trip // coding takes no time, and the View is a frame old
	s.showing.view.Send = p.client.View().Send
	s.wire.Show, s.wire.Drop, s.wire.Trip = s.show, s.recycle, p.observed.rtt.Add
	return s, nil
}

func (s *streamOf[S, I]) input() (state.Ref, time.Duration) {
	m := s.match
	if !m.playing {
		s.held, s.broken = givenInput[I]{}, false
		return state.RefTo(&s.held.value), 0
	}
	if s.wire.Receive(m.now); s.pictures > 0 {
		for _, at := range s.showing.rows {
			s.observed.viewAge.Add(m.now - m.behind - at)
		}
		s.sent = append(s.sent, givenInput[I]{m.now, s.play(state.As[S](s.showing.view.Root()), m.now-s.joined)})
		s.unseen = append(s.unseen, m.now)
	}
	s.wire.SendInput(m.now, s.taken+uint64(len(s.sent)))
	newest, heard := s.wire.Listen(m.now)
	if n := int(newest - s.taken); n > 0 {
		s.held, s.taken = s.sent[n-1], newest
		s.sent = slices.Delete(s.sent, 0, n)
	}
	if s.broken = m.now-heard > s.terms.Silence; m.now-heard > s.terms.Release {
		s.held.value = *new(I)
	}
	s.rows = s.rows[:0]
	return state.RefTo(&s.held.value), s.held.at
}

func (s *streamOf[S, I]) film() {
	m := s.match
	if !m.playing {
		return
	}
	view := state.As[S](s.client.View().Root())
	if s.camera.Watch(view, m.now-s.joined); m.now < s.due-m.frame/2 || !s.pace.Ready(m.now) {
		return
	}
	if m.now-s.due > m.frame {
		s.due = m.now
	}
	s.due += s.interval
	bytes, key, err := s.camera.Shoot(view, m.now, s.pace.Bitrate(), s.wire.WantsKey())
	if m.fail(err); bytes == 0 {
		return
	}
	if len(s.spare) == 0 {
		s.recycle(&shot{view: m.rules.NewWorld(state.Viewing).World})
	}
	next := s.spare[len(s.spare)-1]
	s.spare, next.included, next.rows = s.spare[:len(s.spare)-1], s.included, append(next.rows[:0], s.rows...)
	m.fail(next.view.CopyFrom(s.client.View()))
	s.wire.Send(m.now, next, bytes, key)
}

func (s *streamOf[S, I]) recycle(done *shot) { s.spare = append(s.spare, done) }

func (s *streamOf[S, I]) show(picture *shot, at time.Duration) {
	s.match.fail(s.showing.view.CopyFrom(picture.view))
	s.showing.rows = append(s.showing.rows[:0], picture.rows...)
	seen := 0
	for ; seen < len(s.unseen) && s.unseen[seen] <= picture.included; seen++ {
		s.observed.inputDelay.Add(at - s.unseen[seen])
	}
	s.unseen = slices.Delete(s.unseen, 0, seen)
	if gap := s.waited(at); s.pictures > 0 {
		s.observed.longestFreeze = max(s.observed.longestFreeze, gap)
	}
	s.pictures++
	s.recycle(picture)
}

// waited counts and returns the time since the last picture.
func (s *streamOf[S, I]) waited(until time.Duration) time.Duration {
	gap := until - s.shownAt
	if s.observed.ticks += gap.Microseconds(); gap >= max(3*s.interval, s.interval+freezeMargin) {
		s.observed.stalls += gap.Microseconds()
	}
	s.shownAt = until
	return gap
}

func (s *streamOf[S, I]) stopPlaying() {
	s.observed.longestFreeze = max(s.observed.longestFreeze, s.waited(s.match.now))
	s.observed.snapshots = s.pictures
	if m, bill := s.match, s.wire.Bill; m.billUp != nil {
		m.billDown[costName{"other", "(pictures)"}] += float64(bill.Pictures)
		m.billDown[costName{"other", "(pictures, sent again)"}] += float64(bill.Resent)
		m.billDown[costName{"header", "(IP, UDP and WebRTC)"}] += float64(bill.HeadersDown)
		m.billUp[costName{"other", "(inputs)"}] += float64(bill.Inputs)
		m.billUp[costName{"other", "(reports of pictures)"}] += float64(bill.Reports)
		m.billUp[costName{"header", "(IP, UDP and WebRTC)"}] += float64(bill.HeadersUp)
	}
}

func (s *streamOf[S, I]) close() { s.camera.Close() }

func (m *match) streamed() bool { return m.codec != "" }

// fail ends the run with err, unless that is nil.

func (m *match) closeStreams() {
	for _, p := range m.players {
		if p.stream != nil {
			p.stream.close()
		}
	}
}
