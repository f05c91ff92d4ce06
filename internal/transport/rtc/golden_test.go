//go:build !js

package rtc

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"
)

func TestSignalsAreTheGoldenOnes(t *testing.T) {
	const password = "abcdefghijklmnopqrstuv"
	at, rest := netip.MustParseAddrPort("192.0.2.1:5000"), " frag "+password+" ab"+strings.Repeat("00", 31)
	native := description{ufrag: "frag", password: password, fingerprint: [32]byte{0xab}}
	browser, granting := native, native
	browser.browser, browser.relayOnly, granting.token = true, true, append([]byte{1, 2, 3}, make([]byte, 2045)...)
	for text, want := range map[string]signal{
		"rtc1 dial ff 2 0 native any" + rest + " - host/192.0.2.1:5000 srflx/192.0.2.1:5000": {
			verb: verbDial, attempt: 255, epoch: 2, description: native, candidates: []candidate{{viaHost, at}, {viaNAT, at}},
		},
		"rtc1 mesh 1 0 0 browser relay" + rest + " - relay/192.0.2.1:5000": {verb: verbMesh, attempt: 1, description: browser, candidates: []candidate{{viaRelay, at}}},
		"rtc1 answer 1 0 3 native any" + rest + " AQID":                    {verb: verbAnswer, attempt: 1, heard: 3, description: granting},
		"rtc1 ack 1 10 2": {verb: verbAck, attempt: 1, epoch: 10, heard: 2},
		"rtc1 bye 1 0 0":  {verb: verbBye, attempt: 1},
	} {
		if got, ok := parseSignal(text); !ok || !reflect.DeepEqual(got, want) || want.String() != text {
			t.Errorf("%q reads as %+v, and is now written %q", text, got, want)
		}
	}
}
