package mint

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/transport"
)

// A client must get this far with a server of any version, to be told that their protocols differ.
func TestTheExchangeIsTheGoldenOne(t *testing.T) {
	const (
		asked   = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xc0\x00\x02\x01\x1e\x61\x00\x05final"
		granted = "\x00\x00\x05final\x00\x03abc"
	)
	here := netip.MustParseAddrPort("192.0.2.1:7777")
	if got := appendRequest([]byte{}, here, "final"); string(got) != asked {
		t.Errorf("the request is %q", got)
	}
	if dialled, match, err := readRequest(strings.NewReader(asked)); dialled != here || match != "final" || err != nil {
		t.Errorf("the request reads as %v, %q, %v", dialled, match, err)
	}
	for want, failure := range map[string]error{granted: nil, "\x01": ErrRefused, "\x02": transport.ErrNoMatch} {
		issuer := Issuer{mint: func(netip.AddrPort, string) ([]byte, string, error) { return []byte("abc"), "final", failure }}
		if got := issuer.answer(here, ""); string(got) != want {
			t.Errorf("the answer is %q, not %q", got, want)
		}
	}
	if g, err := readAnswer(strings.NewReader(granted), ""); string(g.Token) != "abc" || g.Match != "final" || err != nil {
		t.Errorf("the answer reads as %+v, %v", g, err)
	}
	if got := protocol + " " + fingerprintOf([]byte("abc")) + " " + busyNotice; got != "sametick-mint/1 xj4bnp4pahh6uqkbidpf3lrcem BUSY\n" {
		t.Errorf("the words are %q", got)
	}
}
