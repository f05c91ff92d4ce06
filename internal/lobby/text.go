//go:build !js

package lobby

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model"
)

func refuse(code, format string, args ...any) error {
	return &api.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// checkText refuses what is too long, or could not be shown.
func checkText(what, text string, limit int) error {
	switch {
	case len(text) > limit:
		return refuse(api.Malformed, "%s has %d bytes, and the limit is %d", what, len(text), limit)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, model.Unprintable):
		return refuse(api.Malformed, "%s holds a character that cannot be shown", what)
	}
	return nil
}

func checkSync(name string) error {
	var m sametick.Model
	if err := m.UnmarshalText([]byte(name)); err != nil {
		return refuse(api.Malformed, "sync: %v", err)
	}
	if m == sametick.Video {
		return refuse(api.Malformed, "sync: a lobby does not place matches under video")
	}
	return nil
}

func toJSON[T any](v T) string {
	data, _ := json.Marshal(v) // the lobby's own types always can be
	return string(data)
}

func fromJSON[T any](t *txn, text string) (v T) {
	t.Fail(json.Unmarshal([]byte(text), &v))
	return v
}

// clip makes a server's or a backend's text fit to store and to show.
func clip(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(text, model.Unprintable), " ")
	return strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}
