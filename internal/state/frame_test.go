package state_test

import (
	"math/rand/v2"
	"testing"
)

func seeds() uint64 {
	if testing.Short() {
		return 2
	}
	return 4
}

func TestARingOfCopiesWithRollbacksPlaysAsOneWorldDoes(t *testing.T) {
	p := planOf[realm](t)
	for seed := range seeds() {
		straight, r := startRealm(t, p, seed, int(seed%2)*765), rand.New(rand.NewPCG(seed, 1))
		ring := [4]frame{straight.copy(t), startRealm(t, p, seed+1, 3), newFrame(p), newFrame(p)}
		run := func(tick, guess uint64) {
			prev, next := ring[(tick-1)%4], ring[tick%4]
			must(t, next.CopyFrom(prev.World))
			next.begin(guess)
			next.play(guess)
			if r.IntN(4) > 0 && next.HashAfter(prev.World) != next.copy(t).Hash() {
				t.Fatalf("seed %d, tick %d: HashAfter is not Hash", seed, tick)
			}
		}
		for tick := uint64(1); tick < 60; tick++ {
			for ahead := range r.Uint64N(4) {
				run(tick+ahead, ^seed)
			}
			run(tick, seed)
			straight.begin(seed)
			straight.play(seed)
			ring[tick%4].mustEqual(t, straight, "the ring", seed)
		}
	}
}

func TestACheckpointCarriesOnAsItsWorldDoes(t *testing.T) {
	p := planOf[realm](t)
	used := startRealm(t, p, 99, 50)
	for seed := range seeds() {
		host := startRealm(t, p, seed, 170*int(seed))
		for range 30 {
			host.begin(seed)
			host.play(seed)
			for _, f := range []frame{newFrame(planOf[realm](t)), used} {
				must(t, f.read(host.write(t, nil)))
				f.mustEqual(t, host, "the checkpoint", seed)
			}
			// A hook in the same tick goes on with its ids and its secret numbers.
			for _, p := range used.Players {
				used.Seat(p).Input = host.Seat(p).Input
			}
			host.play(seed + 1)
			used.play(seed + 1)
			used.mustEqual(t, host, "the hook after the checkpoint", seed)
		}
	}
}

func TestPatchesCarryWhatHooksWrite(t *testing.T) {
	p := planOf[realm](t)
	for seed := range seeds() {
		host, base := startRealm(t, p, seed, 170*int(seed)), newFrame(p)
		peer := host.copy(t)
		hook := func(seed uint64) {
			must(t, base.CopyFrom(host.World))
			host.play(seed)
			joined, left, events := len(peer.Joined), len(peer.Left), len(peer.Events[0].Entries)
			must(t, peer.read(host.write(t, base.World)))
			if len(peer.Joined) != joined || len(peer.Left) != left || len(peer.Events[0].Entries) != events ||
				left > 0 && peer.Seat(peer.Left[0].Player) == nil {
				t.Fatalf("seed %d, tick %d: the patch disturbed the tick", seed, host.Tick)
			}
		}
		for range 50 {
			host.begin(seed)
			peer.begin(seed)
			hook(seed + 100)
			host.play(seed)
			peer.play(seed)
			hook(seed + 200)
			peer.mustEqual(t, host, "the peer", seed)
		}
	}
}

func TestPatchesSpanTicks(t *testing.T) {
	p := planOf[realm](t)
	for seed := range seeds() {
		host := startRealm(t, p, seed, 170*int(seed))
		base, reader := newFrame(p), newFrame(p)
		for round := range 30 {
			must(t, reader.read(host.write(t, base.World)))
			reader.mustEqual(t, host, "the reader", seed)
			must(t, base.CopyFrom(host.World))
			for range round % 5 {
				host.begin(seed)
				host.play(seed)
			}
		}
	}
}
