//go:build !js

package commands

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sametick/sametick/examples/arena"
)

func TestBothStatesOfADesyncAreKept(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "desyncs")
	var out bytes.Buffer
	args := strings.Fields("lab --sync rollback --waive-secrets --input-delay 0 --window 150ms --players 2 --for 10s --fault desync --keep-desyncs")
	if err := execute(t.Context(), &out, append(args, dir)...); err != nil {
		t.Fatal(err)
	}
	folders, _ := filepath.Glob(filepath.Join(dir, "tick-*-player-2-*"))
	if len(folders) != 1 {
		t.Fatalf("the folders are %q", folders)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(folders[0], name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	host, client, text := read("host.state"), read("client.state"), read("difference.txt")
	for _, saved := range [][]byte{host, client} {
		if err := arena.Game.Load(new(arena.State), saved); err != nil {
			t.Error(err)
		}
	}
	if bytes.Equal(host, client) || !bytes.Contains(text, []byte("Pos.X")) || !bytes.Contains(out.Bytes(), text) {
		t.Errorf("the difference is %q, and the report\n%s", text, &out)
	}
}
