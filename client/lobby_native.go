//go:build !js

package client

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

// httpCarrier keeps to HTTP/1.1, where a request that times out takes its dead connection with it.
type httpCarrier struct{ client *http.Client }

func newCarrier() carrier {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return httpCarrier{&http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, Protocols: &protocols, IdleConnTimeout: 15 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (c httpCarrier) fetch(ctx context.Context, r request) (int, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return 0, nil, err
	}
	if r.token != "" {
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
	if r.span != "" {
		req.Header.Set("Range", r.span)
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	answer, err := c.client.Do(req)
	if err != nil {
		return 0, nil, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswer+1))
	if len(body) > maxAnswer {
		return 0, nil, errLongAnswer
	}
	return answer.StatusCode, body, err
}

func (c httpCarrier) touch(ctx context.Context, url string) error {
	_, _, err := c.fetch(ctx, request{method: http.MethodGet, url: url})
	return err
}

func (c httpCarrier) listen(ctx context.Context, url string, greeting []byte, receive func([]byte) error) error {
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: c.client}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return err
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxAnswer)
	err = socket.Write(ctx, websocket.MessageText, greeting)
	for err == nil {
		var message []byte
		if _, message, err = socket.Read(ctx); err == nil {
			err = receive(message)
		}
	}
	return err
}

func (c httpCarrier) close() { c.client.CloseIdleConnections() }
