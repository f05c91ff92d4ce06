//go:build unix

package compat

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

func TestMain(m *testing.M) { os.Exit(lobbytest.Main(m)) }

const (
	fleetSecret    = "the museum's fleet secret"
	operatorSecret = "the museum's operator secret"
	backendSecret  = "the museum's backend secret, at length"
	password       = "ﬁne pass phrase" // its ligature is normalised before it is hashed
)

// The lobby's clock is a bubble's, so that nothing in a fixture ever expires.
var opening = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// desk is a real lobby.
type desk struct {
	t     *testing.T
	lobby *lobby.Lobby
}

func atDesk(t *testing.T, db string, when time.Time, do func(desk)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(when))
		l, err := lobby.New(t.Context(), lobby.Config{
			DB: db, Secret: fleetSecret, BackendKey: []byte(backendSecret), Operators: map[string]string{"olga": operatorSecret},
			Review: lobby.Review{Quorum: 2}, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		})
		must(t, err)
		defer l.Close()
		synctest.Wait()
		do(desk{t, l})
	})
}

func (d desk) send(token, route string, body []byte) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, answer := httptest.NewRequest(method, path, bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	d.lobby.ServeHTTP(answer, request)
	return answer
}

type none struct{}

func ask[Out, In any](d desk, token, route string, in In) (out Out) {
	d.t.Helper()
	body, err := json.Marshal(in)
	must(d.t, err)
	answer := d.send(token, route, body)
	if answer.Code != 200 {
		d.t.Fatalf("%s: %d %s", route, answer.Code, answer.Body)
	}
	must(d.t, json.Unmarshal(answer.Body.Bytes(), &out))
	return out
}

// exchange is a request to the lobby that wrote a fixture, and its answer.
type exchange struct {
	Token, Route string
	Body         json.RawMessage `json:",omitempty"`
	Status       int
	Answer       json.RawMessage
}

// papers are what people held when a lobby was stopped, and what it then had to say.
type papers struct {
	At                              time.Time
	Ada, Device, Cy, Reviewer, Case string
	Exchanges                       []exchange
}
