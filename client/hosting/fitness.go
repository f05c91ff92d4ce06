package hosting

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	trips = 3
	// measureTime bounds it all. What has not come back by then counts as having taken so long.
	measureTime = 1500 * time.Millisecond
)

// measure times some requests to the lobby, over the connection that is open already, and tries its STUN.
func (m *machine) measure(ctx context.Context, b *api.Briefing) *api.Fitness {
	f := &api.Fitness{Relayed: m.RelayOnly, Browser: runtime.GOOS == "js", Hidden: m.Hidden}
	if len(b.Order.Places) == 1 {
		return f
	}
	ctx, cancel := context.WithTimeout(ctx, measureTime)
	defer cancel()
	blocked := make(chan bool, 1)
	go func() { blocked <- m.RelayOnly || udpIsBlocked(ctx, b.Servers) }()

	var took [trips]time.Duration
	for i := range took {
		began := time.Now()
		_, err := m.Lobby.Ask(ctx, measureTime, api.SendSignals, encode(api.Signals{Match: m.Match}))
		if took[i] = time.Since(began); err != nil {
			took[i] = measureTime
		}
	}
	slices.Sort(took[:])
	median, deviation := took[trips/2], time.Duration(0)
	for _, trip := range took {
		deviation += (trip - median).Abs()
	}
	f.Trip, f.Jitter, f.Relayed = int(median.Milliseconds()), int(deviation.Milliseconds()/trips), <-blocked
	return f
}
