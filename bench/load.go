//go:build linux

package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sametick/sametick/bench/contender"
)

// profileVariable names the file for a Go server's CPU profile.
const profileVariable = "SAMETICK_BENCH_PROFILE"

// serveLoad is the server of a job's traffic. It prints its address and a
// ticket for each client, and after the measured ticks its CPU time in
// nanoseconds, its allocations and the payloads that it received. The first byte
// of a measured payload is 1. It then runs on until it is killed.
func serveLoad(c contender.Contender, j job, _ *bufio.Reader) error {
	var received atomic.Int64
	t := j.pattern()
	server, err := c.Listen(contender.Options{Clients: j.clients, Largest: t.largest(), Deliver: func(payload []byte) {
		if len(payload) == t.up.size {
			received.Add(1)
		}
	}})
	if err != nil {
		return err
	}
	invitation := []string{server.Addr().String()}
	for range j.clients {
		ticket, err := server.Ticket(server.Addr())
		if err != nil {
			return err
		}
		invitation = append(invitation, hex.EncodeToString(ticket))
	}
	fmt.Println(strings.Join(invitation, " "))

	payload, clock := make([]byte, t.down.size), metronome{start: time.Now(), rate: t.rate}
	run := func(ticks int) {
		for ; ticks > 0 && err == nil; ticks-- {
			clock.wait()
			err = t.down.turn(server, clock.tick, payload)
		}
	}
	for err == nil && server.Connections() < j.clients {
		run(1)
	}
	runtime.GC() // so that the handshakes' garbage is not charged to the ticks
	run(j.warmUp)
	stopProfile, profileErr := startProfile()
	if profileErr != nil {
		return profileErr
	}
	payload[0] = 1
	received.Store(0)
	cpuBefore, allocsBefore := usage()
	run(j.ticks)
	cpu, allocs := usage()
	count := received.Load()
	payload[0] = 0
	if stopProfile(); err == nil {
		fmt.Println(int64(cpu-cpuBefore), allocs-allocsBefore, count)
	}
	for err == nil {
		run(1)
	}
	return err
}

// makeLoad is the clients of a job's traffic. It reads the server's first
// line, and at the next line prints how many measured payloads have arrived.
func makeLoad(c contender.Contender, j job, parent *bufio.Reader) error {
	line, err := parent.ReadString('\n')
	if err != nil {
		return err
	}
	invitation := strings.Fields(line)
	server, err := netip.ParseAddrPort(invitation[0])
	if err != nil {
		return err
	}
	var received atomic.Int64
	t := j.pattern()
	options := contender.Options{Largest: t.largest(), Deliver: func(payload []byte) {
		if len(payload) == t.down.size && payload[0] == 1 {
			received.Add(1)
		}
	}}
	var clients []contender.End
	for _, text := range invitation[1:] {
		ticket, err := hex.DecodeString(text)
		if err != nil {
			return err
		}
		client, err := c.Dial(options, server, ticket)
		if err != nil {
			return err
		}
		clients = append(clients, client)
	}
	go func() {
		_, _ = parent.ReadString('\n')
		fmt.Println(received.Load())
	}()
	payload, clock := make([]byte, t.up.size), metronome{start: time.Now(), rate: t.rate}
	for {
		clock.wait()
		for _, client := range clients {
			if err := t.up.turn(client, clock.tick, payload); err != nil {
				return err
			}
		}
	}
}

// metronome skips no tick: after a late one, the next come at once.
type metronome struct {
	start time.Time
	rate  float64 // ticks a second
	tick  int
}

func (m *metronome) wait() {
	m.tick++
	time.Sleep(time.Duration(float64(m.tick)/m.rate*float64(time.Second)) - time.Since(m.start))
}

// usage is the whole process's so far, user and system time together.
func usage() (cpu time.Duration, allocs uint64) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return cpuTime(), memory.Mallocs
}

func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only for a bad argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func startProfile() (stop func(), err error) {
	path := os.Getenv(profileVariable)
	if path == "" {
		return func() {}, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close()
	}, pprof.StartCPUProfile(file)
}
