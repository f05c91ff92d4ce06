//go:build !js

package demo

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"time"

	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/demo/web/page"
)

// plainHost matches what a policy can name, which leaves out IPv6 addresses.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// policy lets the page load nothing but its own files, run no inline script, and
// contact only its own host, where WebTransport has a port of its own, or else the given peers.
func policy(host, peers string) string {
	webTransport := "https:"
	if name := (&url.URL{Host: host}).Hostname(); plainHost.MatchString(name) {
		webTransport = "https://" + name + ":*"
	}
	return "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self' " + cmp.Or(peers, webTransport) + "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

// site serves the page's files from memory, by their URL paths.
type site map[string]file

type file struct {
	contentType, hash string
	plain, gzipped    []byte
	peers             string // for its policy
}

func newSite(loader []byte) (site, error) {
	s := site{"/wasm_exec.js": newFile(".js", loader)}
	return s, s.add(page.Files, ".")
}

// add serves the files of a directory from the root.
func (s site) add(files fs.FS, dir string) error {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		data, err := fs.ReadFile(files, path.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		s["/"+entry.Name()] = newFile(path.Ext(entry.Name()), data)
	}
	s["/"] = s["/index.html"]
	return nil
}

func newFile(extension string, data []byte) file {
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, _ = w.Write(data) // a Buffer takes everything
	_ = w.Close()
	return file{contentType: commands.ContentType(extension), hash: fmt.Sprintf("%.12x", sha256.Sum256(data)), plain: data, gzipped: gzipped.Bytes()}
}

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f, ok := s[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	f.ServeHTTP(w, r)
}

func (f file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h, body, tag := w.Header(), f.plain, f.hash
	if commands.AcceptsGzip(r) {
		body, tag = f.gzipped, tag+"-gzip"
		h.Set("Content-Encoding", "gzip")
	}
	h.Set("Content-Type", f.contentType)
	h.Set("ETag", `"`+tag+`"`)
	h.Set("Cache-Control", "no-cache")
	h.Set("Vary", "Accept-Encoding")
	h.Set("Content-Security-Policy", policy(r.Host, f.peers))
	h.Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
