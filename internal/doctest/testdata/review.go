package page

type State struct{}

type Input struct{}

var Game sametick.Game[State, Input]

var ctx context.Context

var lobby *client.Lobby[State, Input]
