//go:build linux

package main

import "github.com/sametick/sametick/bench/contender"

// traffic is the datagrams between a server and each of its clients.
type traffic struct {
	rate     float64 // ticks a second
	up, down flow
}

// flow is one direction of traffic.
type flow struct {
	size    int     // of a payload
	packets float64 // in a tick, on average
}

// pattern is the job's traffic, which by default is the transport benchmark's.
func (j job) pattern() traffic {
	if j.traffic == (traffic{}) {
		return traffic{tickRate, flow{upSize, 1}, flow{downSize, 1}}
	}
	return j.traffic
}

func (t traffic) largest() int { return max(t.up.size, t.down.size) }

// turn polls an end, and then sends the packets that fall in a tick.
func (f flow) turn(end contender.End, tick int, payload []byte) error {
	err := end.Poll()
	for due := int(float64(tick)*f.packets) - int(float64(tick-1)*f.packets); due > 0 && err == nil; due-- {
		err = end.Flush(payload)
	}
	return err
}
