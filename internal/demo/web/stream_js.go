package web

import (
	"context"
	"errors"
	"syscall/js"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/demo/web/panel"
	"github.com/sametick/sametick/internal/demo/web/scores"
)

// joinStream is join under the video model, where the page has no session. It
// returns at the first picture, and the stream lasts until it fails or ctx ends.
func (p *page) joinStream(ctx context.Context, game Game, key string) error {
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
	p.figures.meter = panel.Meter{}
	p.scores.setGoal(game.goal)
	observe := callback(p.observeStream)
	stream := window.Call("playStream", choice.String(), p.name, key, report, observe)
	leave := func() {
		p.stream = js.Undefined()
		stream.Call("leave")
		observe.Release()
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
	p.stream = stream
	p.applySettings()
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

// observeStream shows the totals and the scoreboard that video.js has gathered.
func (p *page) observeStream(news js.Value) {
	total := func(name string) int64 { return int64(news.Get(name).Float()) }
	p.figures.observe(client.Stats{
		RTT:       time.Duration(news.Get("rtt").Float() * float64(time.Second)),
		BytesSent: total("sent"), BytesReceived: total("received"), Updates: total("pictures"),
	}, time.Since(p.epoch))
	me, lines := sametick.Player(total("me")), news.Get("lines")
	if me == 0 { // not seated yet
		return
	}
	for i := range lines.Length() {
		from := lines.Index(i)
		line := scores.Line{Player: sametick.Player(from.Get("Player").Int()), Name: from.Get("Name").String()}
		for j := range line.Numbers {
			line.Numbers[j] = from.Get("Numbers").Index(j).Int()
		}
		p.scores.next = append(p.scores.next, line)
	}
	p.scores.show(me)
}
