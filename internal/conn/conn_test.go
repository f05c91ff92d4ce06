package conn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

const badLink = "delay=40ms,jitter=15ms,loss=20%,dup=5%,reorder=5%"

func randomBytes(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(20) {
		p, r := newPair(t, badLink, seed), rand.New(rand.NewPCG(seed, 0))
		var sent [][]byte
		tag := uint64(0)
		p.run(5*time.Second, func() {
			for range r.IntN(3) {
				sent = append(sent, randomBytes(r, r.IntN(1<<r.IntN(13))))
				p.must(p.a.Send(sent[len(sent)-1]))
			}
			if tag++; seed%2 == 0 && p.a.Ready(p.now) {
				p.must(p.a.Update(p.now, tag, randomBytes(r, 1+r.IntN(p.a.Budget()))))
			}
		})
		p.run(20*time.Second, nil)
		if !slices.EqualFunc(p.b.messages, sent, bytes.Equal) || !p.a.Drained() {
			t.Fatalf("seed %d: %d of %d messages arrived intact", seed, len(p.b.messages), len(sent))
		}
	}
}

func TestAnAcknowledgedUpdateWasDeliveredWholeAndInOrder(t *testing.T) {
	for seed := range uint64(10) {
		p, r := newPair(t, badLink, seed), rand.New(rand.NewPCG(seed, 0))
		sent := [][]byte{nil}
		p.run(20*time.Second, func() {
			if p.a.Ready(p.now) {
				size := []int{0, 100, UpdateRoom - 8, UpdateRoom - 7, 3 * UpdateRoom, 6 * UpdateRoom}[r.IntN(6)]
				sent = append(sent, append(binary.LittleEndian.AppendUint64(nil, uint64(len(sent))), randomBytes(r, size)...))
				p.must(p.a.Update(p.now, uint64(len(sent)-1), sent[len(sent)-1]))
			}
		})
		p.run(5*time.Second, nil)
		var got []uint64
		for _, u := range p.b.updates {
			tag := binary.LittleEndian.Uint64(u)
			if !bytes.Equal(u, sent[tag]) || len(got) > 0 && tag <= got[len(got)-1] {
				t.Fatalf("seed %d: update %d is damaged or out of order", seed, tag)
			}
			got = append(got, tag)
		}
		// A few acknowledgements may be lost for good, but none may be false.
		invented := slices.ContainsFunc(p.a.delivered, func(tag uint64) bool { return !slices.Contains(got, tag) })
		if invented || len(got) < 20 || len(p.a.delivered) < len(got)*9/10 {
			t.Fatalf("seed %d: the receiver got %v and the sender heard of %v", seed, got, p.a.delivered)
		}
	}
}

func TestUpdatesThatFillTheLinkDoNotStarveMessages(t *testing.T) {
	p := newPair(t, "delay=30ms,loss=10%,rate=128kbit", 1)
	message, full := randomBytes(rand.New(rand.NewPCG(1, 1)), 20_000), make([]byte, UpdateRoom)
	p.must(p.a.Send(message))
	tag := uint64(0)
	p.run(20*time.Second, func() {
		if tag++; p.a.Ready(p.now) {
			p.must(p.a.Update(p.now, tag, full))
		}
	})
	if len(p.b.messages) != 1 || len(p.b.updates) < 100 {
		t.Fatalf("%d messages and %d updates arrived", len(p.b.messages), len(p.b.updates))
	}
}

func TestSeventyThousandPacketsPassBetweenTwoMessages(t *testing.T) {
	p := newPair(t, "delay=20ms,loss=2%", 1)
	p.must(p.a.Send([]byte("first")))
	tag := uint64(0)
	p.run(71_000*tick, func() {
		tag++
		p.must(p.a.Update(p.now, tag, []byte{1}))
	})
	p.must(p.a.Send([]byte("second")))
	p.run(time.Second, nil)
	if got := string(bytes.Join(p.b.messages, []byte(" "))); got != "first second" {
		t.Fatalf("got %q", got)
	}
}

func TestStreamOffsetsWrap(t *testing.T) {
	p, r := newPair(t, "delay=5ms,loss=1%", 1), rand.New(rand.NewPCG(1, 0))
	message := randomBytes(r, 1<<20)
	for i := range 5 {
		p.must(p.a.Send(message))
		for deadline := p.now + time.Minute; !p.a.Drained() && p.now < deadline; {
			p.run(time.Second, nil)
		}
		if len(p.b.messages) != i+1 || !bytes.Equal(p.b.messages[i], message) {
			t.Fatalf("message %d did not arrive intact", i)
		}
	}
}

func TestLimitsRefuseAndTheConnectionGoesOn(t *testing.T) {
	p := newPair(t, "perfect", 1)
	if err := p.a.Send(make([]byte, testLimits.Message+1)); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "2097152") {
		t.Fatalf("an oversized message gave %v", err)
	}
	p.must(p.a.Send([]byte("next")))
	if p.run(time.Second, nil); len(p.b.messages) != 1 {
		t.Fatalf("%d messages arrived", len(p.b.messages))
	}
	p.link.Set(p.now, spec(t, "loss=100%"))
	var err error
	for queued := 0; err == nil; queued += 1000 {
		if err = p.a.Send(make([]byte, 1000)); queued > 2*testLimits.Queue {
			t.Fatal("the queue has no bound")
		}
	}
	if !errors.Is(err, ErrOverloaded) {
		t.Fatalf("a full queue gave %v", err)
	}
}

func TestAReceiverRefusesAnOversizedMessageByItsHeader(t *testing.T) {
	p := newPair(t, "perfect", 1)
	p.b.main.in.limits.Message = 100
	p.must(p.a.Send(noise(1 << 20)))
	var err error
	p.a.endpoint.Tap = func(packet []byte) { err = errors.Join(err, p.b.Receive(packet, 0)) }
	if p.a.Push(0); !errors.Is(err, ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
}

func TestRoundTripLeavesOutTheTimeThatThePeerHeldThePacket(t *testing.T) {
	p := newPair(t, "delay=35ms", 1)
	if p.run(3*time.Second, nil); (p.a.RTT() - 70*time.Millisecond).Abs() > time.Millisecond {
		t.Fatalf("the round trip reads %v", p.a.RTT())
	}
}

func FuzzReceive(f *testing.F) {
	p := newPair(f, "perfect", 1)
	p.a.endpoint.Tap = func(packet []byte) { f.Add(bytes.Clone(packet), bytes.Clone(packet)) }
	p.must(p.a.Send([]byte("hello")))
	p.must(p.a.Update(0, 1, make([]byte, UpdateRoom+1)))
	p.run(200*time.Millisecond, nil)
	f.Fuzz(func(t *testing.T, first, second []byte) {
		p := newPair(t, "perfect", 1)
		p.must(p.b.Send(make([]byte, 3000)))
		p.b.Flush(0)
		if p.b.Receive(first, tick) == nil && p.b.Receive(second, 2*tick) == nil {
			p.b.Flush(time.Second)
		}
		if held := len(p.b.main.in.buf); held > testLimits.Window+2*len(first)+2*len(second) {
			t.Fatalf("two packets made the receiver hold %d bytes", held)
		}
	})
}
