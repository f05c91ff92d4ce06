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

// serveLoad is the transport benchmark's server. It prints its address and a
// ticket for each client, and after the measured ticks its CPU time in
// nanoseconds, its allocations and the payloads that it received. The first byte
// of a measured payload is 1. It then runs on until it is killed.
func serveLoad(c contender.Contender, j job, _ *bufio.Reader) error {
	var received atomic.Int64
	server, err := c.Listen(contender.Options{Clients: j.clients, Deliver: func(payload []byte) {
		if len(payload) == upSize {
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

	payload, clock := make([]byte, downSize), metronome{start: time.Now()}
	run := func(ticks int) {
		for ; ticks > 0 && err == nil; ticks-- {
			clock.wait()
			err = turn(server, payload)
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

// makeLoad is the transport benchmark's clients. It reads the server's first
// line, and at the next line prints how many measured payloads have arrived.
func makeLoad(c contender.Contender, _ job, parent *bufio.Reader) error {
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
	options := contender.Options{Deliver: func(payload []byte) {
		if len(payload) == downSize && payload[0] == 1 {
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
	payload, clock := make([]byte, upSize), metronome{start: time.Now()}
	for {
		clock.wait()
		for _, client := range clients {
			if err := turn(client, payload); err != nil {
				return err
			}
		}
	}
}

// metronome skips no tick: after a late one, the next come at once.
type metronome struct {
	start time.Time
	tick  int
}

func (m *metronome) wait() {
	m.tick++
	time.Sleep(tickTime(m.tick) - time.Since(m.start))
}

// usage is the whole process's so far, user and system time together.
func usage() (cpu time.Duration, allocs uint64) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only for a bad argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), memory.Mallocs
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
