//go:build !js

package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// pieceTime is how much longer than other calls one with a piece may take.
	pieceTime = 10 * time.Second
	// uploadTime is how long a replay is tried for, which is as long as the lobby waits for it.
	uploadTime = time.Hour
)

// insist posts until the lobby takes a request or turns it down for good, or ctx ends.
func insist[Request any](ctx context.Context, c *lobbyClient, route string, request Request, wait time.Duration) error {
	for failures := 1; ; failures++ {
		_, err := call[struct{}](ctx, c, route, request, wait)
		if err == nil || ctx.Err() != nil || refusedAs(err, api.Malformed, api.Forbidden, api.NotFound, api.TooLarge, api.Full) {
			return err
		}
		retry.Pause(ctx, failures)
	}
}

// press tells the lobby of a match's charges as they come, until the match is over and none is left.
func (e *enlistment) press(ctx context.Context, m *Match) {
	d := m.places.docket
	for {
		over := isClosed(m.done)
		batch := d.next()
		if len(batch.Charges) == 0 {
			if over {
				return
			}
			select {
			case <-d.news:
			case <-m.done:
			}
			continue
		}
		batch.Server, batch.Match = e.id, m.name
		outcome := "delivered"
		if err := insist(ctx, e.lobby, api.PostCharges, batch, 0); err != nil {
			outcome = "lost"
			e.log.Error("bans or flags did not reach the lobby", "match", m.name, "charges", batch.Charges, "error", err)
			if ctx.Err() != nil {
				e.change(func() { e.unpressed += len(batch.Charges) })
			}
		}
		e.server.metrics.charges.WithLabelValues(outcome).Add(float64(len(batch.Charges)))
		d.acknowledge(len(batch.Charges))
	}
}

// upload gives the lobby the replay of a match that is over, if it was flagged, or says why there is none.
func (e *enlistment) upload(ctx context.Context, m *Match) {
	d, t := m.places.docket, m.recording.spool
	if !d.flagged || d.maxReplay <= 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, uploadTime)
	defer cancel()
	piece := api.Piece{Server: e.id, Match: m.name}
	var file io.ReaderAt
	err := m.recording.cut
	if err != nil {
		piece.Notice = "the recording failed; the server's log says why"
	}
	if t != nil {
		var free func()
		if file, free, err = t.read(); err == nil {
			defer free()
			if piece.Bytes = min(t.size.Load(), d.maxReplay); piece.Bytes == d.maxReplay {
				piece.Notice = fmt.Sprintf("it is cut off at the lobby's limit of %d bytes", d.maxReplay)
			}
			err = e.sendPieces(ctx, piece, io.NewSectionReader(file, 0, piece.Bytes))
		}
	}
	if err == nil && piece.Bytes > 0 {
		e.log.Info("the lobby has the replay of a flagged match", "match", m.name, "bytes", piece.Bytes)
		e.server.metrics.flagged.WithLabelValues("uploaded").Inc()
		return
	}
	e.log.Error("the replay of a flagged match did not reach the lobby, which keeps the case", "match", m.name, "error", err)
	e.server.metrics.flagged.WithLabelValues("lost").Inc()
	if errors.Is(ctx.Err(), context.Canceled) {
		e.change(func() { e.unsent++ })
	}
	// If this does not get through either, the lobby stops waiting by itself.
	_ = insist(ctx, e.lobby, api.PostReplay, api.Piece{Server: e.id, Match: m.name, Notice: "it could not be recorded or sent; the server's log says why"}, 0)
}

func (e *enlistment) sendPieces(ctx context.Context, piece api.Piece, file *io.SectionReader) error {
	sum := sha256.New()
	_, err := io.Copy(sum, file)
	piece.SHA256 = hex.EncodeToString(sum.Sum(nil))
	buffer := make([]byte, api.PieceSize)
	for at := int64(0); at < piece.Bytes && err == nil; at += api.PieceSize {
		piece.Number, piece.Data = at/api.PieceSize, buffer[:min(api.PieceSize, piece.Bytes-at)]
		if _, err = file.ReadAt(piece.Data, at); err == nil {
			err = insist(ctx, e.lobby, api.PostReplay, piece, pieceTime)
		}
	}
	return err
}
