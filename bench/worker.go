//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick/bench/contender"
)

// A worker is a process that plays one role for one contender. Its arguments are
// the role, then the numbers of a job. It talks to its parent in lines of text,
// and enet/worker.c does the same for ENet.
const (
	// workerVariable names the contender, and makes this program a worker.
	workerVariable = "SAMETICK_BENCH_WORKER"

	tickRate    = 60
	upSize      = 32
	downSize    = 200
	messageSize = 32
	// pollInterval is how often the reliable benchmark polls every contender.
	pollInterval = time.Millisecond
	// drainTicks is how long it waits for the last measured messages.
	drainTicks = 3 * tickRate
)

// job is the size of one run.
type job struct {
	clients int
	warmUp  int // ticks between the last connection and the measurement
	ticks   int // that are measured

	// Only the replication benchmark sets these, which ENet's worker does not take.
	walkers int
	traffic traffic
}

func (j job) args(role string) []string {
	args := []string{role, strconv.Itoa(j.clients), strconv.Itoa(j.warmUp), strconv.Itoa(j.ticks)}
	if t := j.traffic; j.walkers > 0 || t != (traffic{}) {
		args = append(args, fmt.Sprint(j.walkers, t.rate, t.up.size, t.up.packets, t.down.size, t.down.packets))
	}
	return args
}

func parseJob(args []string) (j job, err error) {
	t := &j.traffic
	n, err := fmt.Sscan(strings.Join(args, " "), &j.clients, &j.warmUp, &j.ticks, &j.walkers, &t.rate, &t.up.size, &t.up.packets, &t.down.size, &t.down.packets)
	if n == 3 && len(args) == 3 {
		err = nil
	}
	return j, err
}

func ticksIn(d time.Duration) int     { return int(d * tickRate / time.Second) }
func tickTime(tick int) time.Duration { return time.Duration(tick) * time.Second / tickRate }

// workIfAsked does not return in a worker.
func workIfAsked() {
	name := os.Getenv(workerVariable)
	if name == "" {
		return
	}
	if err := work(name, os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func work(name string, args []string) error {
	roles := map[string]func(contender.Contender, job, *bufio.Reader) error{"server": serveLoad, "clients": makeLoad, "stream": stream}
	crowdRoles := map[string]func(job, *bufio.Reader) error{"match": serveMatch, "players": play, "scene": runScene}
	if len(args) < 4 || roles[args[0]] == nil && crowdRoles[args[0]] == nil {
		return fmt.Errorf("%s is for the benchmark's own processes; unset it", workerVariable)
	}
	j, err := parseJob(args[1:])
	if err != nil {
		return err
	}
	parent := bufio.NewReader(os.Stdin)
	if role := crowdRoles[args[0]]; role != nil {
		return role(j, parent)
	}
	c, err := contender.Named(name)
	if err != nil {
		return err
	}
	return roles[args[0]](c, j, parent)
}

// turn polls an end and then flushes it.
func turn(end contender.End, payload []byte) error {
	if err := end.Poll(); err != nil {
		return err
	}
	return end.Flush(payload)
}
