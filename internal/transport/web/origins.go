//go:build !js

package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/sametick/sametick/internal/transport/web/internal/offer"
	"github.com/sametick/sametick/internal/transport/web/origin"
)

// origins decides which pages may connect.
type origins struct {
	origin.List
	key []byte
}

func newOrigins(patterns []string) (*origins, error) {
	list, err := origin.Parse(patterns)
	if err != nil {
		return nil, err
	}
	return &origins{list, []byte(rand.Text())}, nil
}

// pass vouches for a request's origin. The WebTransport port needs that to know
// the server's own pages, whose port differs and may be a proxy's.
func (o *origins) pass(r *http.Request) string {
	mac := hmac.New(sha256.New, o.key)
	mac.Write([]byte(r.Header.Get("Origin")))
	return hex.EncodeToString(mac.Sum(nil))
}

func (o *origins) hasPass(r *http.Request) bool {
	return hmac.Equal([]byte(r.URL.Query().Get(offer.PassKey)), []byte(o.pass(r)))
}
