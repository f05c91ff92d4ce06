//go:build !js

package compat

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/pass"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/transcript"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/wire"
)

// sheet lists encodings, for a golden file.
type sheet struct {
	t    *testing.T
	text string
}

// add notes a value's bytes, which must also decode to it.
func add[T any](s *sheet, name string, value T, write func(T, *wire.Writer), read func([]byte) T) {
	var w wire.Writer
	write(value, &w)
	if got := read(w.Bytes()); !reflect.DeepEqual(got, value) {
		s.t.Errorf("%s: %+v came back as %+v", name, value, got)
	}
	s.text += fmt.Sprintf("%s %x\n", name, w.Bytes())
}

func TestHellosGoodbyesAndControlPacketsAreTheGoldenOnes(t *testing.T) {
	rules, err := model.Bind(&museum)
	must(t, err)
	s := &sheet{t: t}
	for _, h := range []model.Hello{
		{Name: "Ada", Key: "key", Credential: "open", Pass: "pass", Companions: []string{"Bo", "Cy"}, Return: &model.Return{Player: 7, Events: 90, Confirmed: 5000}},
		{Key: "key", Spectator: true},
	} {
		add(s, "hello", h, func(h model.Hello, w *wire.Writer) { h.Write(w, rules) }, func(b []byte) model.Hello {
			r := wire.NewReader(b)
			h, _ := model.ReadHello(&r, rules)
			return h
		})
	}
	for _, reason := range []error{
		model.ErrWrongProtocol, model.ErrWrongGame, model.ErrWrongVersion, model.ErrWrongSchema, transport.ErrFull, model.ErrRefused,
		model.ErrKicked, model.ErrReplaced, model.ErrEnded, model.ErrProtocol, transport.ErrClosed, model.ErrTooSlow, model.ErrDraining,
		transport.ErrTimedOut, model.ErrDesynced, model.ErrSuspended, model.ErrBanned,
	} {
		add(s, "goodbye", &model.Goodbye{Reason: reason, Detail: "why", Results: []state.Result{{Player: 2, Rank: 1, Score: -300}}},
			(*model.Goodbye).Write, func(b []byte) *model.Goodbye {
				r := wire.NewReader(b)
				return model.ReadGoodbye(&r)
			})
	}
	for _, c := range []model.Control{
		{Kind: model.ControlResume, Secret: model.Secret{1, 15: 2}, Attempt: 3}, {Kind: model.ControlQuit}, {Kind: model.ControlYield, Leaving: true},
		{Kind: model.ControlGoodbye, Goodbye: &model.Goodbye{Reason: model.ErrWrongProtocol, Detail: "why"}},
	} {
		add(s, "control", c, func(c model.Control, w *wire.Writer) { c.Write(w) }, model.ReadControl)
	}
	probe := model.Probe{ID: 5, Size: 24, Hold: true, Count: 6, Arrived: time.Second, Waited: time.Millisecond}
	add(s, "probe", probe, func(p model.Probe, w *wire.Writer) { wire.Raw(w, p.Write(nil)) }, model.ReadProbe)
	key := []byte("the match's key")
	add(s, "pass", api.Place{Number: 2, Account: "ada", Name: "Ada", Team: 1}, func(p api.Place, w *wire.Writer) { wire.Raw(w, pass.Sign(key, p)) },
		func(b []byte) api.Place {
			p, _ := pass.Check(key, string(b))
			return p
		})
	transcript.Hold(t, wireGoldens+"messages.txt", s.text)
}

func TestEveryKindOfMessageIsUnderstood(t *testing.T) {
	for bytes, want := range map[string]sametick.Message{
		"\x03\x02\x02hi":     {From: 2, To: 1, Channel: 3, Data: []byte("hi")},
		"\x0f\x00\x00":       {To: sametick.Everyone, Channel: 7, Delivery: sametick.Unreliable},
		"\x10\xac\x02\x01\n": {From: 300, Delivery: sametick.Newest, Data: []byte("\n")},
		"\x20\x00\x0a":       {To: 9, Err: model.ErrNoSuchPlayer},
		"\x40\x00\x0a":       {To: 9, Err: model.ErrNotPassed},
		"\x60\x00\x0a":       {To: 9, Err: conn.ErrOverloaded},
		"\x80\x00\x0a":       {To: 9, Err: model.ErrRateLimited},
	} {
		got, err := model.OpenMessage([]byte(bytes), want.Delivery == sametick.Reliable)
		if err != nil || !errors.Is(got.Err, want.Err) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%x is %+v, %v", bytes, got, err)
		}
	}
}

// This needs none of the reference's vectors, which a checkout lacks.
func TestATokenAndItsConnectionAreTheGoldenOnes(t *testing.T) {
	network, here := netsim.NewNetwork(1), netip.MustParseAddrPort("192.0.2.1:1")
	far, near := network.Socket(here), network.Socket(netip.MustParseAddrPort("192.0.2.2:2"))
	network.Connect(near, far, netsim.Spec{})
	server, err := netcode.NewServer(far, netcode.ServerConfig{Random: rand.NewChaCha8([32]byte{}), Epoch: time.Unix(1_800_000_000, 0)})
	must(t, err)
	token, err := server.Mint(0, here)
	must(t, err)
	client, err := netcode.NewClient(near, token, 0)
	must(t, err)
	compare := transcript.TakeAs(t, network, wireGoldens+"netcode.txt")
	var heard []string
	for now := time.Duration(0); now < 200*time.Millisecond; now += 10 * time.Millisecond {
		for i, end := range []transport.Endpoint{client, server} {
			for _, e := range end.Poll(now) {
				switch {
				case e.Kind == transport.Opened && i == 0:
					end.Send(e.Peer, []byte("ping"))
				case e.Kind == transport.Packet && i == 1:
					end.Send(e.Peer, append([]byte("re: "), e.Data...))
				case e.Kind == transport.Packet:
					heard = append(heard, string(e.Data))
					end.Disconnect(e.Peer)
				case e.Kind == transport.Closed && i == 1:
					heard = append(heard, "closed")
				}
			}
			end.Flush(now)
		}
	}
	if got := strings.Join(heard, ", "); got != "re: ping, closed" {
		t.Errorf("the connection went: %s", got)
	}
	transcript.Hold(t, wireGoldens+"token.txt", fmt.Sprintf("%x\n", token))
	compare()
}

// People keep invites in scripts and in chats.
func TestAnInviteMeansWhatItDid(t *testing.T) {
	const pin = "abcdefghijklmnopqrstuvwxyz"
	for text, want := range map[string]transport.Invite{
		"example.com:7777":                {Address: "example.com:7777"},
		"192.0.2.1:7777/Final_2-b#" + pin: {Address: "192.0.2.1:7777", Match: "Final_2-b", Fingerprint: pin},
		"[2001:db8::1]:7777#" + pin:       {Address: "[2001:db8::1]:7777", Fingerprint: pin},
		"https://example.com/final":       {Address: "example.com:443", Match: "final", Secure: true},
		"wss://example.com:8443":          {Address: "example.com:8443", Secure: true},
		"http://example.com/":             {Address: "example.com:80"},
		" ws://0.0.0.0:7777/final#" + pin: {Address: "127.0.0.1:7777", Match: "final", Fingerprint: pin},
	} {
		if got, err := transport.ParseInvite(text); got != want || err != nil {
			t.Errorf("%q is %+v, %v", text, got, err)
		}
	}
}
