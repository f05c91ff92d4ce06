package web

import (
	"context"
	"errors"
	"syscall/js"
)

// joinStream is join under the video model, where the page has no session. It
// returns at the first picture, and the stream lasts until it fails or ctx ends.
func (p *page) joinStream(ctx context.Context, key string) error {
	p.notice.show("Joining…", "", "")
	choice := p.picker.choice
	joining, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	if err := startMatch(joining, choice); err != nil {
		return err
	}
	news := make(chan error, 2) // nil for the first picture, and then why the stream ended
	report := callback(func(problem js.Value) {
		if problem.Truthy() {
			news <- errors.New(problem.String())
		} else {
			news <- nil
		}
	})
	stop := window.Call("playStream", choice.String(), p.name, key, report)
	leave := func() {
		stop.Invoke()
		report.Release()
	}
	var err error
	select {
	case err = <-news:
	case <-joining.Done():
		err = errors.New("no picture came")
	}
	if err != nil {
		leave()
		return err
	}
	p.notice.hide()
	go func() {
		var why error
		select {
		case why = <-news:
		case <-ctx.Done():
		}
		leave()
		p.ended <- why
	}()
	return nil
}
