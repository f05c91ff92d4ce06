package page

type State struct{ Goals [8]int64 }

var Game sametick.Game[State, struct{}]

func (*State) goalsOf(sametick.Player) int64
