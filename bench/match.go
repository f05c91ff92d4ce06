//go:build linux

package main

import (
	"bufio"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/server"
)

// matchReading is what a server's process used, in the measured ticks or so far.
type matchReading struct {
	CPU, Elapsed                    time.Duration
	PacketsDown, BytesDown, BytesUp int64
	PeakRSS                         int64 // bytes, since it began
}

func crowdSettings(j job) map[string]string {
	return map[string]string{"walkers": strconv.Itoa(j.walkers)}
}

// serveMatch hosts crowd and prints the invite. At a first line it warms up, and
// prints a line. It then measures, prints a matchReading, and runs on.
func serveMatch(j job, parent *bufio.Reader) error {
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	// Both edges of the window fall at the same point of a tick.
	var watch atomic.Pointer[func()]
	match, err := server.Host(s, &crowd.Game, server.Options[crowd.State]{
		MaxPlayers: j.clients, TickRate: int(j.traffic.rate), Settings: crowdSettings(j),
		Hooks: sametick.Hooks[crowd.State]{AfterTick: func(*crowd.State, uint64) {
			if f := watch.Load(); f != nil {
				(*f)()
			}
		}},
	})
	if err != nil {
		return err
	}
	fmt.Println(match.Invite())
	if _, err := parent.ReadString('\n'); err != nil {
		return err
	}
	epoch, tick, edges := time.Now(), -j.warmUp, make(chan matchReading, 2)
	watch.Store(new(func() {
		switch tick {
		case -j.warmUp:
			// The handshakes' garbage is not charged to the ticks. On another
			// goroutine, this would starve beside a match that is behind.
			runtime.GC()
		case 0, j.ticks:
			edges <- usedBy(match, epoch)
		}
		tick++
	}))
	first := <-edges
	fmt.Println("measuring")
	stopProfile, err := startProfile()
	if err != nil {
		return err
	}
	r := (<-edges).since(first)
	if r.PeakRSS, err = peakRSS(); err != nil {
		return err
	}
	stopProfile()
	if err := printReading(r); err != nil {
		return err
	}
	_, err = parent.ReadString('\n')
	return err
}

func usedBy(match *server.Match, epoch time.Time) matchReading {
	r := matchReading{CPU: cpuTime(), Elapsed: time.Since(epoch)}
	for _, c := range match.Stats().Connections {
		r.PacketsDown += c.PacketsSent
		r.BytesDown += c.BytesSent
		r.BytesUp += c.BytesReceived
	}
	return r
}

func (r matchReading) since(first matchReading) matchReading {
	return matchReading{
		CPU: r.CPU - first.CPU, Elapsed: r.Elapsed - first.Elapsed,
		PacketsDown: r.PacketsDown - first.PacketsDown, BytesDown: r.BytesDown - first.BytesDown, BytesUp: r.BytesUp - first.BytesUp,
	}
}

// peakRSS does not use getrusage, whose figure can be the parent's.
func peakRSS() (int64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return 0, fmt.Errorf("/proc/self/status has no VmHWM: %w", err)
	}
	return kibibytes << 10, nil
}
