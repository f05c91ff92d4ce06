package snapshots

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
)

type message = sametick.Message

// postOffice echoes what is for the host, and passes on all but channel 7.
var postOffice = withHooks(sametick.Hooks[board]{Message: func(_ *board, m message, send func(message) error) bool {
	if m.To == sametick.Host {
		m.To = m.From
		return send(m) == nil
	}
	return m.Channel != 7
}})

func (s *seat) inbox() *[]message {
	got := new([]message)
	s.onFrame = func() {
		for _, m := range s.Messages() {
			m.Data = bytes.Clone(m.Data)
			*got = append(*got, m)
		}
	}
	return got
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func TestMessagesGoToTheHostToOnePlayerAndToAll(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, postOffice)
	seats := []*seat{r.join("lan"), r.join("lan"), r.join("lan")}
	boxes := []*[]message{seats[0].inbox(), seats[1].inbox(), seats[2].inbox()}
	for _, m := range []message{
		{To: sametick.Host, Data: []byte("echo")},
		{From: 3, To: 2, Channel: 1, Data: []byte("forged")},
		{To: sametick.Everyone, Delivery: sametick.Unreliable, Data: []byte("voice")},
		{To: 3, Delivery: sametick.Newest, Data: []byte("old")},
		{To: 3, Delivery: sametick.Newest, Data: []byte("new")},
	} {
		must(t, seats[0].Send(m))
	}
	must(t, r.host.Post(message{To: sametick.Everyone, Data: []byte("news")}))
	r.run(time.Second)
	for i, want := range []string{"0:echo 0:news", "0:news 1:forged 1:voice", "0:news 1:new 1:voice"} {
		var got []string
		for _, m := range *boxes[i] {
			got = append(got, fmt.Sprintf("%d:%s", m.From, m.Data))
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("player %d got %q, not %q", i+1, got, want)
		}
	}
}

func TestAMessageThatGoesNoFurtherComesBackAsANotice(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, postOffice)
	s, slow := r.join("lan"), r.join("rate=64kbit")
	box := s.inbox()
	must(t, errors.Join(s.Send(message{To: 9}), s.Send(message{To: 2, Channel: 7})))
	r.run(time.Second)
	for range 3 {
		must(t, s.Send(message{To: 2, Data: noise(12 << 20)}))
	}
	r.until("three notices", time.Minute, func() bool { return len(*box) == 3 })
	for _, want := range []error{model.ErrNoSuchPlayer, model.ErrNotPassed, conn.ErrOverloaded} {
		if !slices.ContainsFunc(*box, func(m message) bool { return errors.Is(m.Err, want) }) {
			t.Errorf("no notice says %v", want)
		}
	}
	before := slow.Stats().Snapshots
	if r.run(5 * time.Second); slow.err != nil || slow.Stats().Snapshots-before < 200 {
		t.Errorf("the flooded player got %v, and %d snapshots in 5 s", slow.err, slow.Stats().Snapshots-before)
	}
}

func TestAMessagePastALimitIsRefusedAndTheChannelGoesOn(t *testing.T) {
	if err := newRig(t, walkAnd(nil), 1).join("lan").Send(message{}); !errors.Is(err, model.ErrNoMessages) {
		t.Errorf("with no hook, got %v", err)
	}
	r := newRig(t, walkAnd(nil), 1, postOffice)
	s := r.join("delay=20ms,loss=2%")
	box, file := s.inbox(), noise(sametick.MaxReliable+1)
	for want, m := range map[string]message{
		"16777216": {Data: file}, "1024": {Delivery: sametick.Newest, Data: file[:1025]}, "channel 8": {Channel: 8}, "delivery 3": {Delivery: 3},
	} {
		if err := s.Send(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not mention %s", err, want)
		}
	}
	must(t, s.Send(message{Data: file[1:]}))
	r.run(3 * time.Second)
	r.cut(s, time.Second, "delay=20ms,loss=2%")
	if r.until("the echo", 2*time.Minute, func() bool { return len(*box) > 0 }); !bytes.Equal((*box)[0].Data, file[1:]) || s.Stats().Resumes != 1 {
		t.Errorf("%d bytes came back, after %d resumes", len((*box)[0].Data), s.Stats().Resumes)
	}
}

func TestANewcomerGetsNothingThatWaitedForALeaver(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, postOffice, func(cfg *session.HostConfig) { cfg.MaxPlayers = 1 })
	first := r.dial("rate=64kbit", session.ClientConfig{Hello: model.Hello{Key: "same"}})
	r.run(2 * time.Second)
	must(t, r.host.Post(message{To: first.me(), Data: noise(100_000)}))
	r.run(time.Second)
	first.Close()
	r.run(2 * time.Second)
	next := r.dial("lan", session.ClientConfig{Hello: model.Hello{Key: "same"}})
	box := next.inbox()
	if r.run(5 * time.Second); !next.joined || len(*box) != 0 || r.host.Stats().Leaves[sametick.Quit] != 1 {
		t.Errorf("the newcomer got %v and %d messages; leaves: %v", next.err, len(*box), r.host.Stats().Leaves)
	}
}

func TestAPlayerWhoFloodsTheHostIsDropped(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, withHooks(sametick.Hooks[board]{Message: func(*board, message, func(message) error) bool { return true }}))
	s, other := r.join("lan"), r.join("lan")
	zeros := make([]byte, sametick.MaxReliable)
	for range 20 {
		must(t, s.Send(message{Data: zeros}))
	}
	if r.run(20 * time.Second); !errors.Is(s.err, model.ErrProtocol) || other.err != nil {
		t.Errorf("the flooder got %v, and the other player %v", s.err, other.err)
	}
}

func FuzzMessageAndControl(f *testing.F) {
	f.Add([]byte{0, 0, 1, 'x'}, true)
	f.Add([]byte{model.ControlGoodbye, 3, 0}, false)
	f.Fuzz(func(t *testing.T, data []byte, reliable bool) {
		if c := model.ReadControl(data); c.Kind == model.ControlGoodbye && c.Goodbye.Error() == "" {
			t.Fatal("a goodbye with no reason")
		}
		m, err := model.OpenMessage(data, reliable)
		if err == nil && model.CheckMessage(m, sametick.MaxReliable) != nil {
			t.Fatalf("%+v passed", m)
		}
	})
}

func TestALastMessageArrivesBeforeTheGoodbye(t *testing.T) {
	ending := false
	r := newRig(t, walkAnd(func(_ *board, t *tick) {
		if ending {
			t.End()
		}
	}), 1, postOffice)
	s := r.join("delay=30ms,loss=10%")
	box := s.inbox()
	must(t, r.host.Post(message{To: sametick.Everyone, Data: noise(30_000)}))
	ending = true
	if r.run(10 * time.Second); len(*box) != 1 || !errors.Is(s.err, model.ErrEnded) || !r.host.Done() {
		t.Errorf("%d messages came before %v", len(*box), s.err)
	}
}

func TestAFileToEveryoneHoldsUpNoChatAndHasNobodyDropped(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has one goroutine")
	}
	r := newRig(t, walkAnd(nil), 1, postOffice)
	sender, chatter, slow := r.join("lan"), r.join("lan"), r.join("rate=1Mbit")
	r.join("rate=1Mbit")
	notices, chat, got := sender.inbox(), chatter.inbox(), slow.inbox()
	file := noise(sametick.MaxReliable)
	must(t, errors.Join(sender.Send(message{To: sametick.Everyone, Data: file}), sender.Send(message{To: slow.me(), Data: file})))
	r.until("the file", time.Minute, func() bool { return len(*chat) == 1 && sender.Stats().Queued == 0 })
	for range 2 {
		must(t, r.host.Post(message{To: slow.me(), Channel: 2, Data: file}))
	}
	for range 20 {
		must(t, chatter.Send(message{To: slow.me(), Channel: 1, Data: []byte("hi")}))
		r.run(100 * time.Millisecond)
	}
	if r.run(time.Second); slow.err != nil || len(*got) != 20 || len(*notices) != 0 || len(*chat) != 1 {
		t.Errorf("the slow player got %v and %d lines; the others got %d and %d notices", slow.err, len(*got), len(*notices), len(*chat)-1)
	}
}

func TestNobodyCanFillTheMailboxOfAPlayerWhoIsLoading(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has one goroutine")
	}
	r := newRig(t, walkAnd(nil), 1, postOffice)
	s, loading := r.join("lan"), r.join("lan")
	notices, zeros := s.inbox(), make([]byte, sametick.MaxReliable)
	loading.idle = true
	for range 12 {
		must(t, s.Send(message{To: loading.me(), Data: zeros}))
		r.run(4 * time.Second)
	}
	if !loading.Stats().Connected || len(*notices) < 9 || !errors.Is((*notices)[0].Err, conn.ErrOverloaded) {
		t.Fatalf("the loading player got %v, and the sender %d notices", loading.Err, len(*notices))
	}
	// The host's own messages have no way to be refused.
	for range 9 {
		must(t, r.host.Post(message{To: loading.me(), Data: zeros}))
		r.run(time.Second)
	}
	r.run(5 * time.Second)
	loading.idle = false
	if r.run(time.Second); !errors.Is(loading.err, model.ErrTooSlow) {
		t.Errorf("a full mailbox gave %v", loading.err)
	}
}

func TestAPlayerPastTheRateGetsANoticeAndAHostCanLowerTheSize(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, withHooks(sametick.Hooks[board]{Message: func(*board, message, func(message) error) bool { return true }}))
	s := r.join("lan")
	notices := s.inbox()
	for range 6 {
		must(t, s.Send(message{Data: make([]byte, sametick.MaxReliable)}))
	}
	if r.run(8 * time.Second); s.err != nil || len(*notices) == 0 || !errors.Is((*notices)[0].Err, model.ErrRateLimited) {
		t.Errorf("got %v and %d notices", s.err, len(*notices))
	}
	s = newRig(t, walkAnd(nil), 1, postOffice, func(cfg *session.HostConfig) { cfg.MaxMessage = 500 }).join("lan")
	if err := s.Send(message{Data: make([]byte, 501)}); !errors.Is(err, conn.ErrTooLarge) || !strings.Contains(err.Error(), "500") {
		t.Errorf("got %v", err)
	}
}
