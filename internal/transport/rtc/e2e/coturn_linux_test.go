package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const turnSecret = "shared with the lobby"

// startCoturn returns the file of the certificate that players must trust for TLS.
func (ns *namespace) startCoturn(t *testing.T) string {
	dir := t.TempDir()
	cert, key := writeCertificate(t, dir)
	ns.start(t, exec.CommandContext(t.Context(), tool(t, "turnserver", "coturn"), "-n", "--no-cli", "--no-dtls", "--relay-threads=1",
		"--listening-ip="+coturnHost, "--relay-ip="+coturnHost, "--realm=sametick", "--use-auth-secret", "--static-auth-secret="+turnSecret,
		"--denied-peer-ip=192.168.0.0-192.168.255.255", "--cert="+cert, "--pkey="+key,
		"--log-file=stdout", "--pidfile="+filepath.Join(dir, "pid"), "--db="+filepath.Join(dir, "db")))
	ns.inside(t, func() {
		for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
			conn, err := net.Dial("tcp4", coturnHost+":5349")
			if err == nil || time.Now().After(deadline) {
				must(t, err)
				conn.Close()
				return
			}
		}
	})
	return cert
}

func writeCertificate(t *testing.T, dir string) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.ParseIP(coturnHost)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	cert, key = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	must(t, os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return cert, key
}
