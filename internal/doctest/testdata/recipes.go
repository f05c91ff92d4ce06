package page

type Input struct{}

type Line struct {
	From sametick.Player
	Text string
}

type State struct {
	Say    sametick.Commands[struct{ Text string }]
	Lines  sametick.Events[Line]
	Orders sametick.Commands[struct{ To fixed.Vec2 }]
}

var (
	view       *State
	play       func(string)
	drawMarker func(fixed.Vec2)
)
