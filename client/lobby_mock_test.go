//go:build !js

package client_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/server"
)

func TestQuickMatchOverRealSocketsWithOneReplicaDown(t *testing.T) {
	_, match := host(t, server.Options[arena.State]{})
	queued := make(chan struct{})
	mux := http.NewServeMux()
	mux.HandleFunc(api.CreateGuest, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(api.Session{Token: "secret", Device: "pc", Status: api.Status{Revision: 1, Account: "1"}})
	})
	mux.HandleFunc(api.ListRegions, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(api.Regions{Regions: []api.Region{{Name: "eu", Probe: "http://" + r.Host + "/probe"}}})
	})
	mux.HandleFunc("/probe", func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("a probe got the token")
		}
	})
	mux.HandleFunc(api.Enqueue, func(w http.ResponseWriter, r *http.Request) {
		var ticket api.NewTicket
		_ = json.NewDecoder(r.Body).Decode(&ticket)
		if r.Header.Get("Authorization") != "Bearer secret" || ticket.Trips["eu"] == 0 || len(ticket.Build.Schema) != 16 {
			t.Errorf("%+v with %v", ticket, r.Header)
		}
		_ = json.NewEncoder(w).Encode(api.Status{Revision: 2, Ticket: &api.Ticket{}})
		close(queued)
	})
	mux.HandleFunc(api.Watch, func(w http.ResponseWriter, r *http.Request) {
		socket := must(websocket.Accept(w, r, nil))
		defer func() { _ = socket.CloseNow() }()
		var greeting api.Greeting
		if wsjson.Read(t.Context(), socket, &greeting) != nil || greeting.Token != "secret" {
			return
		}
		<-queued
		_ = wsjson.Write(t.Context(), socket, api.Push{Status: &api.Status{Revision: 3, Name: "Ace", Match: &api.Match{Invite: match.Invite()}}})
		<-t.Context().Done()
	})
	up := httptest.NewServer(mux)
	defer up.Close()
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer down.Close()

	l := must(client.OpenLobby(t.Context(), &arena.Game, client.LobbyOptions{URLs: []string{down.URL, up.URL}}))
	defer l.Close()
	s := must(l.QuickMatch(t.Context(), "1v1", client.Options{}))
	defer s.Close()
	play(t, "the lobby's name in the game", func() bool {
		_, pilot := s.View().Pilots.OwnedBy(s.Player())
		return pilot != nil && pilot.Name == "Ace"
	}, s)
	if l.Token() != "secret" || l.Device() != "pc" {
		t.Error(l.Token(), l.Device())
	}
}
