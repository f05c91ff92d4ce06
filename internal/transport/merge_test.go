package transport

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// recorder reports three peers and notes what is done to them.
type recorder struct {
	events []Event
	calls  []string
}

func newRecorder(name string) *recorder {
	r := &recorder{}
	for peer := Peer(1); peer <= 3; peer++ {
		r.events = append(r.events, Event{Kind: Packet, Peer: peer, Data: fmt.Append(nil, name, peer)})
	}
	return r
}

func (r *recorder) Poll(time.Duration) []Event { return r.events }
func (r *recorder) Backlog(p Peer) int         { return int(p) }
func (r *recorder) Disconnect(p Peer)          { r.calls = append(r.calls, fmt.Sprintf("close %d", p)) }
func (r *recorder) Flush(time.Duration)        { r.calls = append(r.calls, "flush") }
func (r *recorder) Send(p Peer, b []byte)      { r.calls = append(r.calls, fmt.Sprintf("%d<-%s", p, b)) }

func TestMergeKeepsPeersApart(t *testing.T) {
	a, b := newRecorder("a"), newRecorder("b")
	m := Merge(a, b)
	seen := map[Peer]bool{0: true}
	for i, e := range m.Poll(0) {
		if seen[e.Peer] {
			t.Fatalf("peer %d is zero or taken", e.Peer)
		}
		seen[e.Peer] = true
		m.Send(e.Peer, e.Data)
		if got := m.Backlog(e.Peer); got != i%3+1 {
			t.Errorf("%s has a backlog of %d", e.Data, got)
		}
		if string(e.Data) == "b3" {
			m.Disconnect(e.Peer)
		}
	}
	m.Send(0, []byte("nobody"))
	m.Flush(0)
	if want := []string{"1<-a1", "2<-a2", "3<-a3", "flush"}; !slices.Equal(a.calls, want) {
		t.Errorf("first endpoint saw %q, want %q", a.calls, want)
	}
	if want := []string{"1<-b1", "2<-b2", "3<-b3", "close 3", "flush"}; !slices.Equal(b.calls, want) {
		t.Errorf("second endpoint saw %q, want %q", b.calls, want)
	}
	if allocs := testing.AllocsPerRun(10, func() { m.Poll(0) }); allocs != 0 {
		t.Errorf("%v allocations per Poll", allocs)
	}
}
