// This is mygame's server, with commands to play, test and ship it. Try go run . --help.
package main

import (
	"github.com/sametick/sametick/cli"

	"example.com/mygame/rules"
)

func main() {
	cli.Main(&rules.Game, cli.Options[rules.State]{Client: "./client"})
}
