// Package discovery finds matches on the local network, by IPv4 broadcast.
// docs/transport.md has its packets.
package discovery

import (
	"net/netip"
	"strings"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Port is the UDP port on which every discoverable server hears queries.
const Port = 27777

const (
	// size is that of every query, and the most of an answer.
	size = 1200

	queryTag  = "STDQ1"
	answerTag = "STDA1"

	maxText = max(state.MaxGameName, transport.MaxMatchName)
)

// Listing is a match, as its server describes it.
type Listing struct {
	Game, Version       string
	Schema              uint64
	Name                string
	Sync                uint8
	Players, MaxPlayers uint16
}

// query asks for a game's matches, less the first skip of them.
type query struct {
	nonce uint64
	skip  uint16
	game  string
}

// answer is a page of them. next is the skip of the next page, or zero after the last.
type answer struct {
	nonce       uint64
	port        uint16
	fingerprint string
	listings    []Listing
	next        uint16
}

// Local reports whether an address is one that discovery deals with: IPv4, and not of the Internet.
func Local(a netip.Addr) bool {
	return a.Is4() && (a.IsPrivate() || a.IsLinkLocalUnicast() || a.IsLoopback())
}

func (q query) encode() []byte {
	var w wire.Writer
	wire.Raw(&w, queryTag)
	w.Bits(q.nonce, 64)
	w.Bits(uint64(q.skip), 16)
	writeText(&w, q.game)
	packet := make([]byte, size)
	copy(packet, w.Bytes())
	return packet
}

func decodeQuery(packet []byte) (q query, ok bool) {
	if len(packet) != size || string(packet[:len(queryTag)]) != queryTag {
		return q, false
	}
	r := wire.NewReader(packet[len(queryTag):])
	q = query{nonce: r.Bits(64), skip: uint16(r.Bits(16)), game: readText(&r)}
	return q, r.OK()
}

// encode takes as many listings after the first skip as fit, and sets next itself.
func (a answer) encode(skip uint16) []byte {
	var w wire.Writer
	wire.Raw(&w, answerTag)
	w.Bits(a.nonce, 64)
	w.Bits(uint64(a.port), 16)
	writeText(&w, a.fingerprint)
	next := 0
	for i := int(skip); i < len(a.listings); i++ {
		const fixed, ending = 1 + 3 + 8 + 1 + 2 + 2, 1 + 2
		l := a.listings[i]
		if len(w.Bytes())+fixed+len(l.Game)+len(l.Version)+len(l.Name)+ending > size {
			next = i
			break
		}
		w.Bits(1, 8)
		writeText(&w, l.Game)
		writeText(&w, l.Version)
		w.Bits(l.Schema, 64)
		writeText(&w, l.Name)
		w.Bits(uint64(l.Sync), 8)
		w.Bits(uint64(l.Players), 16)
		w.Bits(uint64(l.MaxPlayers), 16)
	}
	w.Bits(0, 8)
	w.Bits(uint64(next), 16)
	return w.Bytes()
}

// decodeAnswer refuses names and fingerprints that would not be safe in an invite or on a screen.
func decodeAnswer(packet []byte) (a answer, ok bool) {
	if len(packet) > size || !strings.HasPrefix(string(packet), answerTag) {
		return a, false
	}
	r := wire.NewReader(packet[len(answerTag):])
	a = answer{nonce: r.Bits(64), port: uint16(r.Bits(16)), fingerprint: readText(&r)}
	for r.Bits(8) != 0 {
		l := Listing{
			Game: readText(&r), Version: readText(&r), Schema: r.Bits(64),
			Name: readText(&r), Sync: uint8(r.Bits(8)), Players: uint16(r.Bits(16)), MaxPlayers: uint16(r.Bits(16)),
		}
		if transport.CheckMatchName(l.Name) != nil {
			r.Fail()
		}
		a.listings = append(a.listings, l)
	}
	a.next = uint16(r.Bits(16))
	const base32 = "abcdefghijklmnopqrstuvwxyz234567"
	return a, r.OK() && a.port != 0 && a.fingerprint != "" && strings.Trim(a.fingerprint, base32) == ""
}

func writeText(w *wire.Writer, text string) {
	w.Bits(uint64(len(text)), 8)
	wire.Raw(w, text)
}

func readText(r *wire.Reader) string {
	text := make([]byte, r.Within(r.Bits(8), maxText))
	r.Raw(text)
	return string(text)
}
