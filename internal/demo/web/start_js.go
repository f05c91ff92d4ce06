package web

import (
	"context"
	"errors"
	"syscall/js"

	"github.com/sametick/sametick/internal/demo/web/menu"
)

// startMatch has the server start a match, unless it is running. It uses the
// browser's fetch, since net/http would more than double the download.
func startMatch(ctx context.Context, choice menu.Choice) error {
	done := make(chan error, 1)
	var settled js.Func
	settled = callback(func(problem js.Value) {
		settled.Release()
		if problem.Truthy() {
			done <- errors.New(problem.String())
		}
		close(done)
	})
	window.Call("post", menu.StartPath+choice.String()).Call("then", settled)
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
