package e2e

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sametick/sametick/internal/tooltest"
)

// mtu is the least that IPv6 allows, and so the least that a player should meet.
const mtu = 1280

// namespace is a network namespace with no name, so the kernel removes it with
// the test even after a crash. The nil one is the machine's own.
type namespace struct{ file *os.File }

// machine is for tests that keep to loopback.
var machine *namespace

const ownNamespace = "/proc/thread-self/ns/net"

// visit runs f on a thread that enter has moved, and then moves it back.
func visit(t *testing.T, enter func() error, f func()) error {
	runtime.LockOSThread()
	home, err := os.Open(ownNamespace)
	if err == nil {
		defer home.Close()
		err = enter()
	}
	if err != nil {
		runtime.UnlockOSThread()
		return err
	}
	defer func() {
		must(t, unix.Setns(int(home.Fd()), unix.CLONE_NEWNET))
		runtime.UnlockOSThread()
	}()
	f()
	return nil
}

func newNamespace(t *testing.T) *namespace {
	ns := &namespace{}
	if err := visit(t, func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() {
		var err error
		ns.file, err = os.Open(ownNamespace)
		must(t, err)
	}); err != nil {
		tooltest.Lack(t, "root, to make network namespaces: "+err.Error())
	}
	t.Cleanup(func() { ns.file.Close() })
	return ns
}

// inside runs f, whose sockets and processes then belong to the namespace.
func (ns *namespace) inside(t *testing.T, f func()) {
	if ns == nil {
		f()
		return
	}
	must(t, visit(t, func() error { return unix.Setns(int(ns.file.Fd()), unix.CLONE_NEWNET) }, f))
}

func (ns *namespace) path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), ns.file.Fd()) }

// tool finds a program, also where only root's PATH would.
func tool(t *testing.T, name, pkg string) string {
	for _, where := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(where); err == nil {
			return path
		}
	}
	tooltest.Lack(t, name+", from the package "+pkg)
	return ""
}

func (ns *namespace) feed(t *testing.T, script string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin = strings.NewReader(script)
	ns.inside(t, func() {
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v: %s\n%s", command, err, out, script)
		}
	})
}

func (ns *namespace) ip(t *testing.T, format string, args ...any) {
	t.Helper()
	ns.feed(t, "link set lo up\n"+fmt.Sprintf(format, args...)+"\n", tool(t, "ip", "iproute2"), "-batch", "-")
}

// The internet is a bridge, with no way out, on which these servers stand.
const (
	lobbyHost  = "203.0.113.1"
	coturnHost = "203.0.113.2"
)

func newInternet(t *testing.T) *namespace {
	ns := newNamespace(t)
	ns.ip(t, `link add name core mtu %d type bridge
		address add %s/24 dev core
		address add %s/24 dev core
		link set core up`, mtu, lobbyHost, coturnHost)
	return ns
}

// nat is a kind of home router.
type nat struct{ masquerade, forward string }

var (
	cone      = nat{masquerade: "masquerade"}
	symmetric = nat{masquerade: "masquerade fully-random"}
	noUDP     = nat{masquerade: "masquerade", forward: "meta l4proto udp drop"}
)

// home is a player's machine, behind its own router.
type home struct {
	*namespace
	private, public netip.Addr
	wire            *capture
}

func newHome(t *testing.T, internet *namespace, n byte, kind nat) home {
	h := home{namespace: newNamespace(t), private: netip.AddrFrom4([4]byte{192, 168, 70 + n, 77}), public: netip.AddrFrom4([4]byte{203, 0, 113, 100 + n})}
	router, gateway := newNamespace(t), h.private.Next()
	internet.ip(t, `link add name home%[1]d mtu %[2]d master core up type veth peer name wan mtu %[2]d netns %[3]s`, n, mtu, router.path())
	router.ip(t, `link add name lan mtu %[1]d up type veth peer name eth0 mtu %[1]d netns %[2]s
		address add %[3]v/24 dev lan
		address add %[4]v/24 dev wan
		link set wan up
		route add default via %[5]s`, mtu, h.path(), gateway, h.public, lobbyHost)
	h.ip(t, `address add %v/24 dev eth0
		link set eth0 up
		route add default via %v`, h.private, gateway)
	router.inside(t, func() { must(t, os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0)) })
	// A stranger's packet that reached the router itself would claim the port that a hole needs.
	router.feed(t, fmt.Sprintf(`table ip home {
		chain source { type nat hook postrouting priority srcnat; oifname "wan" %s; }
		chain input { type filter hook input priority filter; iifname "wan" ct state new drop; }
		chain forward { type filter hook forward priority filter; iifname "wan" ct state new drop; %s
		}
	}`, kind.masquerade, kind.forward), tool(t, "nft", "nftables"), "-f", "-")
	h.wire = h.capture(t, "eth0")
	return h
}
