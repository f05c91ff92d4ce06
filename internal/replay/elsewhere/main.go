// Elsewhere verifies the replays that it is given, and prints a line for each.
// Its test builds it for other machines, which is quick as it links no server.
package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/replay"
)

var verifiers = map[string]func(data []byte) error{
	arena.Game.Name:    verifier(&arena.Game),
	crowd.Game.Name:    verifier(&crowd.Game),
	duel.Game.Name:     verifier(&duel.Game),
	skirmish.Game.Name: verifier(&skirmish.Game),
	fused.Name:         verifier(&fused),
	rounded.Name:       verifier(&rounded),
}

func main() {
	for _, name := range os.Args[1:] {
		if err := verify(name); err != nil {
			fmt.Printf("%s: %v\n", filepath.Base(name), err)
		} else {
			fmt.Printf("%s: verified\n", filepath.Base(name))
		}
	}
}

func verify(name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	file, err := replay.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	if verifiers[file.Game] == nil {
		return fmt.Errorf("there is no game %q", file.Game)
	}
	return verifiers[file.Game](data)
}
