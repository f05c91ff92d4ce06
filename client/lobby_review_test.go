//go:build !js

package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/lobby/api"
)

func TestFetchReplayRidesOutFailuresAndChecksWhatCame(t *testing.T) {
	file := bytes.Repeat([]byte("replay"), 100_000)
	ready := api.Replay{State: api.ReplayReady, Bytes: int64(len(file)), SHA256: fmt.Sprintf("%x", sha256.Sum256(file))}
	for name, c := range map[string]struct {
		replay api.Replay
		serve  []byte
		piece  int
		want   error
	}{
		"whole":    {ready, file, replayPiece, nil},
		"altered":  {ready, bytes.ToUpper(file), replayPiece, ErrDamaged},
		"no range": {ready, file, len(file), ErrProtocol},
		"awaited":  {replay: api.Replay{State: api.ReplayAwaited}, want: ErrBusy},
		"missing":  {replay: api.Replay{State: api.ReplayMissing}, want: ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			rest, asked := bytes.NewBuffer(c.serve), 0
			f := &fake{answer: func(_ context.Context, _, route string, _ []byte) (int, []byte, error) {
				if !strings.HasPrefix(route, api.GetReplay) {
					return ok(api.Case{Replay: c.replay})
				}
				switch asked++; asked {
				case 2:
					return 0, nil, errRefused
				case 4:
					return refuse(api.RateLimited)
				}
				return 206, rest.Next(c.piece), nil
			}}
			withFake(t, f, func(t *testing.T, l *arenaLobby) {
				var got bytes.Buffer
				if wantErr(t, l.FetchReplay(t.Context(), "1", &got), c.want); c.want == nil && !bytes.Equal(got.Bytes(), file) {
					t.Errorf("got %d bytes of %d", got.Len(), len(file))
				}
			})
		})
	}
}

func TestCasesFollowsPagesUpToItsLimit(t *testing.T) {
	f := &fake{answer: func(_ context.Context, _, route string, _ []byte) (int, []byte, error) {
		return ok(api.Cases{Cases: make([]api.Case, 300), Next: fmt.Sprint(len(route))})
	}}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		if cases, err := l.Cases(t.Context(), CaseFilter{All: true}); err != nil || len(cases) != maxCases || f.count("after=") != 3 {
			t.Errorf("got %d cases and %v from %q", len(cases), err, f.seen)
		}
	})
}
