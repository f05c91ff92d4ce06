package web

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"syscall/js"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	// leadUp is how many seconds before a violation a jump to it lands.
	leadUp = 3
	// longestFrame keeps a tab that was hidden from skipping ahead.
	longestFrame = 100 * time.Millisecond
)

// projector plays one case's replay on the review page.
type projector struct {
	footage footage // or nil
	suspect sametick.Player
	paused  bool
	speed   float64

	canvas                  *canvas
	timeline, play, ownView js.Value
	last, now               time.Time     // of the last frame: by the wall, and as the replay is told
	clock                   time.Duration // the scene's
}

func newProjector() *projector {
	p := &projector{speed: 1, canvas: newCanvas("screen"), timeline: byID("timeline"), play: byID("play"), ownView: byID("own-view"), now: time.Now()}
	control := func(id, event string, act func()) {
		on(byID(id), event, func(js.Value) {
			if p.footage != nil {
				act()
			}
		})
	}
	control("play", "click", func() {
		if p.paused && p.footage.Tick() == p.footage.Ticks() {
			p.seek(0)
		}
		p.pause(!p.paused)
	})
	control("back", "click", func() { p.step(-1) })
	control("forward", "click", func() { p.step(1) })
	control("timeline", "input", func() { p.seek(uint64(p.timeline.Get("valueAsNumber").Int())) })
	control("own-view", "change", p.changeView)
	control("speed", "change", p.changeSpeed)
	var frame js.Func
	frame = callback(func(js.Value) {
		window.Call("requestAnimationFrame", frame)
		p.frame(time.Now())
	})
	window.Call("requestAnimationFrame", frame)
	return p
}

// load replaces what is shown. With nil, the screen has only the notice.
func (p *projector) load(f footage, c client.Case, notice string) {
	if p.footage != nil {
		p.footage.Close()
	}
	p.footage, p.suspect = f, c.Player
	byID("controls").Set("inert", f == nil)
	marks := byID("marks")
	marks.Call("replaceChildren")
	if p.say(notice); f == nil {
		p.canvas.begin(draw.Width)
		p.canvas.end()
		return
	}
	p.timeline.Set("max", f.Ticks())
	p.ownView.Set("disabled", len(c.Violations) == 0)
	for _, v := range c.Violations {
		add(marks, "i", "").Get("style").Set("left", fmt.Sprintf("%.2f%%", 100*float64(min(v.Tick, f.Ticks()))/float64(max(f.Ticks(), 1))))
	}
	p.changeSpeed()
	p.changeView()
	if p.pause(true); len(c.Violations) > 0 {
		// Those before the flag were only logged, and may lie far from it.
		p.jump(c.Violations[max(0, slices.IndexFunc(c.Violations, func(v sametick.Violation) bool { return v.Sanction.Review }))])
	}
}

func (p *projector) say(notice string) {
	setText(byID("notice-detail"), notice)
	byID("notice").Set("hidden", notice == "")
}

// report shows why the replay cannot go on from here, or clears that.
func (p *projector) report(err error) {
	if p.say(""); err != nil {
		p.say(err.Error())
	}
}

func (p *projector) pause(paused bool) {
	p.paused = paused
	p.footage.SetPaused(paused)
	if setText(p.play, "Pause"); paused {
		setText(p.play, "Play")
	}
}

func (p *projector) changeSpeed() {
	p.speed, _ = strconv.ParseFloat(byID("speed").Get("value").String(), 64)
	p.report(p.footage.SetSpeed(p.speed))
}

func (p *projector) everything() bool { return p.suspect == 0 || !p.ownView.Get("checked").Bool() }

func (p *projector) changeView() {
	as := p.suspect
	if p.everything() {
		as = 0
	}
	p.report(p.footage.SeeAs(as))
	p.footage.restage(p.suspect, p.everything())
}

func (p *projector) seek(tick uint64) {
	p.report(p.footage.Seek(tick))
	p.footage.restage(p.suspect, p.everything())
}

func (p *projector) step(ticks int64) {
	p.pause(true)
	p.seek(uint64(max(int64(p.footage.Tick())+ticks, 0)))
}

// jump plays the run-up to a violation. A suspect who joined again has another number in it.
func (p *projector) jump(v sametick.Violation) {
	if p.footage == nil {
		return
	}
	if v.Player != p.suspect {
		p.suspect = v.Player
		p.changeView()
	}
	p.seek(v.Tick - min(v.Tick, uint64(leadUp*p.footage.TickRate())))
	p.pause(false)
}

func (p *projector) frame(wall time.Time) {
	elapsed := min(wall.Sub(p.last), longestFrame)
	if p.last, p.now = wall, p.now.Add(elapsed); p.footage == nil {
		return
	}
	if !p.paused {
		p.clock += time.Duration(float64(elapsed) * p.speed)
	}
	p.canvas.begin(draw.Width)
	err := p.footage.show(p.canvas, p.now, p.clock)
	if p.canvas.end(); err != nil && !p.paused {
		if p.pause(true); !errors.Is(err, client.ErrEnded) {
			p.report(err)
		}
	}
	tick := p.footage.Tick()
	p.timeline.Set("value", tick)
	setText(byID("position"), fmt.Sprintf("%s / %s, tick %d", p.timeOf(tick), p.timeOf(p.footage.Ticks()), tick))
}

func (p *projector) timeOf(tick uint64) string {
	seconds := tick / uint64(p.footage.TickRate())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
