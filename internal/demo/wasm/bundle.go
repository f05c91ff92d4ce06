package wasm

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Paths from the module's root.
const (
	// ClientsDir has a directory for each of the demo's clients.
	ClientsDir = "./internal/demo/web/clients/"
	// BundleDir is where the files of Bundle must seem to be, for a program to be compiled with them inside.
	BundleDir = "./internal/demo/wasm/bundle/"
)

const loaderFile, clientSuffix = "wasm_exec.js", ".wasm.gz"

//go:embed bundle
var bundle embed.FS

// Bundle builds every client in the checkout at root, and returns files by their names.
func Bundle(ctx context.Context, root string) (map[string][]byte, error) {
	clients, err := os.ReadDir(filepath.Join(root, ClientsDir))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, client := range clients {
		if !client.IsDir() {
			continue
		}
		p, err := Build(ctx, root, ClientsDir+client.Name())
		if err != nil {
			return nil, err
		}
		var gzipped bytes.Buffer
		w := gzip.NewWriter(&gzipped)
		_, _ = w.Write(p.Binary) // a Buffer takes everything
		_ = w.Close()
		files[client.Name()+clientSuffix], files[loaderFile] = gzipped.Bytes(), p.Loader
	}
	return files, nil
}

// HasBundle reports whether the running program has the clients inside.
func HasBundle() bool {
	_, err := fs.Stat(bundle, "bundle/"+loaderFile)
	return err == nil
}

// Bundled unpacks the client that was built from ClientsDir+name.
func Bundled(name string) (Program, error) {
	loader, loaderErr := bundle.ReadFile("bundle/" + loaderFile)
	gzipped, err := bundle.ReadFile("bundle/" + name + clientSuffix)
	if err = cmp.Or(err, loaderErr); err != nil {
		return Program{}, fmt.Errorf("this program was packaged without the browser client for %s: %w", name, err)
	}
	r, err := gzip.NewReader(bytes.NewReader(gzipped))
	if err != nil {
		return Program{}, err
	}
	binary, err := io.ReadAll(r)
	return Program{binary, loader}, err
}
