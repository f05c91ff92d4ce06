//go:build !js

package server_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func openRecording(t *testing.T, file *bytes.Buffer) *client.Replay[arena.State, arena.Input] {
	t.Helper()
	replay, err := client.OpenReplay(&arena.Game, bytes.NewReader(file.Bytes()), int64(file.Len()), client.ReplayOptions{})
	if err == nil {
		err = errors.Join(replay.Verify(), replay.Seek(replay.Ticks()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func TestRecordingHoldsWhatHooksWrote(t *testing.T) {
	var file bytes.Buffer
	_, m := start(t, options{Record: &file, Hooks: hooks{
		Leave: func(s *arena.State, p sametick.Player, _ sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
			_, pilot := s.Pilots.OwnedBy(p)
			pilot.Name += " (gone)"
			return nil
		},
	}})
	playsOn(t, join(t, m.Invite(), client.Options{Name: "Ace"}))
	m.Stop()
	if err := m.Wait(); err != nil {
		t.Fatal(err)
	}
	replay := openRecording(t, &file)
	if _, pilot := replay.View().Pilots.OwnedBy(1); replay.Truncated() || pilot == nil || pilot.Name != "Ace (gone)" {
		t.Errorf("the last pilot is %+v, and truncated is %t", pilot, replay.Truncated())
	}
}

func TestRecordingOfAPanicEndsOnTheTickBefore(t *testing.T) {
	var file bytes.Buffer
	game := arena.Game
	game.Step = func(s *arena.State, t *sametick.Tick[arena.Input]) {
		if arena.Game.Step(s, t); t.Number() == 8 {
			panic("a bug")
		}
	}
	err := host(t, listen(t, server.Config{}), &game, options{Record: &file}).Wait()
	if replay := openRecording(t, &file); !errors.Is(err, server.ErrPanicked) || !replay.Truncated() || replay.Ticks() != 7 {
		t.Errorf("%v, with %d ticks", err, replay.Ticks())
	}
}

func TestMatchOutlivesItsRecording(t *testing.T) {
	var log logBuffer
	reader, broken := io.Pipe()
	_ = reader.CloseWithError(errors.New("no space left"))
	m := host(t, listen(t, server.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}), &arena.Game, options{Record: broken})
	eventually(t, "a logged failure", func() bool { return strings.Contains(log.String(), "no space left") })
	playsOn(t, join(t, m.Invite(), client.Options{}))
	if m.Stop(); !errors.Is(m.Wait(), server.ErrRecording) {
		t.Errorf("Wait returned %v", m.Wait())
	}
}
