package transport

import (
	"strings"
	"testing"
)

func TestInvitesAsPeoplePasteThem(t *testing.T) {
	for text, want := range map[string]Invite{
		"127.0.0.1:7777":           {Address: "127.0.0.1:7777"},
		"\tgame.example:1#abc\r\n": {Address: "game.example:1", Fingerprint: "abc"},
		"[::1]:7777#abc":           {Address: "[::1]:7777", Fingerprint: "abc"},
		"http://127.0.0.1:7777/":   {Address: "127.0.0.1:7777"},
		"https://game.example":     {Address: "game.example:443", Secure: true},
		"ws://[::1]":               {Address: "[::1]:80"},
		"[::1]:7777/cup-2#abc":     {Address: "[::1]:7777", Match: "cup-2", Fingerprint: "abc"},
		"https://game.example/7/":  {Address: "game.example:443", Match: "7", Secure: true},
		":7777":                    {Address: "127.0.0.1:7777"},
		"[::]:7777#abc":            {Address: "127.0.0.1:7777", Fingerprint: "abc"},
	} {
		if got, err := ParseInvite(text); err != nil || got != want {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "game.example", "host:0", "host:99999", "host:port", "ftp://host:1", "host:1#", "http://host/a/b", "host:1/a b", "host:1/..", "host:1/" + strings.Repeat("x", 65), "::1"} {
		if got, err := ParseInvite(text); err == nil {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}
