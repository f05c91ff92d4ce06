package main

import (
	"cmp"
	"fmt"
	"image/color"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/sametick/sametick"

	"example.com/mygame/rules"
)

// The picture has this size, however large the window is. The rink is on its right.
const (
	width, height    = 640, 400
	middleX, middleY = width - height/2 - 10, height / 2
)

var (
	night   = color.RGBA{16, 24, 40, 255}
	ice     = color.RGBA{36, 58, 88, 255}
	grey    = color.RGBA{140, 160, 185, 255}
	gold    = color.RGBA{255, 214, 64, 255}
	alarm   = color.RGBA{255, 150, 130, 255}
	jerseys = []color.RGBA{{255, 92, 110, 255}, {80, 220, 140, 255}, {90, 180, 255, 255}, {210, 130, 255, 255}, {255, 150, 50, 255}, {70, 230, 230, 255}}
)

// Layout asks for all of the window's pixels.
func (*app) Layout(w, h int) (int, int) {
	scale := min(float64(w)/width, float64(h)/height) * ebiten.Monitor().DeviceScaleFactor()
	return max(int(width*scale), 1), max(int(height*scale), 1)
}

// Draw draws one frame.
func (a *app) Draw(screen *ebiten.Image) {
	screen.Fill(night)
	p := pen{screen, float64(screen.Bounds().Dx()) / width}
	switch {
	case a.err != nil:
		p.text(wrap(a.err.Error(), 64)+"\n\nPress Enter to try again.", width/2, height/2, 16, centred, alarm)
	case a.session == nil:
		p.text(wrap("Joining "+a.address, 64), width/2, height/2, 16, centred, grey)
	default:
		a.drawMatch(p)
	}
}

func (a *app) drawMatch(p pen) {
	view, stats := a.session.View(), a.session.Stats()
	p.disc(middleX, middleY, rules.Rink+3, grey)
	p.disc(middleX, middleY, rules.Rink, ice)
	p.disc(middleX+view.Coin.X.Float(), middleY+view.Coin.Y.Float(), 8, gold)

	p.text(fmt.Sprintf("First to %d coins", rules.Goal), 20, 28, 18, left, gold)
	row := 62.0
	for id, skater := range view.Skaters.All() {
		player := view.Skaters.Owner(id)
		jersey, label := jerseys[int(player-1)%len(jerseys)], name(player, skater)
		x, y := middleX+skater.Pos.X.Float(), middleY+skater.Pos.Y.Float()
		if player == a.session.Player() {
			label += " (you)"
			if skater.Rest == 0 { // a ring says that a dash is ready
				p.disc(x, y, rules.Radius+3, color.White)
			}
		}
		p.disc(x, y, rules.Radius, jersey)
		p.text(label, x, y-rules.Radius-11, 10, centred, color.White)
		if row < height-80 {
			p.text(fmt.Sprintf("%d   %s", skater.Coins, label), 20, row, 14, left, jersey)
			row += 20
		}
	}

	status := fmt.Sprintf("%v, %d ms round trip", a.session.Model(), stats.RTT.Milliseconds())
	p.text("Arrows or WASD to skate\nSpace to dash\n"+status, 20, height-40, 12, left, grey)
	switch {
	case !stats.Connected:
		p.text("Reconnecting…", middleX, middleY, 24, centred, alarm)
	case time.Now().Before(a.newsUntil):
		p.text(a.news, middleX, middleY, 24, centred, gold)
	}
}

func name(p sametick.Player, skater *rules.Skater) string {
	return cmp.Or(skater.Name, fmt.Sprintf("Player %d", p))
}
