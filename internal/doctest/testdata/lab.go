package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]
