package offer

import (
	"crypto/sha256"
	"reflect"
	"strings"
	"testing"
)

func TestGoldenOffer(t *testing.T) {
	o := Offer{Match: "a b", Port: 7778, Pass: "ab", Hashes: [][sha256.Size]byte{{0xff}}}
	text := "hash=ff" + strings.Repeat("0", 62) + "&match=a+b&pass=ab&port=7778&sametick=1"
	if got, err := Parse(text); o.Encode() != text || !reflect.DeepEqual(got, o) {
		t.Errorf("encoded %q, and parsed %+v: %v", o.Encode(), got, err)
	}
	if got := o.URL("[::1]", "/p"); got != "https://[::1]:7778/p?match=a+b&pass=ab" {
		t.Errorf("the URL is %s", got)
	}
	for _, bad := range []string{"", "404 page not found", "sametick=2&port=1", "sametick=1&port=65536", "sametick=1&port=1&hash=ff"} {
		if _, err := Parse(bad); err == nil {
			t.Errorf("parsed %q", bad)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Offer{Match: "m", Port: 1, Hashes: [][sha256.Size]byte{{1}}}.Encode())
	f.Add(Offer{Refusal: RefusedOrigin}.Encode())
	f.Fuzz(func(t *testing.T, text string) {
		o, err := Parse(text)
		if err != nil || len(o.Encode()) > maxBytes {
			return
		}
		if again, err := Parse(o.Encode()); !reflect.DeepEqual(again, o) {
			t.Fatalf("%+v became %+v: %v", o, again, err)
		}
	})
}
