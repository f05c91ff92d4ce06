//go:build !js

// Package origin decides which sites' pages may connect to a server.
package origin

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// List is the pages that may connect besides the server's own. The zero value has none.
type List struct{ patterns []string }

// Parse takes path.Match patterns of a host ("*.example.com"), or of a scheme and a host.
func Parse(patterns []string) (List, error) {
	var l List
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return List{}, fmt.Errorf("the origin %q: %w", pattern, err)
		}
		l.patterns = append(l.patterns, strings.ToLower(pattern))
	}
	return l, nil
}

// Allows lets in a request with no origin, since it does not come from a page.
func (l List) Allows(r *http.Request) bool {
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
	return slices.ContainsFunc(l.patterns, func(pattern string) bool {
		subject := page.Host
		if strings.Contains(pattern, "://") {
			subject = origin
		}
		matched, _ := path.Match(pattern, subject)
		return matched
	})
}
