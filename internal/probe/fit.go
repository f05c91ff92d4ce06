package probe

import (
	"fmt"
	"math"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

const (
	// alike is the share by which two directions' rates may differ by chance.
	alike = 0.15
	// fewBursts are too few to tell bursts from chance.
	fewBursts = 3
	// mostDelay is the most delay or jitter that a spec takes.
	mostDelay = time.Minute
)

// describe gives a report its spec, and a note if that cannot follow the slowest trips.
func (p *prober) describe(r *Report) {
	spec := p.fit(*r)
	r.Spec = spec.String()
	got := pingLink(spec, Options{Seed: 1}, bandwidth{r.Up, r.Down}, linkPings/10)
	if math.Abs(got.RTT.P99-r.RTT.P99) > 1+r.RTT.P99/5 {
		r.Notes = append(r.Notes, fmt.Sprintf("the round trips are not spread normally, so the spec gives a p99 of %.1f ms, not %.1f ms", got.RTT.P99, r.RTT.P99))
	}
}

// fit finds the one-way settings whose round trips give a report.
func (p *prober) fit(r Report) netsim.Spec {
	if r.Received == 0 {
		return netsim.Spec{Loss: 1}
	}
	b := bandwidth{r.Up, r.Down}
	if up, down := float64(b.up), float64(b.down); math.Abs(up-down) < alike*(up+down)/2 {
		b.up = int64(math.Round(significant((up + down) / 2)))
		b.down = b.up
	}
	spec := netsim.Spec{Jitter: oneWayJitter(r)}
	sending := float64(p.serialisation(b.up) + p.serialisation(b.down))
	spec.Delay = setting((r.RTT.P50*1e6 - sending) / 2)
	least := setting((r.RTT.Min*1e6 - sending) / 2)

	// A link cuts its jitter off at no delay, which narrows it and moves its middle.
	for i := 0; i < 8 && spec.Jitter > spec.Delay/2; i++ {
		got := pingLink(b.limit(spec), Options{Seed: 1}, b, linkPings/10)
		if got.Jitter == 0 {
			break
		}
		spec.Delay = max(least, setting(float64(spec.Delay)+(r.RTT.P50-got.RTT.P50)*1e6/2))
		if spec.Delay > least { // otherwise more jitter would raise the median further
			spec.Jitter = setting(float64(spec.Jitter) * r.Jitter / got.Jitter)
		} else {
			spec.Jitter = setting(float64(spec.Jitter) * min(1, r.RTT.P50/got.RTT.P50))
		}
	}
	spec.Loss, spec.Burst = oneWayLoss(r)
	return b.limit(spec)
}

// limit gives each direction of a spec its rate.
func (b bandwidth) limit(spec netsim.Spec) netsim.Spec {
	if b.up != b.down {
		back := spec
		back.Rate, spec.Back = b.down, &back
	}
	spec.Rate = b.up
	return spec
}

// oneWayJitter takes the two directions as independent, so that their variances add.
func oneWayJitter(r Report) time.Duration { return setting(r.Jitter * 1e6 / math.Sqrt2) }

// oneWayLoss splits loss between two like chains. After an answered ping both are
// passing, so a burst starts unless both go on doing so. burst is 0 for independent loss.
func oneWayLoss(r Report) (loss, burst float64) {
	loss = min(significant(1-math.Sqrt(1-r.Loss)), 0.999)
	starts := float64(r.Bursts.Count) / float64(r.Received)
	if r.Bursts.Count == 0 || starts >= 1 {
		return loss, 0
	}
	odds := loss / (1 - loss)
	burst = odds / (1 - math.Sqrt(1-starts))
	// Independent losses run to 1/(1-loss), give or take what so many bursts can show.
	doubt := 0.05 + 2*math.Sqrt(r.Loss/float64(r.Bursts.Count))
	if burst*(1-loss) < 1+doubt || r.Bursts.Count < fewBursts && r.Bursts.Longest < 3 {
		return loss, 0
	}
	return loss, min(significant(burst), 1e6)
}

// setting rounds nanoseconds to what is worth writing in a spec.
func setting(nanoseconds float64) time.Duration {
	return time.Duration(min(significant(nanoseconds), float64(mostDelay))).Round(time.Microsecond)
}
