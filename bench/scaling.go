//go:build linux

package main

import (
	"context"
	"fmt"
)

// fewClients is the count whose cost stands for what a tick costs anyway.
func fewClients(many int) int { return max(many/100, 1) }

func (r *replicationReport) measureScaling(ctx context.Context, l *launcher, s settings) error {
	ctx, cancel := context.WithTimeout(ctx, s.sendTimeout())
	defer cancel()
	few, ticks := fewClients(s.clients), crowdTicks(s.length/2)
	var senders []*sender
	for _, walkers := range []int{s.walkers, 10 * s.walkers} {
		for _, clients := range []int{few, s.clients} {
			j := job{clients: clients, warmUp: sceneWarmUp, ticks: ticks, walkers: walkers}
			w, err := startSender(ctx, l, s, j, walkers > s.walkers && clients > few)
			if err != nil {
				return err
			}
			defer w.stop()
			senders = append(senders, w)
		}
	}
	for _, w := range senders {
		if _, err := w.hear(); err != nil {
			return fmt.Errorf("%s: %w", sceneName(w.job), err)
		}
	}
	for range s.runs {
		for _, w := range senders {
			if _, err := w.measure(s); err != nil {
				return err
			}
		}
	}
	for _, w := range senders {
		r.Scaling = append(r.Scaling, medianSend(w.readings))
	}
	small, large := r.Scaling[:2], r.Scaling[2:]
	perClient := func(pair []sendReading) float64 { return (pair[1].CPU - pair[0].CPU) * 1e3 / float64(s.clients-few) }
	r.PerClient = []float64{perClient(small), perClient(large)}
	r.PerClient10xRows, r.Send10xRows = new(r.PerClient[1]/r.PerClient[0]), new(large[1].CPU/small[1].CPU)
	return nil
}
