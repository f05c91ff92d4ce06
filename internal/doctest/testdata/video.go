package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]

var (
	readKeys func(*State, []video.Event) Input
	paint    func(*image.RGBA, *State)
)
