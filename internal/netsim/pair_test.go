package netsim

import (
	"encoding/binary"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const (
	ms    = time.Millisecond
	frame = time.Second / 60
	later = 24 * time.Hour
	seed  = 1
)

var hostAddr = netip.MustParseAddrPort("192.0.2.1:7777")

func clientAddr(i int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{198, 51, 100, byte(i)}), 5000)
}

func mustParse(t testing.TB, text string) Spec {
	t.Helper()
	spec, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "Link Trace.up")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// arrival is one numbered packet as the far end saw it.
type arrival struct {
	number int
	at     time.Duration
}

// pair sends numbered packets up one link.
type pair struct {
	client, host *Socket
	link         *Link
	count        int
}

func newPair(spec Spec, seed uint64) *pair {
	n := NewNetwork(seed)
	p := &pair{client: n.Socket(clientAddr(1)), host: n.Socket(hostAddr)}
	p.link = n.Connect(p.client, p.host, spec)
	return p
}

// send sends packets of the given sizes on the wire, which are at least 32.
func (p *pair) send(now time.Duration, sizes ...int) {
	for _, size := range sizes {
		p.client.Write(hostAddr, numbered(p.count, size-headersIPv4))
		p.count++
	}
	p.client.Flush(now)
}

// stream sends count packets, gap apart, and returns all that arrive.
func (p *pair) stream(count int, gap time.Duration, size int) []arrival {
	var got []arrival
	for i := range time.Duration(count) {
		p.send(i*gap, size)
		got = append(got, readAll(p.host, i*gap)...)
	}
	return append(got, readAll(p.host, time.Duration(count)*gap+2*time.Minute)...)
}

func numbered(number, size int) []byte {
	data := make([]byte, size)
	binary.BigEndian.PutUint32(data, uint32(number))
	return data
}

func readAll(s *Socket, now time.Duration) []arrival {
	var got []arrival
	for batch := s.Read(now); len(batch) > 0; batch = s.Read(now) {
		for _, d := range batch {
			got = append(got, arrival{int(binary.BigEndian.Uint32(d.Data)), d.At})
		}
	}
	return got
}

func checkNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("seed %d: %s is %.5g, want %.5g ± %.2g", seed, what, got, want, tolerance)
	}
}
