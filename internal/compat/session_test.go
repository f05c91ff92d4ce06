//go:build !js

package compat

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/netsim/transcript"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// wireGoldens are those of the protocol that this build speaks.
const wireGoldens = "testdata/wire/protocol1/"

// match is the museum's host and its bots, in virtual time and in the clear.
type match struct {
	t        *testing.T
	network  *netsim.Network
	door     *plain.Endpoint
	host     engine.Host
	guests   []*guest
	now, due time.Duration
}

type guest struct {
	*session.Client
	play func(*gallery, time.Duration) gesture
	err  error
	mail []string
}

func newMatch(t *testing.T, change func(*session.HostConfig)) *match {
	rules, err := model.Bind(&museum)
	must(t, err)
	m := &match{t: t, network: netsim.NewNetwork(1)}
	m.door = plain.New(m.network, 0)
	cfg := session.HostConfig{
		Rules: rules, MaxPlayers: 4, Turns: sametick.Turns{WaiveSecrets: true}, Endpoint: m.door, Random: rand.NewChaCha8([32]byte{}),
		Hooks: model.BindHooks(sametick.Hooks[gallery]{Message: func(*gallery, sametick.Message, func(sametick.Message) error) bool { return true }}),
		Go:    func(job func(context.Context)) { job(context.Background()) }, Log: slog.New(slog.DiscardHandler),
	}
	sessiontest.AnyPass(&cfg)
	change(&cfg)
	m.host, err = engine.NewHost(cfg)
	must(t, err)
	return m
}

// dial starts a guest. edit, if set, may change each packet that it sends.
func (m *match) dial(name string, edit func([]byte)) *guest {
	rules, err := model.Bind(&museum)
	must(m.t, err)
	g := new(guest)
	g.Client, err = engine.NewClient(session.ClientConfig{
		Rules: rules, Hello: model.Hello{Name: name, Key: name, Pass: name}, Random: rand.NewChaCha8([32]byte{name[0]}),
		Dial: func() transport.Link {
			end := plain.New(m.network, uint16(name[0]))
			end.Tap = edit
			plain.Connect(m.network, end, m.door, netsim.Spec{Delay: 20 * time.Millisecond})
			return end
		},
	})
	must(m.t, err)
	m.guests = append(m.guests, g)
	return g
}

func (m *match) run(length time.Duration) {
	for end := m.now + length; m.now < end; m.now += 50 * time.Millisecond {
		if m.now >= m.due && !m.host.Done() {
			must(m.t, m.host.Tick(m.now))
			m.due += m.host.Interval()
		}
		for _, g := range m.guests {
			g.frame(m.now)
		}
	}
}

func (g *guest) frame(now time.Duration) {
	var joined bool
	switch {
	case g.err != nil:
	case g.play == nil:
		if joined, g.err = g.Join(now); joined {
			g.play = stroll(sametick.Player(g.Player()), 0)
		}
	default:
		input := g.play(g.view(), now)
		g.err = g.Update(now, state.RefTo(&input))
		for _, m := range g.Messages() {
			g.mail = append(g.mail, string(m.Data))
		}
	}
}

func (g *guest) view() *gallery { return state.As[gallery](g.View().Root()) }

// Both sides send the committed bytes, and the match comes out right, so each also understands them.
func TestAMatchsPacketsAreTheGoldenOnes(t *testing.T) {
	for name, change := range map[string]func(*session.HostConfig){
		"snapshots": func(cfg *session.HostConfig) { cfg.Migration.On = true },
		"lockstep":  func(cfg *session.HostConfig) { cfg.Turns.CommitReveal = true },
		"bucket":    func(*session.HostConfig) {},
		"rollback":  func(cfg *session.HostConfig) { cfg.Migration.On = true },
		"owners":    func(cfg *session.HostConfig) { cfg.Migration.On = true },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMatch(t, func(cfg *session.HostConfig) {
				change(cfg)
				must(t, cfg.Sync.UnmarshalText([]byte(name)))
			})
			compare := transcript.TakeAs(t, m.network, wireGoldens+name+".txt")
			ada := m.dial("Ada", nil)
			m.run(300 * time.Millisecond)
			bo := m.dial("Bo", nil)
			m.run(time.Second)
			m.host.Bind(m.host.Heirs(nil))
			must(t, bo.Send(sametick.Message{To: first, Channel: 3, Data: []byte("hello")}))
			m.run(1500 * time.Millisecond)
			ada.SetSuspended(true)
			m.run(300 * time.Millisecond)
			ada.SetSuspended(false)
			m.run(1500 * time.Millisecond)
			_, me := ada.view().Visitors.OwnedBy(first)
			if book := ada.view().Book; me == nil || me.Nudged == 0 || me.Film == 24 || strings.Count(book, "lovely") != 2 || len(ada.mail) != 1 {
				t.Errorf("Ada has %s, and the messages %q", describe(ada.view()), ada.mail)
			}
			m.run(4 * time.Second)
			if !errors.Is(bo.err, client.ErrKicked) || !errors.Is(ada.err, client.ErrEnded) || len(ada.Results()) != 1 || ada.Stats().Desyncs > 0 {
				t.Errorf("Ada ends with %v and %v, and Bo with %v", ada.err, ada.Results(), bo.err)
			}
			compare()
		})
	}
}

// Nothing after the version may be read, as another version's hello may hold anything.
func TestAClientOfAnotherProtocolIsToldSo(t *testing.T) {
	for _, version := range []uint64{0, 2, 1<<16 - 1} {
		m, unsent := newMatch(t, func(*session.HostConfig) {}), true
		stranger := m.dial("Ada", func(packet []byte) {
			const at, shift = 10, 6 // where the hello's first field starts
			if word := binary.LittleEndian.Uint64(append(bytes.Clone(packet), make([]byte, at+8)...)[at:]); unsent && uint16(word>>shift) == 1 {
				binary.LittleEndian.PutUint64(packet[at:], word&(1<<shift-1)|version<<shift|0xa5a5a5a5<<(shift+16))
				unsent = false
			}
		})
		if m.run(time.Second); unsent || !errors.Is(stranger.err, client.ErrWrongProtocol) || m.host.Players() != 0 {
			t.Errorf("version %d: got %v", version, stranger.err)
		}
	}
}
