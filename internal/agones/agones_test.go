package agones_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/agones"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writePEM(t *testing.T, kind string, der []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.pem")
	must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	return path
}

// newIdentity makes a client's certificate, and the pool that trusts it.
func newIdentity(t *testing.T) (certFile, keyFile string, pool *x509.CertPool) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	cert, err := x509.ParseCertificate(der)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	pool = x509.NewCertPool()
	pool.AddCert(cert)
	return writePEM(t, "CERTIFICATE", der), writePEM(t, "PRIVATE KEY", secret), pool
}

func TestTheAllocatorSelectsByLabelsOverMutualTLS(t *testing.T) {
	cert, key, pool := newIdentity(t)
	asked := make(chan string, 1)
	service := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if asked <- r.Method + " " + r.URL.Path + " " + string(body); strings.Contains(string(body), "full") {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, `{"gameServerName":"arena-x"}`)
	}))
	service.TLS, service.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: pool}, log.New(io.Discard, "", 0)
	service.StartTLS()
	defer service.Close()
	ca := writePEM(t, "CERTIFICATE", service.Certificate().Raw)
	a, err := agones.NewAllocator(service.URL+"/", cert, key, ca, "games")
	must(t, err)
	defer a.Close()

	const start = `POST /gameserverallocation {"namespace":"games","gameServerSelectors":[{"matchLabels":{"agones.dev/sdk-game":"arena",`
	for region, want := range map[string]string{"": start, "eu": start + `"agones.dev/sdk-region":"eu",`} {
		must(t, a.Allocate(t.Context(), "arena", "1.2", region))
		if got := <-asked; got != want+`"agones.dev/sdk-version":"1.2"}}]}` {
			t.Errorf("the region %q gave %s", region, got)
		}
	}
	if err := a.Allocate(t.Context(), "arena", "1.2+beta", "full"); !errors.Is(err, agones.ErrNoServer) {
		t.Errorf("with no server it gave %v", err)
	}
	if got := <-asked; !strings.Contains(got, `version":"sha256-`) {
		t.Errorf("a version that is no label gave %s", got)
	}

	otherCert, otherKey, _ := newIdentity(t)
	for what, files := range map[string][3]string{"client": {otherCert, otherKey, ca}, "service": {cert, key, otherCert}} {
		stranger, err := agones.NewAllocator(service.URL, files[0], files[1], files[2], "")
		if must(t, err); stranger.Allocate(t.Context(), "arena", "1", "") == nil {
			t.Errorf("an untrusted %s got through", what)
		}
	}
}

func TestNewAllocatorExplainsBadArguments(t *testing.T) {
	cert, key, _ := newIdentity(t)
	for want, args := range map[string][4]string{
		"https://":           {"http://127.0.0.1:1", cert, key, cert},
		"missing.pem":        {"https://127.0.0.1:1", "missing.pem", key, cert},
		"no PEM certificate": {"https://127.0.0.1:1", cert, key, key},
	} {
		if _, err := agones.NewAllocator(args[0], args[1], args[2], args[3], ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, and got %v", want, err)
		}
	}
}

func TestTheSidecarIsWaitedForAtEachStage(t *testing.T) {
	var mu sync.Mutex
	var calls string
	const scheduled = `"address":"192.0.2.7","ports":[{"name":"webtransport","port":7001},{"name":"metrics","port":7002},{"name":"game-tcp","port":7003},{"name":"game-udp","port":7003}]`
	states := []string{"", `{"status":{"state":"Starting"}}`, `{"status":{"state":"Scheduled",` + scheduled + `}}`, `{"status":{"state":"Ready"}}`, `{"status":{"state":"Allocated"}}`}
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		calls += r.Method + " " + r.URL.Path + " " + string(body) + "\n"
		answer := "{}"
		if r.Method == http.MethodGet {
			if answer, states = states[0], states[1:]; answer == "" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer mock.Close()
	s, err := agones.Attach(mock.URL[strings.LastIndex(mock.URL, ":")+1:], slog.New(slog.DiscardHandler))
	must(t, err)
	at, err := s.Address(t.Context())
	if must(t, err); at != (agones.Address{Game: "192.0.2.7:7003", WebTransportPort: 7001}) {
		t.Errorf("the address is %+v", at)
	}
	must(t, s.Offer(t.Context(), "arena", "1.2", "eu"))
	s.Shutdown()
	mu.Lock()
	defer mu.Unlock()
	before, after, _ := strings.Cut(calls, "POST /ready {}\n")
	if len(states) > 0 || !strings.Contains(after, "POST /shutdown {}\n") || !strings.Contains(calls, "POST /health {}\n") ||
		strings.Count(before, "PUT /metadata/label") != 3 || !strings.Contains(before, `{"key":"version","value":"1.2"}`) {
		t.Errorf("with %d states to go, the calls were:\n%s", len(states), calls)
	}
}
