package client

import (
	"strings"
	"testing"

	"github.com/sametick/sametick/examples/arena"
)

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
