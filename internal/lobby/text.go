//go:build !js

package lobby

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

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

// joinBuild gives a build as the database has it.
func joinBuild(b api.Build) (string, error) {
	if b.Game == "" {
		return "", refuse(api.Malformed, "the build has no game")
	}
	err := cmp.Or(checkText("the game", b.Game, api.MaxLabel), checkText("the version", b.Version, api.MaxLabel), checkText("the schema", b.Schema, api.MaxLabel))
	return b.Game + "\n" + b.Version + "\n" + b.Schema, err
}

func splitBuild(text string) (b api.Build) {
	b.Game, text, _ = strings.Cut(text, "\n")
	b.Version, b.Schema, _ = strings.Cut(text, "\n")
	return b
}

// sameBuild says what differs between the build of something and the caller's.
func sameBuild(what, theirs, ours string) error {
	switch a, b := splitBuild(theirs), splitBuild(ours); {
	case a.Game != b.Game:
		return refuse(api.WrongVersion, "%s plays %q, and this client %q", what, a.Game, b.Game)
	case a.Version != b.Version:
		return refuse(api.WrongVersion, "%s has version %q, and this client %q", what, a.Version, b.Version)
	case a.Schema != b.Schema:
		return refuse(api.WrongVersion, "%s has the schema %q, and this client %q; build both from one source", what, a.Schema, b.Schema)
	}
	return nil
}

// A code has no two characters that look alike.
const (
	codeAlphabet = "0123456789ACDEFGHJKMNPQRTVWXY"
	codeLength   = 6
)

var lookAlikes = strings.NewReplacer(
	"O", "0", "I", "1", "L", "1", "Z", "2", "S", "5", "B", "8", "U", "V",
	// Cyrillic, and then Greek
	"А", "A", "В", "8", "С", "C", "Е", "E", "Н", "H", "К", "K", "М", "M", "О", "0", "Р", "P", "Т", "T", "Х", "X", "У", "Y", "З", "3",
	"Α", "A", "Β", "8", "Ε", "E", "Η", "H", "Ι", "1", "Κ", "K", "Μ", "M", "Ν", "N", "Ο", "0", "Ρ", "P", "Τ", "T", "Χ", "X", "Υ", "Y",
)

// readCode undoes what people and their keyboards do to a code.
func readCode(typed string) (string, error) {
	code := lookAlikes.Replace(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(typed)))
	if len(code) != codeLength || strings.Trim(code, codeAlphabet) != "" {
		return "", refuse(api.Malformed, "a code has %d letters and digits", codeLength)
	}
	return code, nil
}

// newCode finds one that no party and no room has.
func (t *txn) newCode() string {
	for {
		code := make([]byte, 0, codeLength)
		for _, c := range []byte(rand.Text()) { // each is one of 32, so dropping three leaves no bias
			if i := strings.IndexByte("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", c); i < len(codeAlphabet) && len(code) < codeLength {
				code = append(code, codeAlphabet[i])
			}
		}
		if len(code) == codeLength && !t.Row(`SELECT code FROM rooms WHERE code = $1 UNION SELECT code FROM parties WHERE code = $1`, string(code)).Into(new(string)) {
			return string(code)
		}
	}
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
