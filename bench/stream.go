//go:build linux

package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/sametick/sametick/bench/contender"
)

// stream is both ends of the reliable benchmark, which so share a clock. It prints
// the server's address and reads the proxy's. It prints "start" before the first
// measured message, "stop" after the last, and then the delays, in nanoseconds, of
// those that arrive within drainTicks. Messages flow throughout, so the last ones
// are not special.
func stream(c contender.Contender, j job, parent *bufio.Reader) error {
	log := arrivals{epoch: time.Now(), next: make([]uint32, j.clients)}
	options := contender.Options{Reliable: true, Size: messageSize, Clients: j.clients, Deliver: log.add}
	server, err := c.Listen(options)
	if err != nil {
		return err
	}
	fmt.Println(server.Addr())
	clients, err := dialThrough(c, options, server, parent)
	if err != nil {
		return err
	}
	sent, message := make([]uint32, j.clients), make([]byte, messageSize)
	start, ticks := time.Now(), 0
	for phase := -j.warmUp - 1; len(log.delays) < j.clients*j.ticks && phase < j.ticks+drainTicks; time.Sleep(pollInterval) {
		due, open := time.Since(start) >= tickTime(ticks), 0
		for i, client := range clients {
			var payload []byte
			if due && client.Connections() > 0 {
				payload = log.stamp(message, i, sent[i], phase >= 0 && phase < j.ticks)
				sent[i]++
				open++
			}
			if err := turn(client, payload); err != nil {
				return err
			}
		}
		if err := cmp.Or(turn(server, nil), log.failure); err != nil {
			return err
		}
		if due {
			ticks++
		}
		if open == j.clients && server.Connections() == j.clients {
			switch phase++; phase {
			case 0:
				fmt.Println("start")
			case j.ticks:
				fmt.Println("stop")
			}
		}
	}
	fmt.Println(strings.Trim(fmt.Sprint(log.delays), "[]"))
	return nil
}

func dialThrough(c contender.Contender, o contender.Options, server contender.Server, parent *bufio.Reader) ([]contender.End, error) {
	line, err := parent.ReadString('\n')
	if err != nil {
		return nil, err
	}
	via, err := netip.ParseAddrPort(strings.TrimSpace(line))
	if err != nil {
		return nil, err
	}
	clients := make([]contender.End, o.Clients)
	for i := range clients {
		ticket, err := server.Ticket(via)
		if err != nil {
			return nil, err
		}
		if clients[i], err = c.Dial(o, via, ticket); err != nil {
			return nil, err
		}
	}
	return clients, nil
}

// arrivals checks that each client's messages come once and in order, and times them.
type arrivals struct {
	epoch   time.Time
	next    []uint32
	delays  []int64
	failure error
}

var le = binary.LittleEndian

// stamp fills in a message: its client, its number, the time, and whether it is measured.
func (a *arrivals) stamp(message []byte, client int, number uint32, measured bool) []byte {
	le.PutUint32(message, uint32(client))
	le.PutUint32(message[4:], number)
	le.PutUint64(message[8:], uint64(time.Since(a.epoch)))
	if message[16] = 0; measured {
		message[16] = 1
	}
	return message
}

func (a *arrivals) add(message []byte) {
	if len(message) != messageSize {
		a.failure = fmt.Errorf("a message of %d bytes arrived", len(message))
		return
	}
	client, number := le.Uint32(message), le.Uint32(message[4:])
	if int(client) >= len(a.next) || number != a.next[client] {
		a.failure = fmt.Errorf("message %d of client %d arrived out of turn", number, client)
		return
	}
	a.next[client]++
	if message[16] == 1 {
		a.delays = append(a.delays, int64(time.Since(a.epoch))-int64(le.Uint64(message[8:])))
	}
}
