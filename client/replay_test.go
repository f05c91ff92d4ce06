//go:build !js

package client_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

func ExampleOpenReplay() {
	var file bytes.Buffer // or an *os.File
	if _, err := lab.Run(&arena.Game, lab.Options[arena.State]{Players: 3, For: 5 * time.Second, Record: &file}); err != nil {
		log.Print(err)
		return
	}

	replay, err := client.OpenReplay(&arena.Game, bytes.NewReader(file.Bytes()), int64(file.Len()), client.ReplayOptions{})
	if err != nil {
		log.Print(err)
		return
	}
	defer replay.Close()
	if err := errors.Join(replay.Verify(), replay.Seek(120), replay.SetSpeed(4)); err != nil {
		log.Print(err)
		return
	}
	for now := time.Now(); err == nil; now = now.Add(time.Second / 60) { // once for each frame
		err = replay.Update(now)
	}
	fmt.Println(replay.View().Ships.Len(), "ships;", err)
	// Output: 3 ships; the match has ended
}

func recordArena(t *testing.T) []byte {
	var file bytes.Buffer
	if _, err := lab.Run(&arena.Game, lab.Options[arena.State]{Link: "wifi", For: 4 * time.Second, Record: &file}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func openArena(game *sametick.Game[arena.State, arena.Input], data []byte) (*client.Replay[arena.State, arena.Input], error) {
	return client.OpenReplay(game, bytes.NewReader(data), int64(len(data)), client.ReplayOptions{Player: 2})
}

func TestReplayIsAWholeSession(t *testing.T) {
	replay, err := openArena(&arena.Game, recordArena(t))
	if err != nil {
		t.Fatal(err)
	}
	s, now, shots := replay.Session, time.Now(), 0
	for frame := range 400 {
		replay.SetPaused(frame > 300)
		if err := s.Update(now.Add(time.Duration(frame)*10*time.Millisecond+time.Duration(frame)), arena.Input{Fire: true}); err != nil {
			t.Fatal(err)
		}
		for range s.View().Shots.All() {
			shots++
		}
	}
	if _, ship := s.View().Ships.OwnedBy(s.Player()); ship == nil || s.Player() != 2 || shots == 0 || replay.Tick() != 180 {
		t.Errorf("player %d has the ship %v, after %d shots and %d ticks", s.Player(), ship, shots, replay.Tick())
	}
	s.SetOff(sametick.Predict)
	_, desync := s.Desync()
	if err := errors.Join(s.SetLink("lte"), s.SetLimits(client.Limits{}), s.SetInputDelay(0)); err != nil || desync ||
		s.Model() != sametick.Snapshots || s.TickRate() != 60 || s.Stats().Transport != "replay" || len(s.Messages()) > 0 {
		t.Errorf("%v, %+v", err, s.Stats())
	}
	if !errors.Is(s.Send(sametick.Message{}), client.ErrReadOnly) || !errors.Is(s.View().Chat.Send(arena.Say{}), client.ErrReadOnly) {
		t.Error("a replay took a message or a command")
	}
	if s.Close(); !errors.Is(s.Update(time.Now()), client.ErrClosed) {
		t.Error("it plays after Close")
	}
}

func TestReplayErrorsMatchTheirCauses(t *testing.T) {
	data := recordArena(t)
	end := func(change func(*sametick.Game[arena.State, arena.Input]), data []byte, verify bool) error {
		game := arena.Game
		change(&game)
		replay, err := openArena(&game, data)
		if err == nil && verify {
			return replay.Verify()
		}
		for now := time.Now(); err == nil; now = now.Add(time.Second) {
			err = replay.Update(now)
		}
		if replay != nil && (replay.Truncated() != errors.Is(err, client.ErrTruncated) || replay.Tick() > replay.Ticks()) {
			t.Errorf("Truncated is %t, after %v", replay.Truncated(), err)
		}
		return err
	}
	type game = sametick.Game[arena.State, arena.Input]
	same, patched := func(*game) {}, func(g *game) { g.Version, g.Step = "2", func(*arena.State, *sametick.Tick[arena.Input]) {} }
	damaged := bytes.Clone(data)
	damaged[len(damaged)/2]++
	for want, err := range map[error]error{
		client.ErrEnded:        end(patched, data, false),
		client.ErrTruncated:    end(same, data[:len(data)/2], false),
		client.ErrDamaged:      end(same, damaged, false),
		client.ErrNotReplay:    end(same, []byte(strings.Repeat("text ", 99)), false),
		client.ErrWrongGame:    end(func(g *game) { g.Name = "other" }, data, false),
		client.ErrUnverifiable: end(patched, data, true),
		client.ErrWrongVersion: end(patched, data, true),
		client.ErrDiffers:      end(func(g *game) { patched(g); g.Version = arena.Game.Version }, data, true),
	} {
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
