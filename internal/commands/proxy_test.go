//go:build !js

package commands

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var executeProxy = executing(Proxy)

// executing runs a command that needs no game.
func executing(command func() *cobra.Command) func(context.Context, io.Writer, ...string) error {
	return func(ctx context.Context, stdout io.Writer, args ...string) error {
		cmd := command()
		cmd.SilenceUsage = true
		cmd.SetArgs(args)
		cmd.SetOut(stdout)
		cmd.SetErr(io.Discard)
		return cmd.ExecuteContext(ctx)
	}
}

// listening runs a command until the test ends, and returns the first address that it prints.
func listening(t *testing.T, run func(context.Context, io.Writer, ...string) error, args ...string) string {
	t.Helper()
	lines, stdout := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(t.Context(), stdout, args...)
		_ = stdout.Close()
	}()
	t.Cleanup(func() {
		_ = lines.Close()
		if err := <-ended; err != nil {
			t.Errorf("%v: %v", args, err)
		}
	})
	line, err := bufio.NewReader(lines).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line)
}

func TestBotsPlayOnServeThroughTheProxyAndOnlyThroughIt(t *testing.T) {
	server := listening(t, execute, "serve", "--addr", "127.0.0.1:0")
	for link, joins := range map[string]bool{"delay=20ms,loss=5%,dup=5%": true, "loss=100%": false} {
		via := listening(t, executeProxy, "--listen", "127.0.0.1:0", "--to", server, "--link", link, "--seed", "3")
		if !joins && testing.Short() {
			continue // it waits for the handshake to time out
		}
		var out bytes.Buffer
		if err := execute(t.Context(), &out, "bots", via, "--count", "3", "--for", "2s", "--json"); (err == nil) != joins {
			t.Fatalf("%s: got %v and %s", link, err, &out)
		}
		if !joins {
			continue
		}
		report := object(t, out.Bytes(), "joined")
		if string(report["joined"]) != "3" || string(report["disconnects"]) != "0" || string(report["min_updates_per_s"]) == "0" {
			t.Errorf("the bots reported %s", &out)
		}
	}
}

func TestProxyNamesTheCauseOfBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"--link wifi":                         "--to",
		"--to 127.0.0.1":                      "port",
		"--to 127.0.0.1:0":                    "port",
		"--to 127.0.0.1:1 --link loss=500%":   "loss",
		"--to 127.0.0.1:1 --listen 127.0.0.1": "cannot listen",
		"--to 127.0.0.1:1 --listen=":          "HOST:PORT",
		"--to 127.0.0.1:1 --seed x":           "--seed",
	} {
		var out bytes.Buffer
		if err := executeProxy(t.Context(), &out, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: the error %v does not mention %s, or there is output: %s", args, err, want, &out)
		}
	}
}
