//go:build linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/internal/bot"
	"github.com/sametick/sametick/internal/model"
)

const (
	// One player in readerShare decodes the rows. The rest only acknowledge them,
	// so that on one core each can still send a packet on every tick.
	readerShare = 10
	// joiners is how many players join at once.
	joiners = 192
	// Players who need trialLimit for the frames of trialTime cannot keep up. Short
	// of that they take more than one snapshot in a frame, and send fewer packets.
	trialTime  = time.Second
	trialLimit = 4 * trialTime
)

// playersReading is what the players did in the measured part of a run.
type playersReading struct {
	audience
	Elapsed            time.Duration
	Frames             int
	PacketsUp, BytesUp int64
}

type player struct {
	*client.Session[crowd.State, crowd.Input]
	bot func(*crowd.State, time.Duration) crowd.Input
}

// troupe is every player, on one goroutine, with a frame for each tick.
type troupe struct {
	players []player
	epoch   time.Time
	frames  *time.Ticker // which drops those that are missed
}

// play reads an invite. It prints a line once every player has joined, and
// another after trialTime's worth of frames. It measures from the next line that
// it reads to the one after, and prints a playersReading.
func play(j job, parent *bufio.Reader) error {
	invite, err := parent.ReadString('\n')
	if err != nil {
		return err
	}
	players, err := joinAll(strings.TrimSpace(invite), j.clients)
	if err != nil {
		return err
	}
	rate := players[0].TickRate()
	t := troupe{players, time.Now(), time.NewTicker(time.Second / time.Duration(rate))}
	defer t.frames.Stop()
	err = t.frame()
	for _, p := range players {
		err = cmp.Or(err, p.SetLimits(client.Limits{}))
	}
	fmt.Println("joined")
	for i := 0; i < ticksAt(rate, trialTime) && err == nil; i++ {
		err = t.frame()
	}
	if err != nil {
		return err
	}
	fmt.Println("steady")
	if _, err := t.playUntilTold(parent); err != nil {
		return err
	}
	began := time.Now()
	before, packetsBefore, bytesBefore := countsOf(players)
	frames, err := t.playUntilTold(parent)
	if err != nil {
		return err
	}
	elapsed := time.Since(began)
	after, packets, bytes := countsOf(players)
	return printReading(playersReading{audienceOf(before, after), elapsed, frames, packets - packetsBefore, bytes - bytesBefore})
}

func (t troupe) frame() error {
	<-t.frames.C
	for _, p := range t.players {
		now := time.Now()
		if err := p.Update(now, p.bot(p.View(), now.Sub(t.epoch))); err != nil {
			return err
		}
	}
	return nil
}

func (t troupe) playUntilTold(parent *bufio.Reader) (frames int, err error) {
	told := make(chan error, 1)
	go func() {
		_, err := parent.ReadString('\n')
		told <- err
	}()
	for ; len(told) == 0; frames++ {
		if err := t.frame(); err != nil {
			return frames, err
		}
	}
	return frames, <-told
}

func joinAll(invite string, count int) ([]player, error) {
	players, failures := make([]player, count), make([]error, joiners)
	light, off := bot.Light(context.Background())
	deaf := model.WithThrift(context.Background(), model.Thrift{ViewGap: time.Hour, SkipRows: true})
	var joining sync.WaitGroup
	for first := range joiners {
		joining.Go(func() {
			for i := first; i < count; i += joiners {
				ctx := deaf
				if i%readerShare == 0 {
					ctx = light
				}
				session, err := client.Join(ctx, &crowd.Game, invite, client.Options{Off: off})
				if err == nil {
					// Those who have joined would otherwise leave no time for the others' handshakes.
					err = session.SetLimits(client.Limits{UpdateRate: 5})
				}
				if err != nil {
					failures[first] = err
					return
				}
				players[i] = player{session, crowd.Game.Bot(session.Player(), 1)}
			}
		})
	}
	joining.Wait()
	return players, cmp.Or(failures...)
}

func countsOf(players []player) (all []receipts, packetsUp, bytesUp int64) {
	for i, p := range players {
		stats := p.Stats()
		all = append(all, receipts{stats.Updates, stats.Rows, i%readerShare == 0})
		packetsUp += stats.PacketsSent
		bytesUp += stats.BytesSent
	}
	return all, packetsUp, bytesUp
}
