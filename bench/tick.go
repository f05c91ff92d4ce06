//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sametick/sametick/bench/contender"
	"github.com/sametick/sametick/examples/crowd"
)

// tickReading is of a whole server on real sockets. Packets are for each client
// and tick, and their bytes include the headers of IPv4 and UDP.
type tickReading struct {
	Walkers     int       `json:"walkers"`
	CPU         float64   `json:"cpu_ms_per_tick"`
	Runs        []float64 `json:"cpu_ms_runs,omitempty"`
	Cores       float64   `json:"cores"`
	PeakRSS     float64   `json:"peak_rss_mib"`
	TickRate    float64   `json:"ticks_per_second"`
	FrameRate   float64   `json:"client_frames_per_second"`
	Slowest     float64   `json:"slowest_updates_per_second"`
	Rows        float64   `json:"rows_per_update"`
	PacketsUp   float64   `json:"packets_up"`
	PacketsDown float64   `json:"packets_down"`
	BytesUp     float64   `json:"bytes_per_packet_up"`
	BytesDown   float64   `json:"bytes_per_packet_down"`
}

// floorReading is of bare sockets and cipher, for the packets of a tickReading.
type floorReading struct {
	CPU  float64   `json:"cpu_ms_per_tick"`
	Runs []float64 `json:"cpu_ms_runs"`
}

// slowerRates are tried in turn when the players cannot keep up.
var slowerRates = []int{15, 10, minRate}

// measureTicks fills in the parts tick and tick10x, which share the smaller world's runs.
func (r *replicationReport) measureTicks(ctx context.Context, l *launcher, s settings) error {
	err := r.measureTicksAtRate(ctx, l, s)
	for _, rate := range slowerRates {
		if errors.Is(err, errUndelivered) && rate < s.rate {
			fmt.Fprintf(s.progress, "at %d ticks a second: %v; starting again at %d\n", s.rate, err, rate)
			s.rate = rate
			err = r.measureTicksAtRate(ctx, l, s)
		}
	}
	r.FullRate = new(err == nil && r.Tick.TickRate >= minUpdates*float64(crowd.Game.TickRate))
	return err
}

func (r *replicationReport) measureTicksAtRate(ctx context.Context, l *launcher, s settings) error {
	var small, large []tickReading
	var floor []float64
	measure := func(run, walkers int, profiled bool) (reading tickReading, err error) {
		name := fmt.Sprintf("tick-%d", walkers)
		once := func() (tickReading, error) { return measureTick(ctx, l, s, walkers, s.crowdEnv(name, profiled)) }
		if rateIsProven := len(small) > 0; rateIsProven {
			reading, err = retry(s, run, name, once)
		} else {
			reading, err = once()
		}
		if err == nil {
			fmt.Fprintf(s.progress, "run %d: %s: %.2f ms\n", run+1, name, reading.CPU)
		}
		return reading, err
	}
	for run := range s.runs {
		reading, err := measure(run, s.walkers, s.only == partTick)
		if err != nil {
			return err
		}
		if small = append(small, reading); s.wants(partTick) {
			j := job{clients: s.clients, warmUp: ticksAt(s.rate, min(time.Second/2, s.length)), ticks: ticksAt(s.rate, s.length), traffic: reading.traffic()}
			bare, err := retry(s, run, "floor", func() (transportReading, error) { return measureCPU(ctx, l, s, "floor", j) })
			if err != nil {
				return err
			}
			floor = append(floor, bare.CPU*float64(s.clients)/1e3)
			fmt.Fprintf(s.progress, "run %d: floor: %.2f ms\n", run+1, floor[run])
		}
		if s.wants(partTick10x) {
			if reading, err = measure(run, 10*s.walkers, true); err != nil {
				return err
			}
			large = append(large, reading)
		}
	}
	r.Tick = medianTick(small)
	if floor != nil {
		r.Floor = &floorReading{median(floor), floor}
		r.TickVsFloor = new(pairedRatio(r.Tick.Runs, floor))
	}
	if large != nil {
		r.Tick10x = medianTick(large)
		r.Tick10xRows = new(pairedRatio(r.Tick10x.Runs, r.Tick.Runs))
	}
	return nil
}

func measureTick(ctx context.Context, l *launcher, s settings, walkers int, env []string) (r tickReading, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*s.length+patience)
	defer cancel()
	j := job{clients: s.clients, warmUp: ticksAt(s.rate, min(time.Second, s.length)), ticks: ticksAt(s.rate, s.length), walkers: walkers}
	j.traffic.rate = float64(s.rate)
	server, err := l.start(ctx, ours, j.args("match"), env...)
	if err != nil {
		return r, err
	}
	defer server.stop()
	invite, err := server.hear()
	if err != nil {
		return r, err
	}
	players, err := l.start(ctx, ours, j.args("players"), "GOMAXPROCS=1")
	if err != nil {
		return r, err
	}
	defer players.stop()
	players.tell(invite)
	if _, err := players.hear(); err != nil {
		return r, err
	}
	trial := time.AfterFunc(trialLimit, cancel)
	if _, err := players.hear(); !trial.Stop() {
		return r, fmt.Errorf("%w: the players cannot keep up", errUndelivered)
	} else if err != nil {
		return r, err
	}
	server.tell("warm up")
	if _, err := server.hear(); err != nil {
		return r, err
	}
	players.tell("measure")
	served, serverErr := hearReading[matchReading](server)
	players.tell("report")
	played, playersErr := hearReading[playersReading](players)
	if err := errors.Join(serverErr, playersErr); err != nil {
		return r, err
	}
	return tickReadingOf(j, served, played)
}

func tickReadingOf(j job, served matchReading, played playersReading) (tickReading, error) {
	ticks, each := float64(j.ticks), float64(j.clients*j.ticks)
	rate, watched := ticks/served.Elapsed.Seconds(), played.Elapsed.Seconds()
	if err := played.check(j.clients, rate*watched); err != nil {
		return tickReading{}, err
	}
	if played.PacketsUp == 0 || served.BytesUp == 0 {
		return tickReading{}, fmt.Errorf("%w: the server heard nothing from its clients", errUndelivered)
	}
	bytesUp := float64(played.BytesUp) / float64(played.PacketsUp)
	return tickReading{
		Walkers: j.walkers, CPU: served.CPU.Seconds() * 1e3 / ticks, Cores: served.CPU.Seconds() / served.Elapsed.Seconds(),
		PeakRSS: float64(served.PeakRSS) / (1 << 20), TickRate: rate, FrameRate: float64(played.Frames) / watched,
		Slowest: played.Slowest / watched, Rows: played.Rows,
		PacketsUp: float64(served.BytesUp) / bytesUp / each, BytesUp: bytesUp,
		PacketsDown: float64(served.PacketsDown) / each, BytesDown: float64(served.BytesDown) / float64(served.PacketsDown),
	}, nil
}

// traffic has the floor move the same packets.
func (r tickReading) traffic() traffic {
	payload := func(bytes float64) int { return max(int(math.Round(bytes))-contender.FloorOverhead, 1) }
	return traffic{r.TickRate, flow{payload(r.BytesUp), r.PacketsUp}, flow{payload(r.BytesDown), r.PacketsDown}}
}

func medianTick(runs []tickReading) *tickReading {
	figures := func(r *tickReading) []*float64 {
		return []*float64{&r.CPU, &r.Cores, &r.PeakRSS, &r.TickRate, &r.FrameRate, &r.Slowest, &r.Rows, &r.PacketsUp, &r.PacketsDown, &r.BytesUp, &r.BytesDown}
	}
	m := &tickReading{Walkers: runs[0].Walkers, Runs: column(runs, func(r tickReading) float64 { return r.CPU })}
	for i, figure := range figures(m) {
		*figure = median(column(runs, func(r tickReading) float64 { return *figures(&r)[i] }))
	}
	return m
}
