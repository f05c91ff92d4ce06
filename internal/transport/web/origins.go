//go:build !js

package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/transport/web/internal/offer"
)

// origins decides which pages may connect.
type origins struct {
	patterns []string
	key      []byte
}

func newOrigins(patterns []string) (*origins, error) {
	o := &origins{key: []byte(rand.Text())}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("the origin %q: %w", pattern, err)
		}
		o.patterns = append(o.patterns, strings.ToLower(pattern))
	}
	return o, nil
}

// allow lets in a request with no origin, since it does not come from a page.
func (o *origins) allow(r *http.Request) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if origin == "" {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil {
		return false
	}
	if page.Host != "" && strings.EqualFold(page.Host, r.Host) {
		return true
	}
	return slices.ContainsFunc(o.patterns, func(pattern string) bool {
		subject := page.Host
		if strings.Contains(pattern, "://") {
			subject = origin
		}
		matched, _ := path.Match(pattern, subject)
		return matched
	})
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
