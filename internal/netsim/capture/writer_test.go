package capture_test

import (
	"bytes"
	"errors"
	"io"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/sametick/sametick/internal/netsim/capture"
)

var (
	client4 = netip.MustParseAddrPort("198.51.100.1:50000")
	host4   = netip.MustParseAddrPort("192.0.2.1:7777")
	client6 = netip.MustParseAddrPort("[2001:db8::1]:50000")
	host6   = netip.MustParseAddrPort("[2001:db8::2]:7777")
)

func newWriter(t *testing.T, out io.Writer) *capture.Writer {
	t.Helper()
	w, err := capture.NewWriter(out)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// sumsToOnes checks an Internet checksum. Only the last part may be of odd length.
func sumsToOnes(parts ...[]byte) bool {
	sum := 0
	for i, b := range bytes.Join(parts, nil) {
		sum += int(b) << (8 - i%2*8)
		sum = sum&0xFFFF + sum>>16
	}
	return sum == 0xFFFF
}

func TestPacketsReadBackWithValidHeaders(t *testing.T) {
	sent := []struct {
		at       time.Duration
		from, to netip.AddrPort
		payload  string
	}{
		{0, client4, host4, "odd"},
		{1500 * time.Microsecond, host4, client4, ""},
		{time.Second, client6, host6, "even"},
		{time.Minute, client4, host6, "mixed"},
		{time.Hour, host6, client6, strings.Repeat("\xFE", 65_507)},
		{time.Hour, host4, client4, strings.Repeat("\xFE", 65_507)},
	}
	var file bytes.Buffer
	w := newWriter(t, &file)
	for _, s := range sent {
		w.Packet(s.at, s.from, s.to, []byte(s.payload))
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}

	r, err := pcapgo.NewReader(&file)
	if err != nil || r.LinkType() != layers.LinkTypeRaw {
		t.Fatalf("got %v, %v, want a raw IP capture", r, err)
	}
	for i, s := range sent {
		data, info, err := r.ReadPacketData()
		if err != nil {
			t.Fatal(err)
		}
		if at := info.Timestamp.Sub(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)); at != s.at {
			t.Errorf("packet %d is timed %v, want %v", i, at, s.at)
		}
		packet := gopacket.NewPacket(data, r.LinkType(), gopacket.Default)
		udp, ok := packet.TransportLayer().(*layers.UDP)
		if !ok || string(udp.Payload) != s.payload {
			t.Fatalf("packet %d decodes as %v", i, packet)
		}
		ip := packet.NetworkLayer()
		src, dst := ip.NetworkFlow().Src().Raw(), ip.NetworkFlow().Dst().Raw()
		if addrPort(src, udp.SrcPort) != s.from || addrPort(dst, udp.DstPort) != s.to {
			t.Errorf("packet %d goes %v, %v", i, ip.NetworkFlow(), udp.TransportFlow())
		}
		if !sumsToOnes(src, dst, []byte{0, 17}, udp.Contents[4:6], ip.LayerPayload()) {
			t.Errorf("packet %d has a bad UDP checksum", i)
		}
		if len(src) == 4 && !sumsToOnes(ip.LayerContents()) {
			t.Errorf("packet %d has a bad IPv4 checksum", i)
		}
	}
	if _, _, err := r.ReadPacketData(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last packet: %v, want EOF", err)
	}
}

func addrPort(raw []byte, port layers.UDPPort) netip.AddrPort {
	addr, _ := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(addr.Unmap(), uint16(port))
}

var errFull = errors.New("disk full")

// faulty fails one write, after a number of good ones.
type faulty struct{ good int }

func (f *faulty) Write(p []byte) (int, error) {
	if f.good--; f.good == -1 {
		return 0, errFull
	}
	return len(p), nil
}

func TestFirstWriteErrorIsKept(t *testing.T) {
	if _, err := capture.NewWriter(&faulty{}); !errors.Is(err, errFull) {
		t.Errorf("NewWriter gave %v, want %v", err, errFull)
	}
	w := newWriter(t, &faulty{good: 1})
	for range 2 {
		for range 100 {
			w.Packet(0, client4, host4, make([]byte, 1200))
		}
		if err := w.Flush(); !errors.Is(err, errFull) {
			t.Errorf("Flush gave %v, want %v", err, errFull)
		}
	}
}

func TestOversizedPayloadIsAnError(t *testing.T) {
	w := newWriter(t, io.Discard)
	w.Packet(0, client4, host4, make([]byte, 65_508))
	if err := w.Flush(); err == nil || !strings.Contains(err.Error(), "65508 bytes") {
		t.Errorf("Flush gave %v, want the size named", err)
	}
}

func TestPacketDoesNotAllocate(t *testing.T) {
	w, payload := newWriter(t, io.Discard), make([]byte, 1200)
	allocs := testing.AllocsPerRun(100, func() {
		w.Packet(0, client4, host4, payload)
		w.Packet(0, client6, host6, payload)
	})
	if allocs != 0 {
		t.Errorf("%v allocations for two packets", allocs)
	}
}
