//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/proxy"
)

const oneWayDelay = 50 * time.Millisecond

var (
	lossPercents       = []int{0, 5, 20}
	reliableContenders = []string{ours, "enet", "quic", "kcp", "kcp-fec-10+3", "kcp-fec-2+1", "kcp-fec-2+2"}
)

type reliableReport struct {
	P99VsBestPeer5  float64        `json:"p99_vs_best_peer_5"`
	P99VsBestPeer20 float64        `json:"p99_vs_best_peer_20"`
	P99VsAnyPeer5   float64        `json:"p99_vs_any_peer_5"`
	P99VsAnyPeer20  float64        `json:"p99_vs_any_peer_20"`
	Bytes0          float64        `json:"bytes_per_message_0"`
	Bytes5          float64        `json:"bytes_per_message_5"`
	Bytes20         float64        `json:"bytes_per_message_20"`
	Links           []reliableLink `json:"links"`
	Missing         []string       `json:"missing"`
}

type reliableLink struct {
	LossPercent int               `json:"loss_percent"`
	Messages    int               `json:"messages_per_run"`
	BestPeer    string            `json:"best_peer"`
	Readings    []reliableReading `json:"readings"` // ours first
}

type reliableReading struct {
	Name  string    `json:"name"`
	P50   float64   `json:"p50_ms"`
	P99   float64   `json:"p99_ms"`
	Runs  []float64 `json:"p99_ms_runs,omitempty"`
	Bytes float64   `json:"bytes_per_message"`
	// Overdue counts the messages, of all runs, that were not waited for.
	Overdue int `json:"overdue"`
}

// fastest returns the peer with the least p99. Enough parity buys any delay, so
// unless anyCost is set, a setting with parity counts only if it spends no more
// bytes than ours.
func (l reliableLink) fastest(anyCost bool) reliableReading {
	best := reliableReading{P99: math.Inf(1)}
	for _, peer := range l.Readings[1:] {
		if peer.P99 < best.P99 && (anyCost || !strings.Contains(peer.Name, "-fec-") || peer.Bytes <= l.Readings[0].Bytes) {
			best = peer
		}
	}
	return best
}

func (l reliableLink) ratio(anyCost bool) float64 { return l.Readings[0].P99 / l.fastest(anyCost).P99 }

func runReliable(ctx context.Context, l *launcher, s settings) (report, error) {
	names, missing := l.present(reliableContenders)
	r := reliableReport{Missing: missing}
	for _, loss := range lossPercents {
		link, err := measureLink(ctx, l, s, names, loss)
		if err != nil {
			return nil, fmt.Errorf("at %d%% loss: %w", loss, err)
		}
		r.Links = append(r.Links, link)
	}
	clean, light, heavy := r.Links[0], r.Links[1], r.Links[2]
	r.P99VsBestPeer5, r.P99VsBestPeer20 = light.ratio(false), heavy.ratio(false)
	r.P99VsAnyPeer5, r.P99VsAnyPeer20 = light.ratio(true), heavy.ratio(true)
	r.Bytes0, r.Bytes5, r.Bytes20 = clean.Readings[0].Bytes, light.Readings[0].Bytes, heavy.Readings[0].Bytes
	return r, nil
}

// measureLink runs the contenders side by side, each behind a proxy of its own.
func measureLink(ctx context.Context, l *launcher, s settings, names []string, loss int) (reliableLink, error) {
	j := job{clients: s.clients, warmUp: ticksIn(min(time.Second, s.length)), ticks: ticksIn(s.length)}
	if loss == 0 {
		j.ticks = (j.ticks + 3) / 4 // there is no tail to sample
	}
	link := reliableLink{LossPercent: loss, Messages: j.clients * j.ticks}
	runs, failures := make([][]reliableReading, len(names)), make([]error, len(names))
	for run := range s.runs {
		fmt.Fprintf(s.progress, "run %d at %d%% loss\n", run+1, loss)
		config := proxy.Config{Listen: "127.0.0.1:0", Link: netsim.Spec{Delay: oneWayDelay, Loss: float64(loss) / 100}, Seed: uint64(run + 1)}
		var all sync.WaitGroup
		for i, name := range names {
			all.Go(func() {
				reading, err := measureDelays(ctx, l, name, j, config)
				if again := config; name != ours && errors.Is(err, context.DeadlineExceeded) {
					// At heavy loss a peer now and then never finishes. Sametick gets no second try.
					again.Seed += uint64(s.runs)
					reading, err = measureDelays(ctx, l, name, j, again)
				}
				if runs[i] = append(runs[i], reading); err != nil {
					failures[i] = fmt.Errorf("%s: %w", name, err)
				}
			})
		}
		all.Wait()
		if err := errors.Join(failures...); err != nil {
			return link, err
		}
	}
	for i, name := range names {
		tails := column(runs[i], func(r reliableReading) float64 { return r.P99 })
		overdue := 0
		for _, r := range runs[i] {
			overdue += r.Overdue
		}
		link.Readings = append(link.Readings, reliableReading{
			Name: name, P99: median(tails), Runs: tails, Overdue: overdue,
			P50:   median(column(runs[i], func(r reliableReading) float64 { return r.P50 })),
			Bytes: median(column(runs[i], func(r reliableReading) float64 { return r.Bytes })),
		})
	}
	link.BestPeer = link.fastest(false).Name
	return link, nil
}

func measureDelays(ctx context.Context, l *launcher, name string, j job, config proxy.Config) (r reliableReading, err error) {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithTimeout(ctx, tickTime(j.ticks)+patience)
	defer cancel()
	worker, err := l.start(ctx, name, j.args("stream"), "GOMAXPROCS=1")
	if err != nil {
		return r, err
	}
	defer worker.stop()
	if config.To, err = worker.hear(); err != nil {
		return r, err
	}
	p, err := proxy.Listen(config)
	if err != nil {
		return r, err
	}
	serving.Go(func() { p.Serve(ctx) })
	worker.tell(p.Addr().String())

	var carried [2]int64 // at the start and the stop
	for i := range carried {
		if _, err := worker.hear(); err != nil {
			return r, err
		}
		stats := p.Stats()
		carried[i] = stats.UpBytes + stats.DownBytes
	}
	line, err := worker.hear()
	if err != nil {
		return r, err
	}
	var delays []float64
	for text := range strings.FieldsSeq(line) {
		nanoseconds, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return r, err
		}
		delays = append(delays, nanoseconds/1e6)
	}
	r.Overdue = j.clients*j.ticks - len(delays)
	if r.Overdue > 0 && name == ours {
		return r, fmt.Errorf("%d messages had not arrived %v after the last was sent", r.Overdue, tickTime(drainTicks))
	}
	// A peer's overdue messages count with the least delay that they can have.
	delays = append(delays, slices.Repeat([]float64{1e3 * tickTime(drainTicks).Seconds()}, r.Overdue)...)
	slices.Sort(delays)
	r.P50, r.P99 = percentile(delays, 50), percentile(delays, 99)
	r.Bytes = float64(carried[1]-carried[0]) / float64(len(delays))
	return r, nil
}

func (r reliableReport) table(w io.Writer) {
	for _, link := range r.Links {
		fmt.Fprintf(w, "%d%% loss\tp50 ms\tp99 ms\tbytes per message\toverdue\n", link.LossPercent)
		for _, c := range link.Readings {
			fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.0f\t%d\n", c.Name, c.P50, c.P99, c.Bytes, c.Overdue)
		}
		for _, name := range r.Missing {
			fmt.Fprintf(w, "%s\tmissing\n", name)
		}
		if link.LossPercent > 0 {
			fmt.Fprintf(w, "Sametick's p99 is %.2f of the best peer's (%s), and %.2f of the best at any cost in bytes (%s)\n",
				link.ratio(false), link.BestPeer, link.ratio(true), link.fastest(true).Name)
		}
		fmt.Fprintln(w)
	}
}
