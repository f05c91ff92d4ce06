package conn

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"
)

// stream sends updates of a size as fast as the connection lets it, at most one
// a tick, and returns how long each that arrived took.
func (p *pair) stream(length time.Duration, size int) (delays []time.Duration) {
	update := make([]byte, size)
	p.run(length, func() {
		for _, u := range p.b.updates {
			delays = append(delays, p.now-time.Duration(binary.LittleEndian.Uint64(u)))
		}
		if p.b.updates = nil; p.a.Ready(p.now) {
			binary.LittleEndian.PutUint64(update, uint64(p.now))
			p.must(p.a.Update(p.now, uint64(p.now)+1, update))
		}
		if p.b.Ready(p.now) {
			p.must(p.b.Update(p.now, uint64(p.now)+1, []byte{1}))
		}
	})
	slices.Sort(delays)
	return delays
}

func TestPaceFollowsALinkThatSlowsAndRecovers(t *testing.T) {
	const size, headers = 400, 28 + 9
	p := newPair(t, "delay=20ms,rate=1Mbit", 1)
	if got := len(p.stream(10*time.Second, size)); got < 570 {
		t.Fatalf("%d of 600 updates went over a fast link", got)
	}
	p.link.Set(p.now, spec(t, "delay=20ms,rate=64kbit"))
	p.stream(8*time.Second, size)
	delays := p.stream(20*time.Second, size)
	if used := float64(len(delays)*(size+headers)) / (20 * 8000); used < 0.75 {
		t.Errorf("%.0f%% of the slow link is used", 100*used)
	}
	// Propagation, sending and the wait for a tick come to 92 ms at most.
	if median, worst := delays[len(delays)/2], delays[len(delays)-1]; median > 130*time.Millisecond || worst > 350*time.Millisecond {
		t.Errorf("updates took %v as a rule, and up to %v", median, worst)
	}
	p.link.Set(p.now, spec(t, "delay=20ms,rate=1Mbit"))
	p.stream(6*time.Second, size)
	if got := len(p.stream(2*time.Second, size)); got < 115 {
		t.Errorf("%d of 120 updates went after the link recovered", got)
	}
}

func TestPaceDoesNotTakeOtherTroubleForAQueue(t *testing.T) {
	for link, least := range map[string]int{"delay=300ms": 590, "delay=100ms,jitter=40ms": 480, "delay=20ms,loss=30%": 380} {
		for seed := range uint64(10) {
			p := newPair(t, "delay=20ms", seed)
			p.stream(5*time.Second, 200)
			p.link.Set(p.now, spec(t, link))
			p.stream(5*time.Second, 200)
			if got := len(p.stream(10*time.Second, 200)); got < least {
				t.Errorf("%s, seed %d: %d of 600 updates arrived", link, seed, got)
			}
		}
	}
}

func TestLittleIsSentIntoAnOutage(t *testing.T) {
	p := newPair(t, "delay=20ms", 1)
	p.stream(2*time.Second, 200)
	p.link.Set(p.now, spec(t, "loss=100%"))
	p.stream(time.Second, 200)
	before := p.a.Stats().PacketsSent
	if p.stream(5*time.Second, 200); p.a.Stats().PacketsSent-before > 51 {
		t.Errorf("%d packets went out in 5 s of silence", p.a.Stats().PacketsSent-before)
	}
	p.link.Set(p.now, spec(t, "delay=20ms"))
	p.stream(time.Second, 200)
	if got := len(p.stream(time.Second, 200)); got < 55 {
		t.Errorf("%d of 60 updates arrived after the outage", got)
	}
}

// fill keeps a channel full for a time. It returns the bytes a second that
// arrived, headers included, and the median time that their packets took.
func (p *pair) fill(length time.Duration) (int, time.Duration) {
	block, before := noise(8<<10), p.b.Stats().BytesReceived
	p.took = nil
	p.run(length, func() {
		for p.b.channels[0] = nil; p.a.Queued() < 512<<10; {
			p.must(p.a.sendOn(0, block))
		}
	})
	slices.Sort(p.took)
	return int(time.Duration(p.b.Stats().BytesReceived-before) * time.Second / length), p.took[len(p.took)/2]
}

func TestAFullSenderLeavesNoQueueWhenTheLinkSlows(t *testing.T) {
	for start := 8 * time.Second; start < 14*time.Second; start += 330 * time.Millisecond {
		p := newPair(t, "delay=20ms,queue=50,rate=1Mbit", 1)
		p.fill(start - 4*time.Second)
		fast, _ := p.fill(4 * time.Second)
		p.link.Set(p.now, spec(t, "delay=20ms,queue=50,rate=128kbit"))
		p.perByte = time.Second / 16_000
		p.fill(4 * time.Second)
		_, fifth := p.fill(time.Second)
		slow, later := p.fill(10 * time.Second)
		// Queueing is what a packet takes beyond the 20 ms and its own time on the wire.
		t.Logf("%d then %d B/s; queueing %v in the fifth second and %v after", fast, slow, fifth-20*time.Millisecond, later-20*time.Millisecond)
		if fast < 125_000*7/10 || slow < 16_000*7/10 || max(fifth, later) >= 120*time.Millisecond {
			t.Errorf("with the change at %v, that is too slow or too late", start)
		}
	}
}

func TestPaceBacksOffFromLossWithoutDelay(t *testing.T) {
	p := newPair(t, "delay=20ms,queue=2,rate=2Mbit", 1)
	p.fill(10 * time.Second)
	before := p.a.Stats()
	rate, _ := p.fill(20 * time.Second)
	if after := p.a.Stats(); 100*(after.PacketsLost-before.PacketsLost) > 20*(after.PacketsSent-before.PacketsSent) || rate < 100_000 {
		t.Errorf("%d of %d packets were lost, at %d B/s", after.PacketsLost-before.PacketsLost, after.PacketsSent-before.PacketsSent, rate)
	}
}

func TestPaceKeepsToItsLimit(t *testing.T) {
	p := newPair(t, "delay=20ms", 1)
	p.a.Limit(40_000)
	p.fill(5 * time.Second)
	if rate, _ := p.fill(10 * time.Second); rate > 40_200 || rate < 36_000 {
		t.Errorf("%d B/s", rate)
	}
}

func TestOneArrivalDatedTooEarlyDoesNotHoldThePaceDown(t *testing.T) {
	for _, link := range []string{"lan", "delay=20ms"} {
		p := newPair(t, link, 1)
		p.stream(5*time.Second, 400)
		p.misdate = 100 * time.Millisecond
		// So little is sent meanwhile that a cut would go to the lowest rate at once.
		for range 20 {
			p.stream(tick, 8)
			p.run(200*time.Millisecond, nil)
		}
		p.stream(10*time.Second, 400)
		if got := len(p.stream(10*time.Second, 400)); got < 570 {
			t.Errorf("%s: %d of 600 updates arrived", link, got)
		}
	}
}
