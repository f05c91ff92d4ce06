//go:build !js

package lobby

import (
	"crypto/rand"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sametick/sametick/internal/lobby/api"
)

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
		if len(code) == codeLength && !t.Exists(`SELECT code FROM rooms WHERE code = $1 UNION SELECT code FROM parties WHERE code = $1`, string(code)) {
			return string(code)
		}
	}
}
