//go:build !js

package commands

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"net/url"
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
// NAME.gz is sent for NAME to those who accept it, unless it is left from an earlier NAME.
type folder string

func (dir folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "these files can only be read", http.StatusMethodNotAllowed)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	if strings.HasSuffix(r.URL.Path, "/") {
		name += "index.html"
	}
	file, info := dir.open(name)
	if file == nil {
		if page, _ := dir.open(name + "/index.html"); page != nil {
			_ = page.Close()
			http.Redirect(w, r, (&url.URL{Path: "/" + name + "/", RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
			return
		}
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
		if h.Set("Vary", "Accept-Encoding"); kind != "" && AcceptsGzip(r) && packs(gzipped, its, file, info) {
			file, info = gzipped, its
			h.Set("Content-Encoding", "gzip")
		}
	}
	// A browser that kept another build's client could not join, be that build older or newer.
	h.Set("Cache-Control", "no-cache")
	h.Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()))
	http.ServeContent(w, r, "", info.ModTime(), file)
}

// packs reports whether gzipped is of plain as it now stands. A copy to another machine can leave
// it the older of the two, and then its last 8 bytes decide: the CRC-32 and the size of its contents.
func packs(gzipped io.ReaderAt, its fs.FileInfo, plain io.ReaderAt, info fs.FileInfo) bool {
	if !its.ModTime().Before(info.ModTime()) {
		return true
	}
	var trailer [8]byte
	if _, err := gzipped.ReadAt(trailer[:], its.Size()-8); err != nil || binary.LittleEndian.Uint32(trailer[4:]) != uint32(info.Size()) {
		return false
	}
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(plain, 0, info.Size()))
	return err == nil && sum.Sum32() == binary.LittleEndian.Uint32(trailer[:4])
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
