package hosting_test

import (
	"log/slog"
	"strings"
	"syscall/js"
	"testing"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
)

// TestPushingInABrowser plays for each token in the page's address, hidden or not, until the page closes.
func TestPushingInABrowser(t *testing.T) {
	location := js.Global().Get("location")
	if !location.Truthy() {
		t.Skip("TestAHiddenTab runs it")
	}
	url, tokens, _ := strings.Cut(location.Get("hash").String()[1:], ",")
	failed := make(chan error)
	for token := range strings.SplitSeq(tokens, ",") {
		go func() {
			var s *client.Session[state, input]
			l, err := hosting.OpenLobby(t.Context(), &game, client.LobbyOptions{URLs: []string{url}, Token: token}, hosting.Options[state]{Logger: slog.New(slog.DiscardHandler)})
			if err == nil {
				s, err = l.Join(t.Context(), client.Options{})
			}
			for ; err == nil; time.Sleep(20 * time.Millisecond) {
				err = s.Update(time.Now(), input{Push: true})
			}
			failed <- err
		}()
	}
	js.Global().Set("failure", (<-failed).Error())
}
