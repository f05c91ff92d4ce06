//go:build !js

package mint

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/sametick/sametick/internal/ration"
	"github.com/sametick/sametick/internal/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// echoIssuer's tokens spell the address that they were minted for.
func echoIssuer() *Issuer {
	return must(NewIssuer(func(dialled netip.AddrPort, match string) ([]byte, string, error) {
		if match == "gone" {
			return nil, "", transport.ErrNoMatch
		}
		return []byte(dialled.String()), cmp.Or(match, "oldest"), nil
	}))
}

func serve(t *testing.T, handle func(net.Conn)) net.Listener {
	l := Split(must(net.Listen("tcp", "127.0.0.1:0")), handle)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func fetchErr(t *testing.T, l net.Listener, fingerprint string) error {
	_, err := Fetch(t.Context(), l.Addr().String(), "", fingerprint)
	return err
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func TestTokenListsTheDialledAddress(t *testing.T) {
	issuer := echoIssuer()
	if !regexp.MustCompile(`^[a-z2-7]{26}$`).MatchString(issuer.Fingerprint()) {
		t.Errorf("fingerprint %q", issuer.Fingerprint())
	}
	for _, addr := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(addr, func(t *testing.T) {
			inner, err := net.Listen("tcp", addr)
			if err != nil {
				t.Skip(err)
			}
			l := Split(inner, issuer.Serve)
			defer l.Close()
			want := l.Addr().String()
			for _, pin := range []string{issuer.Fingerprint(), strings.ToUpper(issuer.Fingerprint()), ""} {
				g, err := Fetch(t.Context(), want, "", pin)
				if err != nil || string(g.Token) != want || g.Server.String() != want || g.Fingerprint != issuer.Fingerprint() || g.Match != "oldest" {
					t.Errorf("pin %q: %+v, error %v", pin, g, err)
				}
			}
		})
	}
}

func TestTokenIsForTheNamedMatch(t *testing.T) {
	l := serve(t, echoIssuer().Serve)
	if g, err := Fetch(t.Context(), l.Addr().String(), "finals", ""); err != nil || g.Match != "finals" {
		t.Errorf("got the match %q, and %v", g.Match, err)
	}
	_, err := Fetch(t.Context(), l.Addr().String(), "gone", "")
	wantErr(t, err, transport.ErrNoMatch)
	_ = l.Close()
	wantErr(t, fetchErr(t, l, ""), transport.ErrNotListening)
}

func TestImpostorIsCaughtBeforeAnythingIsAsked(t *testing.T) {
	genuine := echoIssuer()
	impostor := must(NewIssuer(func(netip.AddrPort, string) ([]byte, string, error) {
		t.Error("the impostor was asked for a token")
		return nil, "", nil
	}))
	l := serve(t, impostor.Serve)
	wantErr(t, fetchErr(t, l, genuine.Fingerprint()), transport.ErrFingerprint)
	wantErr(t, fetchErr(t, l, impostor.Fingerprint()[:25]), transport.ErrFingerprint)

	copycat := echoIssuer()
	copycat.tls.Certificates[0].Certificate = genuine.tls.Certificates[0].Certificate
	wantErr(t, fetchErr(t, serve(t, copycat.Serve), genuine.Fingerprint()), ErrNotSametick)
}

func TestOtherServicesAreRecognised(t *testing.T) {
	for _, start := range []func(*httptest.Server){(*httptest.Server).Start, (*httptest.Server).StartTLS} {
		web := httptest.NewUnstartedServer(http.NotFoundHandler())
		web.Config.ErrorLog = log.New(io.Discard, "", 0)
		web.Config.ReadTimeout = time.Second // a TLS hello need not hold the newline that it waits for
		start(web)
		wantErr(t, fetchErr(t, web.Listener, ""), ErrNotSametick)
		web.Close()
	}
	wantErr(t, fetchErr(t, serve(t, func(c net.Conn) { _ = c.Close() }), ""), ErrNotSametick)

	config := echoIssuer().tls
	wantErr(t, fetchErr(t, serve(t, func(c net.Conn) {
		defer c.Close()
		secure := tls.Server(c, config)
		_, _ = secure.Write([]byte{statusGranted, 0xff, 0xff})
		_, _ = io.Copy(io.Discard, secure)
	}), ""), ErrNotSametick)
}

func TestFetchEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	l := serve(t, func(c net.Conn) {
		defer c.Close()
		cancel()
		_, _ = io.Copy(io.Discard, c)
	})
	_, err := Fetch(ctx, l.Addr().String(), "", "")
	wantErr(t, err, context.Canceled)
}

func TestMintFailureIsReportedWithoutItsText(t *testing.T) {
	issuer := must(NewIssuer(func(netip.AddrPort, string) ([]byte, string, error) { return nil, "", errors.New("private") }))
	err := fetchErr(t, serve(t, issuer.Serve), "")
	if !errors.Is(err, ErrRefused) || strings.Contains(err.Error(), "private") {
		t.Errorf("got error %v", err)
	}
}

func TestLimitedClientIsToldSo(t *testing.T) {
	limited := echoIssuer()
	limited.limiter = ration.NewLimiter(sourceRate, ration.Rate{Burst: 1})
	l := serve(t, limited.Serve)
	wantErr(t, fetchErr(t, l, ""), nil)
	wantErr(t, fetchErr(t, l, ""), ErrBusy)

	crowded := echoIssuer()
	for range maxExchanges {
		acquire(crowded.exchanges)
	}
	wantErr(t, fetchErr(t, serve(t, crowded.Serve), ""), ErrBusy)
}

func TestThousandBotsJoinFromLoopback(t *testing.T) {
	issuer := echoIssuer()
	l := serve(t, issuer.Serve)
	var bots sync.WaitGroup
	for range 100 {
		bots.Go(func() {
			for range 10 {
				wantErr(t, fetchErr(t, l, issuer.Fingerprint()), nil)
			}
		})
	}
	bots.Wait()
}

func TestServeOutlastsNeitherSilenceNorBabble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		issuer := echoIssuer()
		silent, server := net.Pipe()
		issuer.Serve(server)
		_, err := silent.Read(make([]byte, 1))
		wantErr(t, err, io.EOF)

		babbler, server := net.Pipe()
		go issuer.Serve(server)
		record := append([]byte{tlsHandshakeByte, 3, 1, 0x10, 0, 1, 0, 0xff, 0}, make([]byte, 0x1000-4)...)
		taken, _ := babbler.Write([]byte(strings.Repeat(string(record), 15)))
		synctest.Wait()
		if taken != maxReceived || len(issuer.exchanges) != 0 {
			t.Errorf("took %d bytes and kept %d exchanges", taken, len(issuer.exchanges))
		}
	})
}
