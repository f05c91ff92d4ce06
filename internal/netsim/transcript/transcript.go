// Package transcript holds the packets of a test's session to a golden file.
package transcript

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

var create = flag.Bool("create-golden", false, "write the golden files that are missing, and never one that is there")

// Take is TakeAs for testdata/session.txt.
func Take(t testing.TB, network *netsim.Network) (compare func()) {
	return TakeAs(t, network, "testdata/session.txt")
}

// TakeAs starts to note every payload on a network whose host has port 1, as plain
// endpoint zero does. The function that it returns compares them with a file.
func TakeAs(t testing.TB, network *netsim.Network, file string) (compare func()) {
	var got strings.Builder
	network.Tap = func(at time.Duration, from, _ netip.AddrPort, payload []byte) {
		fmt.Fprintf(&got, "%5d %s %x\n", at.Milliseconds(), map[bool]string{true: "down", false: "up  "}[from.Port() == 1], payload)
	}
	return func() {
		t.Helper()
		Hold(t, file, got.String())
	}
}

// Hold compares lines with a golden file.
func Hold(t testing.TB, file, got string) {
	t.Helper()
	want, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) && *create && !t.Failed() {
		want, err = []byte(got), os.WriteFile(file, []byte(got), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(want), "\n")
	for i, line := range strings.Split(got, "\n") {
		if i >= len(lines) || line != strings.TrimSuffix(lines[i], "\r") {
			t.Fatalf("packet %d is now\n%s\nand %s differs; see docs/compatibility.md", i+1, line, file)
		}
	}
}
