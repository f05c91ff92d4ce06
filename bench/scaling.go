//go:build linux

package main

import (
	"context"
	"fmt"
)

func (r *replicationReport) measureScaling(ctx context.Context, l *launcher, s settings) error {
	ctx, cancel := context.WithTimeout(ctx, s.sendTimeout())
	defer cancel()
	var senders []*sender
	for _, walkers := range []int{s.walkers, 10 * s.walkers} {
		j := job{clients: s.clients, warmUp: sceneWarmUp, ticks: crowdTicks(s.length / 2), walkers: walkers}
		w, err := startSender(ctx, l, s, j, walkers > s.walkers)
		if err != nil {
			return err
		}
		defer w.stop()
		senders = append(senders, w)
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
	perClient := func(r sendReading) float64 { return r.PerClient }
	r.PerClient10xRows = new(pairedRatio(column(senders[1].readings, perClient), column(senders[0].readings, perClient)))
	r.Send10xRows = new(pairedRatio(r.Scaling[1].Runs, r.Scaling[0].Runs))
	return nil
}
