// Package pass makes and checks the tokens with which players join a match that
// a lobby has placed. A server checks one without asking the lobby.
package pass

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
)

// errInvalid reports a pass that was not signed with the key.
var errInvalid = errors.New("the pass is not one for this match; join through the lobby")

var encoding = base64.RawURLEncoding

// Sign makes the pass of a place, with its match's key. It lasts as long as the place.
func Sign(key []byte, place api.Place) string {
	claims, _ := json.Marshal(place) // it has only strings and numbers
	text := encoding.EncodeToString(claims)
	return text + "." + signature(key, text)
}

// Check returns the place that a pass is for.
func Check(key []byte, pass string) (place api.Place, err error) {
	text, signed, _ := strings.Cut(pass, ".")
	if len(key) == 0 || !hmac.Equal([]byte(signed), []byte(signature(key, text))) {
		return place, errInvalid
	}
	claims, err := encoding.DecodeString(text)
	if err != nil || json.Unmarshal(claims, &place) != nil {
		return api.Place{}, errInvalid
	}
	return place, nil
}

func signature(key []byte, text string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return encoding.EncodeToString(mac.Sum(nil))
}
