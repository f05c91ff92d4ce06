//go:build !js

package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/internal/backoff"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// callTimeout is how long a replica has to answer, beyond a long poll's wait.
	callTimeout = 3 * time.Second
	maxAnswer   = 64 << 20
)

var retry = backoff.Policy{First: 50 * time.Millisecond, Longest: 2 * time.Second}

// lobbyClient keeps to one of a lobby's replicas until that fails.
type lobbyClient struct {
	urls    []string
	secret  string
	http    http.Client
	current atomic.Int64 // an index of urls
}

func newLobbyClient(f Fleet) *lobbyClient {
	return &lobbyClient{urls: f.Lobby, secret: f.Secret, http: http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute},
		// The secret goes only where the operator said.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// call makes one attempt, which the lobby may hold for wait. Its own refusal is an *api.Error.
func call[Answer, Request any](ctx context.Context, c *lobbyClient, route string, request Request, wait time.Duration) (answer Answer, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	attempt, cancel := context.WithTimeout(ctx, wait+callTimeout)
	defer cancel()
	i := c.current.Load()
	if body, err = c.exchange(attempt, c.urls[i], route, body); err == nil {
		err = json.Unmarshal(body, &answer)
	}
	if err != nil && ctx.Err() == nil {
		c.current.CompareAndSwap(i, (i+1)%int64(len(c.urls)))
	}
	return answer, err
}

func (c *lobbyClient) exchange(ctx context.Context, base, route string, body []byte) ([]byte, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.secret)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer)); err != nil || response.StatusCode == http.StatusOK {
		return body, err
	}
	if refusal := new(api.Error); json.Unmarshal(body, refusal) == nil && refusal.Code != "" {
		return nil, fmt.Errorf("%s: %w", base, refusal)
	}
	return nil, fmt.Errorf("%s answered %s", base+path, response.Status)
}

// refusedAs reports that the lobby itself answered, with one of the codes.
func refusedAs(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}
