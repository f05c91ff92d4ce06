package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

type file struct {
	name       string // with slashes
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// tarred makes dir.tar.gz, which holds the files under dir.
func tarred(dir string, files []file, modified time.Time) (file, error) {
	var out bytes.Buffer
	gzipped := gzip.NewWriter(&out)
	w := tar.NewWriter(gzipped)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: dir + "/" + f.name, Mode: int64(f.mode()), Size: int64(len(f.data)), ModTime: modified}); err != nil {
			return file{}, err
		}
		if _, err := w.Write(f.data); err != nil {
			return file{}, err
		}
	}
	err := cmp.Or(w.Close(), gzipped.Close())
	return file{name: dir + ".tar.gz", data: out.Bytes()}, err
}

// zipped makes dir.zip, which holds the files under dir.
func zipped(dir string, files []file, modified time.Time) (file, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: dir + "/" + f.name, Method: zip.Deflate, Modified: modified.UTC()}
		header.SetMode(f.mode())
		entry, err := w.CreateHeader(header)
		if err != nil {
			return file{}, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return file{}, err
		}
	}
	err := w.Close()
	return file{name: dir + ".zip", data: out.Bytes()}, err
}

// writeChecksums lists every archive in dir, also those of earlier runs, as sha256sum does.
func writeChecksums(dir string) error {
	var list []byte
	for _, pattern := range []string{"sametick-*.tar.gz", "sametick-*.zip"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // only a bad pattern fails
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(data), name)
		}
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), list, 0o666)
}
