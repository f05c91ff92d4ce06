//go:build !js

package commands

import (
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sametick/sametick"
)

// contentTypes has those that a browser insists on. On Windows, package mime believes the registry.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml", ".wasm": "application/wasm",
}

// ContentType is that of a file with this extension, or empty if it is unknown.
func ContentType(extension string) string {
	if known, ok := contentTypes[extension]; ok {
		return known
	}
	return mime.TypeByExtension(extension)
}

// AcceptsGzip reports whether the response may be gzipped.
func AcceptsGzip(r *http.Request) bool {
	for item := range strings.SplitSeq(strings.ToLower(r.Header.Get("Accept-Encoding")), ",") {
		coding, weight, weighted := strings.Cut(strings.ReplaceAll(item, " ", ""), ";q=")
		if coding == "gzip" {
			q, _ := strconv.ParseFloat(weight, 64)
			return !weighted || q > 0
		}
	}
	return false
}

func (f *serveFlags) parseWeb() error {
	if f.web == "" {
		return nil
	}
	if f.sync == sametick.Video {
		return errors.New("--web does nothing under video, which has a page of its own; leave it out")
	}
	if _, err := os.Stat(filepath.Join(f.web, "index.html")); err != nil {
		return fmt.Errorf("--web needs a folder with a page, such as the command web writes: %w", err)
	}
	f.config.Handler = folder(f.web)
	return nil
}

// folder serves the files under a directory. It lists nothing, shows no hidden file and follows no link out.
// NAME.gz is sent for NAME to those who accept it, unless it is the older.
type folder string

func (dir folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if strings.HasSuffix(r.URL.Path, "/") {
		name += "index.html"
	}
	file, info := dir.open(name)
	if file == nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	h, kind := w.Header(), ContentType(path.Ext(name))
	if kind != "" {
		h.Set("Content-Type", kind)
	}
	if gzipped, its := dir.open(name + ".gz"); gzipped != nil {
		defer gzipped.Close()
		if h.Set("Vary", "Accept-Encoding"); kind != "" && AcceptsGzip(r) && !its.ModTime().Before(info.ModTime()) {
			file, info = gzipped, its
			h.Set("Content-Encoding", "gzip")
		}
	}
	// A browser that kept another build's client could not join, be that build older or newer.
	h.Set("Cache-Control", "no-cache")
	h.Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()))
	http.ServeContent(w, r, "", info.ModTime(), file)
}

// open returns nil for anything but a file that may be served.
func (dir folder) open(name string) (*os.File, fs.FileInfo) {
	if !fs.ValidPath(name) || hidden(name) || strings.Contains(name, `\`) {
		return nil, nil
	}
	file, err := os.OpenInRoot(string(dir), name)
	if err != nil {
		return nil, nil
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, info
	}
	_ = file.Close()
	return nil, nil
}

func hidden(name string) bool { return strings.Contains("/"+name, "/.") }
