package discovery

import (
	"reflect"
	"strings"
	"testing"
)

func TestPacketsAreTheGoldenOnes(t *testing.T) {
	const nonce = "\x08\x07\x06\x05\x04\x03\x02\x01"
	asked := "STDQ1" + nonce + "\x00\x01\x04duel" + strings.Repeat("\x00", 1180)
	q := query{nonce: 0x0102030405060708, skip: 256, game: "duel"}
	if got, ok := decodeQuery([]byte(asked)); string(q.encode()) != asked || got != q || !ok {
		t.Errorf("the query is %q, and reads as %+v", q.encode(), got)
	}
	const told = "STDA1" + nonce + "\x61\x1e\x03abc" + "\x01\x04duel\x011\xaa\x00\x00\x00\x00\x00\x00\x00\x05final\x04\x01\x00\x02\x00" + "\x00\x00\x00"
	a := answer{nonce: q.nonce, port: 7777, fingerprint: "abc", listings: []Listing{
		{Game: "duel", Version: "1", Schema: 0xaa, Name: "final", Sync: 4, Players: 1, MaxPlayers: 2},
	}}
	if got, ok := decodeAnswer([]byte(told)); string(a.encode(0)) != told || !reflect.DeepEqual(got, a) || !ok {
		t.Errorf("the answer is %q, and reads as %+v", a.encode(0), got)
	}
}
