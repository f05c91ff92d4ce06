//go:build linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/bot"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/snapshots"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

const (
	shortestRoundTrip = 20 * time.Millisecond
	longestRoundTrip  = 150 * time.Millisecond
	// joinTicks is how long a scene's clients have to join.
	joinTicks = 1000
)

// scene is a host of crowd and its clients in one process, in virtual time.
//
// The host that is timed is a twin, which is later handed the packets that the
// first one got, and must send the same. So, like a real server and like the
// peer, it does not share the processor's cache with its clients.
type scene struct {
	host, twin   *snapshots.Host
	end, twinEnd *memoryEnd
	viewers      []*viewer
	joined       int
	now          time.Duration
	script       []playedTick // that the twin has yet to run
}

type playedTick struct {
	now      time.Duration
	received []transport.Event
	sent     uint32 // a checksum
}

type viewer struct {
	*session.Client
	end   *memoryEnd
	bot   func(*crowd.State, time.Duration) crowd.Input // nil until it has joined
	input crowd.Input
}

// runScene prints a line once it has warmed up. For each line that it then
// reads, it runs the measured ticks and prints a sendReading.
func runScene(j job, parent *bufio.Reader) error {
	s, err := newScene(j)
	for tick := 0; err == nil && s.joined < j.clients; tick++ {
		if tick == joinTicks {
			return fmt.Errorf("only %d of %d clients joined", s.joined, j.clients)
		}
		err = s.run(1)
	}
	if err == nil {
		err = s.run(j.warmUp)
	}
	if err == nil {
		_, _, err = s.replay()
	}
	if err != nil {
		return err
	}
	fmt.Println("ready")
	for {
		if _, err := parent.ReadString('\n'); err != nil {
			return err
		}
		reading, err := s.measure(j.ticks)
		if err == nil {
			err = printReading(reading)
		}
		if err != nil {
			return err
		}
	}
}

// loneCrowd is crowd in which a player sees no avatar but their own. Otherwise
// a smaller world would have more in view.
func loneCrowd() *sametick.Game[crowd.State, crowd.Input] {
	game := crowd.Game
	game.Setup = func(s *crowd.State, match *sametick.Setup) error {
		err := crowd.Game.Setup(s, match)
		s.Avatars.Replicate(sametick.Replication{Radius: fixed.One / 10, Viewpoint: true})
		return err
	}
	return &game
}

func newSceneHost(j job, end *memoryEnd) (*snapshots.Host, error) {
	rules, err := model.Bind(loneCrowd())
	if err != nil {
		return nil, err
	}
	return snapshots.NewHost(session.HostConfig{
		Rules: rules, Hooks: model.BindHooks(sametick.Hooks[crowd.State]{}), Settings: crowdSettings(j), MaxPlayers: j.clients,
		Endpoint: end, Random: rand.NewChaCha8([32]byte{}), Log: slog.New(slog.DiscardHandler),
		Go: func(job func(context.Context)) { job(context.Background()) },
	})
}

func newScene(j job) (s *scene, err error) {
	s = &scene{end: &memoryEnd{}, twinEnd: &memoryEnd{}}
	if s.host, err = newSceneHost(j, s.end); err != nil {
		return nil, err
	}
	if s.twin, err = newSceneHost(j, s.twinEnd); err != nil {
		return nil, err
	}
	light, off := bot.Light(context.Background())
	for i, rank := range rand.New(rand.NewPCG(1, 1)).Perm(j.clients) {
		spread := (longestRoundTrip - shortestRoundTrip) * time.Duration(2*rank+1) / time.Duration(2*j.clients)
		v := &viewer{end: s.end.dial(shortestRoundTrip + spread)}
		rules, err := model.Bind(loneCrowd())
		if err != nil {
			return nil, err
		}
		v.Client, err = engine.NewClient(session.ClientConfig{
			Rules: rules, Hello: model.Hello{Key: strconv.Itoa(i)}, Off: off, Thrift: model.ThriftOf(light), Dial: func() transport.Link { return v.end },
		})
		if err != nil {
			return nil, err
		}
		s.viewers = append(s.viewers, v)
	}
	return s, nil
}

func (s *scene) run(ticks int) error {
	for range ticks {
		s.now += s.host.TickLength()
		if err := s.host.Tick(s.now); err != nil {
			return err
		}
		played := playedTick{s.now, slices.Clone(s.end.polled), crc32.ChecksumIEEE(s.end.bytes)}
		for i := range played.received {
			played.received[i].Data = slices.Clone(played.received[i].Data)
		}
		s.script = append(s.script, played)
		s.end.carry(s.now)
		for _, v := range s.viewers {
			if err := s.frame(v, s.now+s.host.TickLength()/2); err != nil {
				return err
			}
		}
	}
	return nil
}

// replay has the twin catch up, and returns its CPU time in Host.Publish and in Host.Send.
func (s *scene) replay() (shared, each time.Duration, err error) {
	end := s.twinEnd
	for _, played := range s.script {
		end.coming, end.polled, end.sent, end.bytes = played.received, end.polled[:0], end.sent[:0], end.bytes[:0]
		advanceErr := s.twin.Advance(played.now)
		began := cpuTime()
		publishErr := s.twin.Publish()
		published := cpuTime()
		sendErr := s.twin.Send()
		shared, each = shared+published-began, each+cpuTime()-published
		if err := cmp.Or(advanceErr, publishErr, sendErr); err != nil {
			return 0, 0, err
		}
		if crc32.ChecksumIEEE(end.bytes) != played.sent {
			return 0, 0, fmt.Errorf("at %v the timed host sent other packets than those that the clients decoded", played.now)
		}
	}
	s.script = nil
	return shared, each, nil
}

func (s *scene) frame(v *viewer, now time.Duration) error {
	defer v.end.carry(now)
	if v.bot != nil {
		v.input = v.bot(state.As[crowd.State](v.View().Root()), now)
		return v.Update(now, state.RefTo(&v.input))
	}
	joined, err := v.Join(now)
	if joined {
		v.bot = crowd.Game.Bot(sametick.Player(v.Player()), 1)
		s.joined++
	}
	return err
}

func (s *scene) measure(ticks int) (sendReading, error) {
	before, bytes := s.receipts(), s.host.Stats().SnapshotBytes
	if err := s.run(ticks); err != nil {
		return sendReading{}, err
	}
	runtime.GC()
	stopProfile, err := startProfile()
	if err != nil {
		return sendReading{}, err
	}
	defer stopProfile()
	shared, sending, err := s.replay()
	if err != nil {
		return sendReading{}, err
	}
	got, each := audienceOf(before, s.receipts()), float64(ticks*len(s.viewers))
	r := sendReading{
		CPU: (shared + sending).Seconds() * 1e3 / float64(ticks), PerClient: sending.Seconds() * 1e6 / each,
		Rows:  got.Rows * got.Updates / each,
		Bytes: float64(s.host.Stats().SnapshotBytes-bytes) / each,
	}
	return r, got.check(len(s.viewers), float64(ticks))
}

func (s *scene) receipts() []receipts {
	all := make([]receipts, len(s.viewers))
	for i, v := range s.viewers {
		stats := v.Stats()
		all[i] = receipts{stats.Snapshots, stats.Rows, true}
	}
	return all
}
