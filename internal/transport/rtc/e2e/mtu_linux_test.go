package e2e

import (
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/tooltest"
)

// fragments returns the kernel's counts of those that it has made, for IPv4 and IPv6.
func (ns *namespace) fragments(t *testing.T) (counts [2]string) {
	ns.inside(t, func() {
		four, err := os.ReadFile("/proc/thread-self/net/snmp")
		must(t, err)
		lines := strings.Split(string(four), "\n")
		counts[0] = strings.Fields(lines[1])[slices.Index(strings.Fields(lines[0]), "FragCreates")]
		six, _ := os.ReadFile("/proc/thread-self/net/snmp6")
		if fields := strings.Fields(string(six)); len(fields) > 0 {
			counts[1] = fields[slices.Index(fields, "Ip6FragCreates")+1]
		}
	})
	return counts
}

// The transport's own tests send a full packet each way on every path, between
// native players and browsers. Here they do so where loopback is narrow.
func TestFullPacketsAreNotFragmented(t *testing.T) {
	t.Parallel()
	tooltest.Chromium(t)
	ns := newNamespace(t)
	ns.ip(t, "link set lo mtu %d", mtu)
	before := ns.fragments(t)
	ns.feed(t, "", "go", "test", "-count=1", "-vet=off", "-run=EachPath|Browsers", "..")
	if after := ns.fragments(t); after != before {
		t.Errorf("fragments of IPv4 and IPv6: %v", after)
	}
	ns.inside(t, func() {
		conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
		must(t, err)
		defer conn.Close()
		_, err = conn.WriteTo(make([]byte, mtu), conn.LocalAddr())
		must(t, err)
	})
	if ns.fragments(t) == before {
		t.Error("a datagram that is too long was not counted")
	}
}
