//go:build !js

package lobby

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

// sweptPieces is how many are deleted in one transaction.
const sweptPieces = 64

func checkPiece(p api.Piece) error {
	if sum, err := hex.DecodeString(p.SHA256); p.Bytes != 0 && (err != nil || len(sum) != 32 ||
		p.Number < 0 || p.Number > (p.Bytes-1)/api.PieceSize || p.Bytes < 0 || int64(len(p.Data)) != min(api.PieceSize, p.Bytes-p.Number*api.PieceSize)) {
		return refuse(api.Malformed, "a piece has its replay's size and SHA-256, and %d bytes of it unless it is the last", api.PieceSize)
	}
	return cmp.Or(checkText("the match", p.Match, api.MaxLabel), checkText("the server", p.Server, api.MaxLabel))
}

func (l *Lobby) postReplay(r *http.Request, in api.Piece) (none, error) {
	if err := checkPiece(in); err != nil {
		return none{}, err
	}
	var refusal error // of a replay that is now on record as missing
	err := l.write(r.Context(), func(t *txn) (err error) {
		var have api.Replay
		var pieces int64
		found := t.Row(`SELECT state, bytes, sha256, notice, pieces FROM replays WHERE match_id = $1 AND server = $2`, in.Match, in.Server).
			Into(&have.State, &have.Bytes, &have.SHA256, &have.Notice, &pieces)
		m, _ := t.match(in.Match)
		switch refusal = nil; {
		case !found:
			return refuse(api.NotFound, "this server has no match %q with a case", in.Match)
		case have.State == api.ReplayReady, have.State == api.ReplayMissing && in.Bytes == 0:
		case have.State == api.ReplayMissing:
			return refuse(api.Forbidden, "%s", have.Notice)
		case m.state == placed || m.state == running:
			return errStillPlaying
		case in.Bytes == 0:
			t.dropReplay(in.Match, "its server has none: "+clip(in.Notice, api.MaxReason), "unrecorded")
		case in.Number > pieces || pieces > 0 && (in.Bytes != have.Bytes || in.SHA256 != have.SHA256):
			return refuse(api.Malformed, "piece %d of the same replay comes next", pieces)
		case in.Number < pieces:
		case pieces == 0 && in.Bytes > t.cfg.Review.MaxReplay:
			refusal = refuse(api.TooLarge, "it has %d bytes, and the lobby's limit is %d", in.Bytes, t.cfg.Review.MaxReplay)
			t.dropReplay(in.Match, refusal.Error(), "too_large")
		case pieces == 0 && !t.makeRoom(in.Bytes):
			refusal = refuse(api.Full, "the lobby's store was full of the replays of open cases")
			t.dropReplay(in.Match, refusal.Error(), "store_full")
		default:
			t.addPiece(in)
		}
		return nil
	})
	return none{}, cmp.Or(err, refusal)
}

func (t *txn) addPiece(p api.Piece) {
	state := api.ReplayAwaited
	if p.Number == (p.Bytes-1)/api.PieceSize {
		state = api.ReplayReady
		t.count(t.metrics.replays.WithLabelValues("stored"))
	}
	t.Exec(`INSERT INTO pieces VALUES ($1, $2, $3)`, p.Match, p.Number, p.Data)
	t.Exec(`UPDATE replays SET state = $2, bytes = $3, sha256 = $4, notice = $5, pieces = $6 WHERE match_id = $1`,
		p.Match, state, p.Bytes, p.SHA256, clip(p.Notice, api.MaxReason), p.Number+1)
}

// dropReplay leaves its pieces to sweepReplays.
func (t *txn) dropReplay(match, notice, outcome string) {
	if t.Exec(`UPDATE replays SET state = 'missing', bytes = 0, notice = $2 WHERE match_id = $1 AND state <> 'missing'`, match, notice) == 1 {
		t.count(t.metrics.replays.WithLabelValues(outcome))
	}
}

func (t *txn) storedBytes() (sum int64) {
	t.Row(`SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM replays`).Into(&sum)
	return sum
}

// makeRoom drops the oldest replays whose cases are all closed, if that is needed and is enough.
func (t *txn) makeRoom(bytes int64) bool {
	type stored struct {
		match string
		bytes int64
	}
	lacking := t.storedBytes() + bytes - t.cfg.Review.MaxStore
	if lacking <= 0 {
		return true
	}
	spare := store.All(t.Tx, func(s *stored) []any { return []any{&s.match, &s.bytes} }, `SELECT match_id, bytes FROM replays r
		WHERE bytes > 0 AND NOT EXISTS (SELECT 1 FROM cases c WHERE c.match_id = r.match_id AND verdict = '') ORDER BY expires LIMIT 4096`)
	for i, s := range spare {
		if lacking -= s.bytes; lacking <= 0 {
			for _, s := range spare[:i+1] {
				t.dropReplay(s.match, "it made way for a newer one, once its cases were closed", "evicted")
			}
			return true
		}
	}
	return false
}

// sweepReplays deletes the pieces of those that were dropped, a few at a time, and then the cases that have expired.
func (t *txn) sweepReplays(int64) {
	for _, id := range store.Column[string](t.Tx, `SELECT match_id FROM replays WHERE expires <= $1 AND state <> 'missing' LIMIT 256`, t.now) {
		t.dropReplay(id, "it has expired", "expired")
	}
	budget := int64(sweptPieces)
	for _, id := range store.Column[string](t.Tx, `SELECT match_id FROM replays WHERE state = 'missing' AND pieces > 0 LIMIT $1`, sweptPieces) {
		n := t.Exec(`DELETE FROM pieces WHERE match_id = $1 AND number >= (SELECT pieces FROM replays WHERE match_id = $1) - $2`, id, budget)
		t.Exec(`UPDATE replays SET pieces = pieces - $2 WHERE match_id = $1`, id, n)
		budget -= n
	}
	for _, id := range store.Column[string](t.Tx, `SELECT match_id FROM replays WHERE expires <= $1 AND pieces = 0 LIMIT 256`, t.now) {
		t.Exec(`DELETE FROM votes WHERE case_id IN (SELECT id FROM cases WHERE match_id = $1)`, id)
		t.Exec(`DELETE FROM cases WHERE match_id = $1`, id)
		t.Exec(`DELETE FROM replays WHERE match_id = $1`, id)
		t.Exec(`DELETE FROM places WHERE match_id = $1 AND NOT EXISTS (SELECT 1 FROM matches WHERE id = $1)`, id)
	}
}

func (l *Lobby) getReplay(w http.ResponseWriter, r *http.Request) {
	c, err := l.getCase(r, none{})
	switch {
	case err != nil:
	case c.Replay.State == api.ReplayPlaying:
		err = errStillPlaying
	case c.Replay.State == api.ReplayAwaited:
		err = errReplayAwaited
	case c.Replay.State == api.ReplayMissing:
		err = refuse(api.NotFound, "the case has no replay: %s", c.Replay.Notice)
	}
	if err != nil {
		l.answer(w, api.GetReplay, nil, err)
		return
	}
	l.metrics.requests.WithLabelValues(api.GetReplay, "200").Inc()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("ETag", `"`+c.Replay.SHA256+`"`)
	file := &pieceReader{ctx: r.Context(), lobby: l, match: c.Match, answer: http.NewResponseController(w), number: -1}
	file.allowTime()
	if strings.Contains(r.Header.Get("Range"), ",") { // each of many would cost a piece
		r.Header.Del("Range")
	}
	http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(file, 0, c.Replay.Bytes))
}

// pieceReader holds one piece of a replay at a time, and reads each in a transaction of its own.
type pieceReader struct {
	ctx    context.Context
	lobby  *Lobby
	match  string
	answer *http.ResponseController
	number int64
	data   []byte
}

// allowTime gives the client a while to take one piece.
func (p *pieceReader) allowTime() { _ = p.answer.SetWriteDeadline(time.Now().Add(3 * bodyTime)) }

func (p *pieceReader) ReadAt(out []byte, at int64) (n int, err error) {
	for n < len(out) {
		number, from := (at+int64(n))/api.PieceSize, int((at+int64(n))%api.PieceSize)
		if number != p.number {
			p.allowTime()
			p.data, err = read(p.ctx, p.lobby, func(t *txn) (data []byte, _ error) {
				t.Row(`SELECT data FROM pieces WHERE match_id = $1 AND number = $2`, p.match, number).Into(&data)
				return data, nil
			})
			p.number = number
		}
		if from >= len(p.data) {
			return n, cmp.Or(err, fmt.Errorf("piece %d of the replay is gone", number))
		}
		n += copy(out[n:], p.data[from:])
	}
	return n, nil
}
