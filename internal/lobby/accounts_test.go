//go:build unix

package lobby

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/golang-jwt/jwt/v5"

	"github.com/sametick/sametick/internal/lobby/api"
)

const password = "correct horsé"

func TestAGuestAddsAPasswordAndLogsInElsewhere(t *testing.T) {
	each(t, func(r *rig) {
		const name = `<b>'); DROP--😀`
		a, b, elsewhere := r.guest(" "+name), r.guest(""), r.stranger()
		refused(a, api.Malformed, api.SetPassword, api.Password{Username: "Ace", Password: "short"})
		do(a, api.SetPassword, api.Password{Username: "Ace", Password: password})
		refused(b, api.Taken, api.SetPassword, api.Password{Username: "aCE", Password: password})
		refused(elsewhere, api.Unauthorized, api.LogIn, api.Login{Username: "ace", Password: "wrong"})
		refused(elsewhere, api.Unauthorized, api.LogIn, api.Login{Username: "nobody", Password: password})
		s := ask[api.Session](elsewhere, api.LogIn, api.Login{Username: " ACE ", Password: "correct horse\u0301"})
		if elsewhere.token = s.Token; s.Status.Account != a.id() || s.Status.Name != name || s.Status.Username != "ace" {
			r.t.Errorf("got %+v", s.Status)
		}
		refused(a, api.Unauthorized, api.SetPassword, api.Password{Username: "ace", Password: "another one", Current: "wrong"})
		do(elsewhere, api.SetPassword, api.Password{Username: "ace", Password: "another one", Current: password})
		refused(a, api.Unauthorized, api.GetStatus, none{})
		do(elsewhere, api.LogOut, none{})
		refused(elsewhere, api.Unauthorized, api.GetStatus, none{})
		b.token = b.session.Device
		refused(b, api.Unauthorized, api.GetStatus, none{})
	})
}

func TestGuessingIsLimitedAndLocksNobodyOut(t *testing.T) {
	each(t, func(r *rig) {
		victim, attacker := r.guest(""), r.stranger()
		do(victim, api.SetPassword, api.Password{Username: "victim", Password: password})
		right := api.Login{Username: "victim", Password: password}
		for range 8 {
			refused(attacker, api.Unauthorized, api.LogIn, api.Login{Username: "victim", Password: "a guess"})
		}
		attacker.session = r.guest("").session
		refused(attacker, api.RateLimited, api.LogIn, api.Login{Username: "victim", Password: password, Device: attacker.session.Device})
		ask[api.Session](r.stranger(), api.LogIn, right)
		ask[api.Session](attacker, api.LogIn, api.Login{Username: "victim", Password: password, Device: victim.session.Device}) // behind the same router
		r.clock.Add(time.Minute.Milliseconds())
		ask[api.Session](attacker, api.LogIn, right)
	})
}

func TestABackendsTokenNamesOneAccount(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	_, other, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKIXPublicKey(public)
	key := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
	each(t, func(r *rig) {
		token := func(change func(jwt.MapClaims)) *jwt.Token {
			c := jwt.MapClaims{"sub": "steam:1", "aud": "sametick", "name": "Ace", "exp": r.cfg.now().Unix() + 60}
			change(c)
			return jwt.NewWithClaims(jwt.SigningMethodEdDSA, c)
		}
		signed := func(text string, _ error) api.Login { return api.Login{Backend: text} }
		c, good := r.stranger(), token(func(jwt.MapClaims) {})
		first := ask[api.Session](c, api.LogIn, signed(good.SignedString(private)))
		again := ask[api.Session](c, api.LogIn, signed(token(func(c jwt.MapClaims) { c["name"] = strings.Repeat("侍", 11) }).SignedString(private)))
		if first.Status.Account != again.Status.Account || again.Status.Name != strings.Repeat("侍", 10) {
			r.t.Errorf("%+v and then %+v", first.Status, again.Status)
		}
		for _, bad := range []api.Login{
			signed(good.SignedString(other)),
			signed(jwt.NewWithClaims(jwt.SigningMethodHS256, good.Claims).SignedString(key)),
			signed(jwt.NewWithClaims(jwt.SigningMethodNone, good.Claims).SignedString(jwt.UnsafeAllowNoneSignatureType)),
			signed(token(func(c jwt.MapClaims) { c["exp"] = 1 }).SignedString(private)),
			signed(token(func(c jwt.MapClaims) { delete(c, "exp") }).SignedString(private)),
			signed(token(func(c jwt.MapClaims) { delete(c, "sub") }).SignedString(private)),
			signed(token(func(c jwt.MapClaims) { c["aud"] = "shop" }).SignedString(private)),
		} {
			refused(c, api.Unauthorized, api.LogIn, bad)
		}
		c.token = first.Token
		refused(c, api.Forbidden, api.SetPassword, api.Password{Username: "ace", Password: password})
		r.clock.Add(backendSession.Milliseconds())
		refused(c, api.Unauthorized, api.GetStatus, none{})
	}, func(cfg *Config) { cfg.BackendKey = key })
}

func TestBadRequestsGetAnErrorThatNamesTheCause(t *testing.T) {
	each(t, func(r *rig) {
		c, b := r.guest(""), `"build":`+toJSON(build)
		for _, bad := range []struct {
			route, body string
			status      int
			cause       string
		}{
			{api.Rename, `{"name":`, 400, "JSON"},
			{api.Rename, `{"name":5}`, 400, "name"},
			{api.Rename, `{"nickname":""}`, 400, "nickname"},
			{api.Rename, `{}{}`, 400, "goes on"},
			{api.Rename, `{"name":"a\u0000"}`, 400, "cannot be shown"},
			{api.Rename, "{\"name\":\"\xff\"}", 400, "UTF-8"},
			{api.Rename, `{"name":"` + strings.Repeat("x", 33) + `"}`, 400, "limit is 32"},
			{api.Rename, strings.Repeat("[", 15000), 400, "JSON"},
			{api.Rename, strings.Repeat(" ", api.MaxBody+1), 413, "limit"},
			{api.CreateRoom, `{}`, 400, "no game"},
			{api.CreateRoom, `{` + b + `,"rules":{"max_players":5,"teams":2}}`, 400, "divide"},
			{api.CreateRoom, `{` + b + `,"rules":{"max_players":-1}}`, 400, "max_players"},
			{api.CreateRoom, `{` + b + `,"rules":{"sync":"magic"}}`, 400, "unknown model"},
			{api.JoinRoom, `{` + b + `,"code":"abc"}`, 400, "6 letters"},
			{api.Enqueue, `{` + b + `,"queue":"9v9"}`, 404, "no queue"},
			{api.Enqueue, `{` + b + `,"queue":"1v1","trips":{"eu":-1}}`, 400, "round trip"},
			{api.ListRooms, "", 400, "game is missing"},
			{api.ListRooms + "?game=%00", "", 400, "cannot be shown"},
			{api.GetLadder + "?game=a&queue=b&limit=1000", "", 400, "limit"},
			{api.Watch, "", 400, "WebSocket"},
			{"GET /v1/nothing", "", 404, "route"},
			{"PATCH /v1/ticket", "", 405, "PUT or DELETE"},
			{api.PostResult, `{}`, 401, "secret"},
			{api.SyncServer, `{}`, 401, "secret"},
		} {
			if got := c.send(bad.route, bad.body); got.Code != bad.status || !strings.Contains(got.Body.String(), bad.cause) {
				r.t.Errorf("%s %.40q: %d %s", bad.route, bad.body, got.Code, got.Body)
			}
		}
		if got := c.send(api.Rename, "\ufeff{\"name\":\"Ace\"}\r\n"); got.Code != 200 {
			r.t.Errorf("a body as Windows saves it: %s", got.Body)
		}
		if metrics := c.send("GET /metrics", "").Body.String(); !strings.Contains(metrics, `sametick_lobby_requests_total{route="PUT /v1/me/name",status="400"}`) {
			r.t.Error("the metrics lack the requests")
		}
	})
}

func TestEachAddressHasItsRateAndOnlyATrustedProxyNamesAnother(t *testing.T) {
	each(t, func(r *rig) {
		allowed := func(peer string, forwarded func(int) string) (n int) {
			for i := range 30 {
				request, answer := httptest.NewRequest("GET", "/v1/queues", nil), httptest.NewRecorder()
				request.RemoteAddr = peer + ":1"
				request.Header.Set("X-Forwarded-For", forwarded(i))
				r.replicas[0].ServeHTTP(answer, request)
				n += flag(answer.Code == 200)
			}
			return n
		}
		various := func(i int) string { return fmt.Sprint("198.51.100.", i) }
		forged := func(i int) string { return various(i) + ", 203.0.113.1" }
		if direct, proxied, lying := allowed("192.0.2.1", various), allowed("10.0.0.1", various), allowed("10.0.0.1", forged); direct != 10 || proxied != 30 || lying != 10 {
			r.t.Errorf("%d, %d and %d of 30 were allowed", direct, proxied, lying)
		}
	}, func(cfg *Config) { cfg.Rate, cfg.Proxies = 1, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")} })
}

// Two replicas on SQLite share no bus, so there this shows that a lost nudge is made up for.
func TestAWatchHearsOfChangesOnAnyReplica(t *testing.T) {
	each(t, func(r *rig) {
		c, web := r.guest("Ace"), httptest.NewServer(r.replicas[0])
		defer web.Close()
		ctx, cancel := context.WithTimeout(r.t.Context(), 15*time.Second)
		defer cancel()
		conn, _, err := websocket.Dial(ctx, web.URL+"/v1/watch", nil) //nolint:bodyclose // Dial says not to
		if err != nil {
			r.t.Fatal(err)
		}
		defer func() { _ = conn.CloseNow() }()
		next := func() (p api.Push) {
			if r.cfg.Bus == "" {
				r.pass(time.Second)
			}
			if err := wsjson.Read(ctx, conn, &p); err != nil {
				r.t.Fatal(err)
			}
			return p
		}
		if err := wsjson.Write(ctx, conn, api.Greeting{Token: c.token}); err != nil || next().Status.Name != "Ace" {
			r.t.Fatal("the first push is wrong", err)
		}
		r.turn.Store(0) // so that the other replica takes it
		if do(c, api.Rename, api.Profile{Name: "Deuce"}); next().Status.Name != "Deuce" {
			r.t.Error("the change did not come")
		}
		if do(c, api.LogOut, none{}); next().Error.Code != api.Unauthorized {
			r.t.Error("the watch outlived its session")
		}
	})
}
