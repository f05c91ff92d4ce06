package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]

var screen func(sametick.Player, int) video.Screen[State, Input]

func (*State) goalsOf(sametick.Player) int64
