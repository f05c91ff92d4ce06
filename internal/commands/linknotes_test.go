//go:build !js

package commands

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
)

func TestEachCommandWarnsOnceOfAnAmbiguousPingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ping.txt")
	if err := os.WriteFile(path, []byte("a: seq=1 time=10 ms\n...\na: seq=9 time=20 ms\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	link := "ping=" + path
	stopped, stop := context.WithCancel(t.Context())
	stop()
	root := func() *cobra.Command { return Root("sametick", "", For(&arena.Game, sametick.Hooks[arena.State]{})) }
	check := func(ctx context.Context, cmd *cobra.Command, args ...string) {
		var log strings.Builder
		cmd.SetArgs(args)
		cmd.SetOut(io.Discard)
		cmd.SetErr(&log)
		if err := cmd.ExecuteContext(ctx); err != nil || strings.Count(log.String(), "warning: "+path+":3:") != 1 {
			t.Errorf("%s %v: got %v and %q", cmd.Name(), args, err, &log)
		}
	}
	check(t.Context(), Probe(), "--link", link)
	check(stopped, Proxy(), "--listen", "127.0.0.1:0", "--to", listening(t, execute, "serve", "--addr", "127.0.0.1:0"), "--link", link)
	check(t.Context(), root(), "lab", "--for", "1s", "--link", link, "--link-for", "1="+link+",loss=1%", "--sweep", "delay=0ms,9ms")
	check(t.Context(), root(), "lab", "--for", "1s", "--link-at", "500ms="+link)
}
