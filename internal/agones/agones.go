// Package agones calls Agones, which runs game servers on Kubernetes, over its
// REST interfaces: the sidecar's for a game server, and the allocator's for a lobby.
package agones

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
)

const (
	maxAnswer = 1 << 20
	// labelPrefix is what the sidecar puts before the key of each label that a server sets.
	labelPrefix = "agones.dev/sdk-"
)

var validLabel = regexp.MustCompile(`^[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)

// labels are those that a server gives itself, and a lobby selects by. A value that
// Kubernetes would not take, such as the version 1.2+beta, is replaced by a hash.
func labels(game, version, region string) map[string]string {
	all := map[string]string{"game": game, "version": version, "region": region}
	for key, value := range all {
		if !validLabel.MatchString(value) {
			sum := sha256.Sum256([]byte(value))
			all[key] = "sha256-" + hex.EncodeToString(sum[:8])
		}
	}
	return all
}

// statusError is an answer other than 200.
type statusError struct {
	code int
	text string
}

func (e *statusError) Error() string { return fmt.Sprintf("status %d: %q", e.code, e.text) }

// service is one of Agones' REST interfaces.
type service struct {
	url  string
	http http.Client
}

func newService(url string, transport *http.Transport, timeout time.Duration) service {
	transport.IdleConnTimeout = time.Minute
	return service{url, http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type empty struct{}

// call sends a request to a route, which is a method and a path. A GET has no body.
func call[Answer, Request any](ctx context.Context, s *service, route string, request Request) (answer Answer, err error) {
	method, path, _ := strings.Cut(route, " ")
	var body []byte
	if method != http.MethodGet {
		if body, err = json.Marshal(request); err != nil {
			return answer, err
		}
	}
	r, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	r.Header.Set("Content-Type", "application/json")
	response, err := s.http.Do(r)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer)); err != nil {
		return answer, err
	}
	if response.StatusCode != http.StatusOK {
		return answer, &statusError{response.StatusCode, string(body[:min(len(body), 300)])}
	}
	return answer, json.Unmarshal(body, &answer)
}
