// Package transcript holds the packets of a test's session to a golden file.
package transcript

import (
	"flag"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

var rewrite = flag.Bool("rewrite-golden", false, "rewrite testdata/session.txt, after a change to the protocol's docs")

const file = "testdata/session.txt"

// Take starts to note every payload on a network of plain endpoints, of which
// number zero is the host. The function that it returns compares them with the file.
func Take(t testing.TB, network *netsim.Network) (compare func()) {
	var got strings.Builder
	network.Tap = func(at time.Duration, from, _ netip.AddrPort, payload []byte) {
		fmt.Fprintf(&got, "%5d %s %x\n", at.Milliseconds(), map[bool]string{true: "down", false: "up  "}[from.Port() == 1], payload)
	}
	return func() {
		t.Helper()
		if *rewrite {
			if err := os.WriteFile(file, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.ReplaceAll(string(want), "\r\n", "\n"), "\n")
		for i, line := range strings.Split(got.String(), "\n") {
			if i >= len(lines) || line != lines[i] {
				t.Fatalf("packet %d is now\n%s\nand %s differs", i+1, line, file)
			}
		}
	}
}
