//go:build !js

package lobby

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/ration"
)

// bodyTime is how long a client has to send a request's body, or to take an answer.
const bodyTime = 10 * time.Second

var statuses = map[string]int{
	api.Malformed: 400, api.Unauthorized: 401, api.Forbidden: 403, api.Banned: 403, api.NotFound: 404, api.BadMethod: 405, api.Taken: 409,
	api.Full: 409, api.Busy: 409, api.WrongVersion: 409, api.TooLarge: 413, api.RateLimited: 429, api.Unavailable: 503,
}

func (l *Lobby) route() {
	l.mux = http.NewServeMux()
	handle(l, api.CreateGuest, l.createGuest)
	handle(l, api.LogIn, l.logIn)
	handle(l, api.ListQueues, l.listQueues)
	handle(l, api.ListRegions, l.listRegions)
	handle(l, api.ListRooms, l.listRooms)
	handle(l, api.GetLadder, l.getLadder)
	handle(l, api.GetStatus, l.getStatus)
	handle(l, api.SetPassword, l.setPassword)
	handle(l, api.GetRatings, l.getRatings)
	handle(l, api.LogOut, l.logOut)
	handle(l, api.Rename, acting(l, (*txn).rename))
	handle(l, api.CreateParty, acting(l, (*txn).createParty))
	handle(l, api.JoinParty, guessing(l, acting(l, (*txn).joinParty)))
	handle(l, api.KickParty, acting(l, (*txn).kickFromParty))
	handle(l, api.LeaveParty, acting(l, plain((*txn).leaveParty)))
	handle(l, api.CreateRoom, acting(l, (*txn).createRoom))
	handle(l, api.JoinRoom, guessing(l, acting(l, (*txn).joinRoom)))
	handle(l, api.SetSeat, acting(l, (*txn).setSeat))
	handle(l, api.KickRoom, acting(l, (*txn).kickFromRoom))
	handle(l, api.LeaveRoom, acting(l, plain((*txn).leaveRoom)))
	handle(l, api.Enqueue, acting(l, (*txn).enqueue))
	handle(l, api.Dequeue, acting(l, plain((*txn).dequeue)))
	handle(l, api.LeaveMatch, acting(l, plain((*txn).leaveMatch)))
	handle(l, api.SyncServer, l.syncServer)
	handle(l, api.PostResult, l.postResult)
	l.mux.HandleFunc(api.Watch, l.socket(api.Watch, l.watch))
	l.routeHosted()
	l.routeReview()
	l.routeOperators()
	l.mux.HandleFunc("GET /healthz", l.health)
	if !l.cfg.NoMetrics {
		l.mux.Handle("GET /metrics", l.Metrics())
	}
	l.mux.HandleFunc("/", l.noRoute)
}

// ServeHTTP implements http.Handler. Any page may call the lobby, since it takes no cookies.
func (l *Lobby) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	switch {
	case r.URL.Path != "/healthz" && !l.fromFleet(r) && !l.requests.Allow(l.cfg.now(), l.source(r)):
		l.answer(w, "limited", nil, &api.Error{Code: api.RateLimited, Message: "too many requests from this address", RetryAfter: 1})
	case r.Method == http.MethodOptions:
		h.Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
		h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		h.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	default:
		l.mux.ServeHTTP(w, r)
	}
}

func (l *Lobby) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		if _, pattern := l.mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	err := refuse(api.NotFound, "there is no such route")
	if len(allowed) > 0 {
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		err = refuse(api.BadMethod, "this route takes %s", strings.Join(allowed, " or "))
	}
	l.answer(w, "unknown", nil, err)
}

func (l *Lobby) health(w http.ResponseWriter, _ *http.Request) {
	if l.closing.Err() != nil || l.keeper.failing.Load() {
		http.Error(w, "the lobby is stopping, or cannot reach its database", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

// source is the client's address, as far as trusted proxies vouch for it.
func (l *Lobby) source(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	addr, hops := peer.Addr().Unmap(), strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(l.cfg.Proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = next.Unmap()
	}
	return ration.Source(addr)
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// none is the body of a request or an answer that has nothing to say.
type none struct{}

// handle serves a route with a function of its JSON.
func handle[In, Out any](l *Lobby, route string, serve func(*http.Request, In) (Out, error)) {
	fleet := strings.Contains(route, "/fleet/")
	l.mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		err := refuse(api.Unauthorized, "this needs the fleet's secret as a bearer token")
		if !fleet || l.fromFleet(r) {
			err = decode(w, r, &in, fleet)
		}
		if err == nil {
			out, err = serve(r, in)
		}
		l.answer(w, route, []byte(toJSON(out)), err)
	})
}

// decode reads a body. A server may be newer than its lobby, so its unknown fields are let through.
func decode[In any](w http.ResponseWriter, r *http.Request, in *In, fleet bool) error {
	limit := int64(api.MaxBody)
	if fleet {
		limit = api.MaxFleetBody
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return refuse(api.TooLarge, "the body is past the limit of %d bytes", limit)
	}
	if err != nil {
		return refuse(api.Malformed, "the body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	return parse(body, in, fleet)
}

func parse[In any](body []byte, in *In, lenient bool) error {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) == 0 {
		return nil
	}
	if !utf8.Valid(body) {
		return refuse(api.Malformed, "the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	if !lenient {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(in)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refuse(api.Malformed, "the body has a JSON %s at %q, where that does not fit", wrong.Value, wrong.Field)
	}
	if err != nil {
		return refuse(api.Malformed, "the body is not the JSON that this route takes: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if decoder.InputOffset() != int64(len(body)) {
		return refuse(api.Malformed, "the body goes on after its JSON")
	}
	return nil
}

// public gives an error as a client may see it.
func (l *Lobby) public(route string, err error) *api.Error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e
	}
	if !errors.Is(err, context.Canceled) && l.closing.Err() == nil {
		l.log().Error("a request failed", "route", route, "error", err)
	}
	return &api.Error{Code: api.Unavailable, Message: "the lobby cannot do this now; try again"}
}

func (l *Lobby) answer(w http.ResponseWriter, route string, body []byte, err error) {
	status := http.StatusOK
	if err != nil {
		e := l.public(route, err)
		if status, body = statuses[e.Code], []byte(toJSON(e)); e.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(e.RetryAfter))
		}
	}
	l.metrics.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(bodyTime))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n'))
}

// acting serves a change that a player makes, and answers with their Status.
func acting[In any](l *Lobby, do func(*txn, *account, In) error) func(*http.Request, In) (api.Status, error) {
	return func(r *http.Request, in In) (status api.Status, err error) {
		err = l.write(r.Context(), func(t *txn) error {
			me, err := t.authenticate(bearer(r))
			if err == nil {
				err = do(t, me, in)
			}
			if err == nil {
				status = t.status(me.id)
			}
			return err
		})
		return status, err
	}
}

func plain(do func(*txn, *account)) func(*txn, *account, none) error {
	return func(t *txn, me *account, _ none) error {
		do(t, me)
		return nil
	}
}
