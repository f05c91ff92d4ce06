package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// packet is one of IPv4's, which is all that leaves a home.
type packet struct {
	raw      []byte
	payload  []byte
	from, to netip.AddrPort
	tcp      bool
}

func parsePacket(raw []byte) (p packet, ok bool) {
	if len(raw) < 20 || raw[0]>>4 != 4 {
		return p, false
	}
	be, body := binary.BigEndian, raw[raw[0]&15*4:]
	p = packet{raw: raw, payload: body, tcp: raw[9] == unix.IPPROTO_TCP}
	var from, to uint16
	if first := be.Uint16(raw[6:])&0x1fff == 0; first && (p.tcp || raw[9] == unix.IPPROTO_UDP) {
		from, to, p.payload = be.Uint16(body), be.Uint16(body[2:]), body[8:]
		if p.tcp {
			p.payload = body[body[12]>>4*4:]
		}
	}
	p.from, p.to = netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[12:])), from), netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[16:])), to)
	return p, true
}

// capture is all that has crossed an interface, both ways.
type capture struct {
	mu      sync.Mutex
	packets []packet
}

func (ns *namespace) capture(t *testing.T, name string) *capture {
	var socket *os.File
	ns.inside(t, func() {
		link, err := net.InterfaceByName(name)
		must(t, err)
		fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
		must(t, err)
		socket = os.NewFile(uintptr(fd), name)
		t.Cleanup(func() { socket.Close() })
		everything := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
		must(t, unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 16<<20))
		must(t, unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everything, Ifindex: link.Index}))
	})
	c := &capture{}
	go func() {
		buffer := make([]byte, 1<<16)
		for n, err := socket.Read(buffer); err == nil; n, err = socket.Read(buffer) {
			if p, ok := parsePacket(bytes.Clone(buffer[:n])); ok {
				c.mu.Lock()
				c.packets = append(c.packets, p)
				c.mu.Unlock()
			}
		}
	}()
	return c
}

func (c *capture) all() []packet {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.packets)
}

// received returns each packet that came to a home, headers and all, and then
// each TCP stream whole, since an address could straddle two segments.
func (h home) received() (all [][]byte) {
	streams := map[[2]netip.AddrPort][]byte{}
	for _, p := range h.wire.all() {
		if p.from.Addr() == h.private {
			continue
		}
		if all = append(all, p.raw); p.tcp {
			flow := [2]netip.AddrPort{p.from, p.to}
			streams[flow] = append(streams[flow], p.payload...)
		}
	}
	return slices.AppendSeq(all, maps.Values(streams))
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)

// formsOf lists the ways in which an address is written in some data.
func formsOf(addr netip.Addr, data [][]byte) (forms []string) {
	const stunCookie = 0x2112a442
	raw := addr.AsSlice()
	patterns := map[string][]byte{
		"text": []byte(addr.String()), "binary": raw, "hex": []byte(hex.EncodeToString(raw)),
		"xor": binary.BigEndian.AppendUint32(nil, binary.BigEndian.Uint32(raw)^stunCookie),
	}
	search := func(in []byte, prefix string) {
		for form, pattern := range patterns {
			if bytes.Contains(in, pattern) {
				forms = append(forms, prefix+form)
			}
		}
	}
	for _, d := range data {
		search(d, "")
		for _, run := range base64Run.FindAll(d, -1) {
			decoded, _ := base64.RawStdEncoding.AppendDecode(nil, run[:len(run)/4*4])
			search(decoded, "base64 ")
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}
