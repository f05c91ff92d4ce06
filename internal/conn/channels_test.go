package conn

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/plain"
)

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// move carries both ends on over a new link. What was on the old one is lost.
func (p *pair) move(link string, seed uint64) {
	network := netsim.NewNetwork(seed)
	p.a.endpoint, p.b.endpoint = plain.New(network, 1), plain.New(network, 2)
	p.link = plain.Connect(network, p.a.endpoint, p.b.endpoint, spec(p.t, link))
	p.a.Attach(p.a.endpoint, 1, p.now)
	p.b.Attach(p.b.endpoint, 1, p.now)
}

func TestEachChannelKeepsItsPromiseAcrossLossAndNewPaths(t *testing.T) {
	for seed := range uint64(20) {
		p, r := newPair(t, badLink, seed), rand.New(rand.NewPCG(seed, 0))
		var sent [Channels][][]byte
		var count uint64
		for leg := range uint64(3) {
			p.run(2*time.Second, func() {
				channel, size := r.IntN(Channels), r.IntN(1<<r.IntN(13))
				message := append(randomBytes(r, size/2), make([]byte, size/2*r.IntN(2))...)
				sent[channel] = append(sent[channel], message)
				p.must(p.a.sendOn(channel, message))
				count++
				p.must(p.a.SendUnreliably(p.now, 0, count%2, binary.LittleEndian.AppendUint64(nil, count)))
				if seed%2 == 0 && p.a.Ready(p.now) {
					p.must(p.a.Update(p.now, count, randomBytes(r, 1+r.IntN(p.a.Budget()))))
				}
			})
			p.move(badLink, seed+100*leg)
		}
		p.run(40*time.Second, nil)
		for channel := range sent {
			if !slices.EqualFunc(p.b.channels[channel], sent[channel], bytes.Equal) {
				t.Fatalf("seed %d: channel %d has %d of %d messages intact", seed, channel, len(p.b.channels[channel]), len(sent[channel]))
			}
		}
		var last uint64
		for _, d := range p.b.datagrams {
			n := binary.LittleEndian.Uint64(d)
			if n <= last {
				t.Fatalf("seed %d: datagram %d came after %d", seed, n, last)
			}
			last = n
		}
		if len(p.b.datagrams) < int(count)/4 || p.a.Queued() != 0 {
			t.Fatalf("seed %d: %d of %d datagrams came, and %d bytes still wait", seed, len(p.b.datagrams), count, p.a.Queued())
		}
	}
}

func TestOnlyTheNewestOfAKeyLeavesAndNothingStale(t *testing.T) {
	p := newPair(t, "perfect", 1)
	p.must(p.a.SendUnreliably(-time.Second, 0, 0, []byte("stale")))
	for _, m := range []struct {
		key  uint64
		text string
	}{{1, "old"}, {0, "a"}, {0, "b"}, {1, "new"}} {
		p.must(p.a.SendUnreliably(0, 0, m.key, []byte(m.text)))
	}
	if err := p.a.SendUnreliably(0, 0, 0, make([]byte, maxDatagram+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an oversized datagram gave %v", err)
	}
	if p.run(time.Second, nil); string(bytes.Join(p.b.datagrams, []byte(" "))) != "a b new" {
		t.Errorf("got %q", p.b.datagrams)
	}
}

func TestEverythingSmallSharesOnePacketATick(t *testing.T) {
	p := newPair(t, "delay=20ms", 1)
	p.run(time.Second, func() {
		p.must(errors.Join(p.a.Send([]byte("event")), p.a.sendOn(0, []byte("chat")), p.a.sendOn(1, []byte("trade"))))
		p.must(errors.Join(p.a.SendUnreliably(p.now, 0, 0, []byte("voice")), p.a.Update(p.now, uint64(p.now)+1, []byte("state"))))
	})
	if n := p.a.Stats().PacketsSent; n > 61 || len(p.b.channels[1]) < 55 {
		t.Errorf("61 ticks took %d packets, and brought %d messages", n, len(p.b.channels[1]))
	}
}

func TestSixteenMebibytesHoldUpNothingElse(t *testing.T) {
	p, file := newPair(t, "delay=25ms,loss=2%,rate=8Mbit", 1), noise(16<<20)
	p.must(p.a.sendOn(0, file))
	var delays []time.Duration
	ticks := 0
	for len(p.b.channels[0]) == 0 && p.now < time.Minute {
		p.run(time.Second, func() {
			for _, m := range p.b.channels[1] {
				delays = append(delays, p.now-time.Duration(binary.LittleEndian.Uint64(m)))
			}
			p.b.channels[1] = nil
			p.must(p.a.sendOn(1, binary.LittleEndian.AppendUint64(nil, uint64(p.now))))
			if ticks++; p.a.Ready(p.now) {
				p.must(p.a.Update(p.now, uint64(ticks), make([]byte, 100)))
			}
		})
	}
	slices.Sort(delays)
	if len(p.b.channels[0]) != 1 || !bytes.Equal(p.b.channels[0][0], file) || p.now > 30*time.Second {
		t.Fatalf("after %v the file has not come whole", p.now)
	}
	if p99 := delays[len(delays)*99/100]; p99 > 200*time.Millisecond || len(p.b.updates) < ticks*9/10 {
		t.Errorf("meanwhile small messages took %v, and %d of %d updates came", p99, len(p.b.updates), ticks)
	}
	if sent := p.a.Stats().BytesSent; sent > int64(len(file))*5/4 {
		t.Errorf("it took %d bytes", sent)
	}
	if p.run(time.Second, nil); cap(p.a.Conn.channels.streams[0].out.buf)+cap(p.b.Conn.channels.streams[0].in.buf) > 2*keptBuffer {
		t.Error("the streams still hold the file's memory")
	}
}

func TestLargeMessagesAreCompressedAndBombsAreRefused(t *testing.T) {
	p, text := newPair(t, "perfect", 1), bytes.Repeat([]byte("sametick "), 100_000)
	p.must(p.a.sendOn(0, text))
	p.run(3*time.Second, nil)
	if sent := p.a.Stats().BytesSent; len(p.b.channels[0]) != 1 || !bytes.Equal(p.b.channels[0][0], text) || sent > int64(len(text))/40 {
		t.Errorf("%d bytes took %d", len(text), sent)
	}
	framed := frame(text).bytes
	_, width := binary.Uvarint(framed)
	if _, err := expand(bytes.TrimRight(framed[width:], "\x00"), nil, len(text)); err == nil {
		t.Error("a block with no padding expanded by more than the limit")
	}
	if _, err := expand(framed[width:], nil, len(text)-1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a block past the size limit gave %v", err)
	}
}

func TestRepeatsBeatWaitingForNewsOfALoss(t *testing.T) {
	for link, longest := range map[string]time.Duration{"loss=5%": 85 * time.Millisecond, "loss=20%": 120 * time.Millisecond} {
		p := newPair(t, "delay=49ms,"+link, 1)
		var delays []time.Duration
		p.run(time.Minute, func() {
			for _, m := range p.b.messages {
				delays = append(delays, p.now-time.Duration(binary.LittleEndian.Uint64(m)))
			}
			p.b.messages = nil
			p.must(p.a.Send(binary.LittleEndian.AppendUint64(make([]byte, 0, 32), uint64(p.now))[:32]))
		})
		if slices.Sort(delays); delays[len(delays)*99/100] > longest {
			t.Errorf("%s: the p99 is %v", link, delays[len(delays)*99/100])
		}
	}
}

func FuzzExpand(f *testing.F) {
	framed := frame(bytes.Repeat([]byte("ab"), 600)).bytes
	f.Add(framed[1:])
	f.Fuzz(func(t *testing.T, body []byte) {
		if message, _ := expand(body, nil, 1<<20); len(message) > (len(body)+1)*maxExpansion {
			t.Fatalf("%d bytes became %d", len(body), len(message))
		}
	})
}

func TestAFloodOfDatagramsDoesNotMuteAnotherSource(t *testing.T) {
	p, frames := newPair(t, "delay=20ms,rate=512kbit", 1), 0
	p.run(10*time.Second, func() {
		for range 40 {
			p.must(p.a.SendUnreliably(p.now, 1, 0, make([]byte, 1000)))
		}
		frames++
		p.must(p.a.SendUnreliably(p.now, 2, 0, make([]byte, 80)))
	})
	if voice := len(slices.DeleteFunc(p.b.datagrams, func(d []byte) bool { return len(d) != 80 })); voice < frames*95/100 {
		t.Errorf("%d of %d frames came", voice, frames)
	}
}

func TestAnUploadDoesNotCrowdOutUpdatesUnderALimit(t *testing.T) {
	p := newPair(t, "delay=20ms", 1)
	p.b.Limit(MinRate)
	p.must(p.a.sendOn(0, noise(16<<20)))
	p.run(10*time.Second, func() {
		if p.b.Ready(p.now) {
			p.must(p.b.Update(p.now, uint64(p.now)+1, make([]byte, 40)))
		}
	})
	if len(p.a.updates) < 80 {
		t.Errorf("%d updates came in 10 s", len(p.a.updates))
	}
}

func TestAReceiverBoundsTheUnfinishedMessagesOfAllChannels(t *testing.T) {
	p := newPair(t, "perfect", 1)
	small := Limits{Message: 100_000, Window: 1 << 20, Queue: 0}
	p.b.OpenChannels(p.b, small, small)
	var err error
	for i := range Channels {
		if err = p.b.Conn.channels.checkHeld(); err == nil && !p.b.Conn.channels.streams[i].in.take(1<<20-1, []byte{1}) {
			t.Fatal("a range within the window was refused")
		}
	}
	if !errors.Is(err, ErrOverloaded) {
		t.Errorf("got %v", err)
	}
}
