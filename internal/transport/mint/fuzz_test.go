//go:build !js

package mint

import (
	"bytes"
	"net/netip"
	"testing"

	"github.com/sametick/sametick/internal/transport"
)

func FuzzRequest(f *testing.F) {
	f.Add(appendRequest(nil, netip.MustParseAddrPort("127.0.0.1:7777"), "finals"))
	f.Fuzz(func(t *testing.T, data []byte) {
		dialled, match, err := readRequest(bytes.NewReader(data))
		if err == nil && (len(match) > transport.MaxMatchName || !bytes.HasPrefix(data, appendRequest(nil, dialled, match))) {
			t.Errorf("%x was read as %v and %q", data, dialled, match)
		}
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add(echoIssuer().answer(netip.MustParseAddrPort("[::1]:7777"), "finals"))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := readAnswer(bytes.NewReader(data), "")
		again := appendField(appendField([]byte{statusGranted}, []byte(g.Match)), g.Token)
		if err == nil && (len(g.Token) > maxTokenSize || !bytes.HasPrefix(data, again)) {
			t.Errorf("%x was read as %+v", data, g)
		}
	})
}
