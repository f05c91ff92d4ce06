package client

import (
	"strings"
	"testing"

	"github.com/sametick/sametick/examples/arena"
)

func TestInvitesAsPeoplePasteThem(t *testing.T) {
	for text, want := range map[string]invite{
		"127.0.0.1:7777":           {address: "127.0.0.1:7777"},
		"\tgame.example:1#abc\r\n": {address: "game.example:1", fingerprint: "abc"},
		"[::1]:7777#abc":           {address: "[::1]:7777", fingerprint: "abc"},
		"http://127.0.0.1:7777/":   {address: "127.0.0.1:7777"},
		"https://game.example":     {address: "game.example:443", secure: true},
		"ws://[::1]":               {address: "[::1]:80"},
		"[::1]:7777/cup-2#abc":     {address: "[::1]:7777", match: "cup-2", fingerprint: "abc"},
		"https://game.example/7/":  {address: "game.example:443", match: "7", secure: true},
		":7777":                    {address: "127.0.0.1:7777"},
		"[::]:7777#abc":            {address: "127.0.0.1:7777", fingerprint: "abc"},
	} {
		if got, err := parseInvite(text); err != nil || got != want {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "game.example", "host:0", "host:99999", "host:port", "ftp://host:1", "host:1#", "http://host/a/b", "host:1/a b", "host:1/..", "host:1/" + strings.Repeat("x", 65), "::1"} {
		if got, err := parseInvite(text); err == nil {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestBadOptionsAreRefusedBeforeDialling(t *testing.T) {
	for want, opts := range map[string]Options{
		"33 bytes":        {Name: strings.Repeat("x", 33)},
		"cannot be shown": {Name: "a\nb"},
		"key":             {Key: strings.Repeat("x", 257)},
		"credential":      {Credential: strings.Repeat("x", 4097)},
		"dealy":           {Link: "dealy=1ms"},
	} {
		if _, err := Join(t.Context(), &arena.Game, "127.0.0.1:1", opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not mention %q", err, want)
		}
	}
}
