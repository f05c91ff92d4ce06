//go:build !js

package client_test

import (
	"bytes"
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/server"
)

func TestProgressRisesToTheSizeOfTheFirstState(t *testing.T) {
	type world struct {
		Level []uint8 `net:"const,max=100000"`
	}
	type input struct{ Jump bool }
	level := make([]uint8, 40_000)
	must(rand.NewChaCha8([32]byte{}).Read(level))
	game := sametick.Game[world, input]{Name: "large", Step: func(*world, *sametick.Tick[input]) {}}
	game.Setup = func(s *world, _ *sametick.Setup) error {
		s.Level = level
		return nil
	}
	listener := must(server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: slog.New(slog.DiscardHandler)}))
	t.Cleanup(listener.Close)
	match := must(server.Host(listener, &game, server.Options[world]{}))

	var done, totals []int
	s := must(client.Join(t.Context(), &game, match.Invite(), client.Options{Progress: func(so, total int) {
		done, totals = append(done, so), append(totals, total)
	}}))
	t.Cleanup(s.Close)
	if totals = slices.Compact(totals); len(done) < 2 || !slices.IsSorted(done) || len(totals) != 1 || done[len(done)-1] != totals[0] || totals[0] < len(level) {
		t.Errorf("progress went through %v of %v", done, totals)
	}
	if !bytes.Equal(s.View().Level, level) {
		t.Error("the first View lacks the level")
	}
}
