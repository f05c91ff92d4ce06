package hosting

import (
	"context"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// A signal that has waited for signalLife belongs to an attempt that is over.
	signalLife = 8 * time.Second
	maxSignals = 1024
	// batchBytes leaves room in a request for the rest.
	batchBytes = api.MaxBody - 256
	// warmInterval keeps a connection to the lobby open, to spare a migration its handshakes.
	warmInterval = 10 * time.Second
)

// outbox is what a line has yet to say. Each kind goes by itself, so that none waits for another.
type outbox struct {
	signals []queued
	sent    int64 // signals so far
	plea    *api.Plea
	report  *api.Report

	signalDue, pleaDue, reportDue chan struct{}
}

type queued struct {
	api.Signal
	at time.Time
}

func newOutbox() outbox {
	return outbox{signalDue: make(chan struct{}, 1), pleaDue: make(chan struct{}, 1), reportDue: make(chan struct{}, 1)}
}

// speak sends what is put in the outbox, until ctx ends.
func (l *line) speak(ctx context.Context) {
	go l.errand(ctx, l.signalDue, time.Tick(warmInterval), l.sendSignals)
	go l.errand(ctx, l.pleaDue, nil, func(ctx context.Context) error { return sendLast(ctx, l, api.Petition, &l.plea) })
	go l.errand(ctx, l.reportDue, nil, func(ctx context.Context) error { return sendLast(ctx, l, api.Tell, &l.report) })
}

func (l *line) errand(ctx context.Context, due <-chan struct{}, anyway <-chan time.Time, send func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-due:
		case <-anyway:
		}
		_ = insist(ctx, func() error { return send(ctx) }) // a refusal is an answer too
	}
}

// sendLast sends whatever a slot of the outbox now holds.
func sendLast[T any](ctx context.Context, l *line, route string, slot **T) error {
	l.mu.Lock()
	last := *slot
	l.mu.Unlock()
	if last == nil {
		return nil
	}
	return l.ask(ctx, route, encode(last))
}

// petition replaces the last, and nil withdraws it.
func (l *line) petition(p *api.Plea) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.plea = p; p != nil {
		p.Match, p.Visit = l.match, l.visit
		poke(l.pleaDue)
	}
}

// tell replaces the last report.
func (l *line) tell(r api.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r.Match, r.Visit = l.match, l.visit
	l.report = &r
	poke(l.reportDue)
}

// retract withdraws the last report.
func (l *line) retract() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.report = nil
}

func (l *line) signal(to, data string) {
	if l.replaced() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sent++; len(l.signals) < maxSignals {
		l.signals = append(l.signals, queued{api.Signal{Peer: to, Number: l.visit<<32 + l.sent, Data: data}, time.Now()})
		poke(l.signalDue)
	}
}

func (l *line) sendSignals(ctx context.Context) error {
	batch, room := api.Signals{Match: l.match}, batchBytes
	l.mu.Lock()
	l.signals = slices.DeleteFunc(l.signals, func(q queued) bool { return time.Since(q.at) > signalLife })
	for _, q := range l.signals {
		if room -= len(encode(q.Signal)) + 1; room < 0 && len(batch.Signals) > 0 {
			poke(l.signalDue)
			break
		}
		batch.Signals = append(batch.Signals, q.Signal)
	}
	l.mu.Unlock()

	_, err := l.lobby.Ask(ctx, askTimeout, api.SendSignals, encode(batch))
	if !passing(err) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.signals = slices.Delete(l.signals, 0, len(batch.Signals))
	}
	return err
}
