package discovery

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	neighbour = netip.MustParseAddr("192.168.1.9")
	epoch     = time.Unix(1, 0)
)

func serverOf(matches int, pad string) Server {
	listings := []Listing{{Game: "other", Name: "1"}}
	for i := range matches {
		listings = append(listings, Listing{Game: "arena", Version: pad, Schema: 7, Name: pad + strconv.Itoa(i), Sync: 2, Players: 3, MaxPlayers: 4096})
	}
	return Server{Addr: netip.MustParseAddrPort("127.0.0.1:7777"), Fingerprint: "abc234", Listings: func() []Listing { return slices.Clone(listings) }}
}

func TestAnAnswerIsNeverLargerThanItsQuery(t *testing.T) {
	for pad := range 62 {
		r := Responder{server: serverOf(100, strings.Repeat("x", pad))}
		var heard []Listing
		for q := (query{game: "arena"}); ; {
			packet := q.encode()
			reply := r.respond(epoch, neighbour, packet)
			a, ok := decodeAnswer(reply)
			if !ok || len(reply) > len(packet) {
				t.Fatalf("pad %d: %d bytes for %d, readable %t", pad, len(reply), len(packet), ok)
			}
			if heard, q.skip = append(heard, a.listings...), a.next; a.next == 0 {
				break
			}
		}
		if !slices.Equal(heard, r.server.Listings()[1:]) {
			t.Fatalf("pad %d: the pages hold %v", pad, heard)
		}
	}
}

func TestOnlyWholeQueriesFromLocalSourcesAreAnswered(t *testing.T) {
	r := Responder{server: serverOf(1, "")}
	good := query{game: "arena"}.encode()
	for source, want := range map[string]bool{
		"10.1.2.3": true, "172.16.0.1": true, "169.254.3.4": true, "127.0.0.1": true,
		"203.0.113.5": false, "172.32.0.1": false, "100.64.0.1": false, "224.0.0.1": false, "255.255.255.255": false, "0.0.0.0": false, "fe80::1": false,
	} {
		if got := r.respond(epoch, netip.MustParseAddr(source), good) != nil; got != want {
			t.Errorf("%s: answered is %t", source, got)
		}
	}
	echo := append(r.respond(epoch, neighbour, good), good...)[:size]
	for i, bad := range [][]byte{nil, good[:size-1], append(good, 0), echo, query{game: "none"}.encode(), query{game: "arena", skip: 1}.encode()} {
		if r.respond(epoch, neighbour, bad) != nil {
			t.Errorf("packet %d was answered", i)
		}
	}
}

func TestAnswersAreLimitedForEachSourceAndForAll(t *testing.T) {
	packet := query{game: "arena"}.encode()
	for sources, want := range map[int]int{1: 3 * sourceRate, 250: 3 * totalRate} {
		r, answers := Responder{server: serverOf(1, "")}, 0
		for i := range 2001 {
			if r.respond(epoch.Add(time.Duration(i)*time.Second/2000), netip.AddrFrom4([4]byte{10, 0, 0, byte(i % sources)}), packet) != nil {
				answers++
			}
		}
		if answers < want-1 || answers > want {
			t.Errorf("%d sources got %d answers in a second", sources, answers)
		}
		if sources == 1 && r.respond(epoch.Add(time.Second), neighbour, packet) == nil {
			t.Error("one source shut another out")
		}
	}
}

func TestASearchIgnoresWhatIsUnaskedForOrUnsafe(t *testing.T) {
	s := search{query: query{nonce: 5}, places: map[string]int{}}
	from := func(source netip.Addr, nonce uint64, fingerprint, name string) int {
		s.take(source, answer{nonce: nonce, port: 1, fingerprint: fingerprint, listings: []Listing{{Name: name}}}.encode(0))
		return len(s.found)
	}
	for _, text := range []string{"", "<b>", "a\x1b[2Jb", "a/b", "a#b", "a\u202eb", strings.Repeat("a", 65)} {
		if from(neighbour, 5, "abc", text)+from(neighbour, 5, text, "1") != 0 {
			t.Fatalf("%q was taken", text)
		}
	}
	if from(neighbour, 6, "abc", "1")+from(netip.MustParseAddr("203.0.113.5"), 5, "abc", "1") != 0 {
		t.Fatal("a stranger's answer was taken")
	}
	for i := range 2 * maxFound {
		from(neighbour, 5, "abc", strconv.Itoa(i))
	}
	if len(s.found) != maxFound || s.found[0].Invite != "192.168.1.9:1/0#abc" {
		t.Errorf("%d found, the first as %+v", len(s.found), s.found[0])
	}
}

func TestASearchOnLoopbackListsEveryPageOnce(t *testing.T) {
	r, err := Listen(netip.MustParseAddrPort("127.0.0.1:0"), serverOf(150, ""))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	targets := []netip.AddrPort{r.shared.LocalAddr().(*net.UDPAddr).AddrPort()}
	found, err := Search(t.Context(), targets, "arena", time.Second)
	if err != nil || len(found) != 150 || found[149].Invite != "127.0.0.1:7777/149#abc234" {
		t.Fatalf("%d found, %v", len(found), err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Search(ctx, targets, "arena", time.Hour); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func FuzzPackets(f *testing.F) {
	server := serverOf(80, "")
	f.Add(query{game: "arena"}.encode())
	f.Add(answer{port: 1, fingerprint: "abc", listings: server.Listings()}.encode(0))
	f.Fuzz(func(t *testing.T, packet []byte) {
		r, s := Responder{server: server}, search{places: map[string]int{}}
		if reply := r.respond(epoch, neighbour, packet); len(reply) > len(packet) {
			t.Errorf("%d bytes for %d", len(reply), len(packet))
		}
		s.take(neighbour, packet)
		for _, found := range s.found {
			if strconv.QuoteToASCII(found.Invite) != `"`+found.Invite+`"` || !strings.HasPrefix(found.Invite, "192.168.1.9:") {
				t.Errorf("the invite %q", found.Invite)
			}
		}
	})
}
