//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

// This measures, and so asserts no time or size. docs/performance.md has its figures.
func TestTenThousandClientsStayConnectedWhilePairsAreMatched(t *testing.T) {
	if os.Getenv("SAMETICK_SOAK") == "" {
		t.Skip("set SAMETICK_SOAK, and allow a minute and 11,000 open files")
	}
	const clients, pairs = 10_000, 100
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	lobby := launchLobby(t, lobbytest.SetUp{DB: "lobby.db"}, "127.0.0.1:0")
	r := newReplicas(ctx, lobby.ready)
	resident := func() int {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", lobby.Process.Pid))
		kibibytes, _ := strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status)[1]))
		return kibibytes
	}
	var tokens [clients]string
	var dropped atomic.Int64
	matched := make(chan struct{}, 1000)
	connect := func(i int) error {
		s, err := call[api.Session](r, "", api.CreateGuest, api.Profile{})
		if tokens[i] = s.Token; err != nil {
			return err
		}
		conn, _, err := websocket.Dial(ctx, lobby.ready+"/v1/watch", nil) //nolint:bodyclose // Dial says not to
		if err != nil {
			return err
		}
		go func() {
			for p, told := (api.Push{}), false; wsjson.Read(ctx, conn, &p) == nil; p = (api.Push{}) {
				if !told && p.Status != nil && p.Status.Match != nil {
					told = true
					matched <- struct{}{}
				}
			}
			dropped.Add(1)
		}()
		return wsjson.Write(ctx, conn, api.Greeting{Token: s.Token})
	}
	empty, began := resident(), time.Now()
	var connecting sync.WaitGroup
	for first := range 16 {
		connecting.Go(func() {
			for i := first; i < clients && !t.Failed(); i += 16 {
				if err := connect(i); err != nil {
					t.Error(err)
				}
			}
		})
	}
	connecting.Wait()
	t.Logf("connected in %v", time.Since(began).Round(time.Millisecond))
	var waits []time.Duration
	for i := 0; i < pairs && !t.Failed(); i++ {
		time.Sleep(300 * time.Millisecond) // so that the pairs meet a round of pings
		for _, token := range tokens[2*i : 2*i+2] {
			began = time.Now()
			if _, err := call[api.Status](r, token, api.Enqueue, api.NewTicket{Build: loadBuild, Queue: "1v1"}); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			select {
			case <-matched:
			case <-ctx.Done():
				t.Fatal("a pair was never matched")
			}
		}
		waits = append(waits, time.Since(began).Round(time.Millisecond))
	}
	if slices.Sort(waits); dropped.Load() > 0 || t.Failed() {
		t.Fatalf("%d clients were dropped", dropped.Load())
	}
	t.Logf("a pair was matched in %v at the median, and %v at most", waits[pairs/2], waits[pairs-1])
	t.Logf("the lobby grew from %d to %d MiB: %.1f KiB for each client", empty>>10, resident()>>10, float64(resident()-empty)/clients)
}
