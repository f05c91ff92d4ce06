//go:build !js

package web

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"

	"golang.org/x/time/rate"
)

const (
	failuresPerSecond = 1
	failureBurst      = 10
)

// failureLog reports failed handshakes, which anyone can cause at any rate.
type failureLog struct {
	log      *slog.Logger
	limiter  *rate.Limiter
	unlogged atomic.Int64
}

func newFailureLog(log *slog.Logger) *failureLog {
	return &failureLog{log: cmp.Or(log, slog.New(slog.DiscardHandler)), limiter: rate.NewLimiter(failuresPerSecond, failureBurst)}
}

func (f *failureLog) report(over, from, why string) {
	if !f.limiter.Allow() {
		f.unlogged.Add(1)
		return
	}
	f.log.Warn("a browser's handshake failed", "over", over, "from", from, "why", fmt.Sprintf("%.400s", why), "unlogged", f.unlogged.Swap(0))
}

func (f *failureLog) refusedOrigin(over string, r *http.Request) {
	f.report(over, r.RemoteAddr, fmt.Sprintf("the origin %.200s is not allowed; add it to Origins if the page is yours", r.Header.Get("Origin")))
}
