// Package page holds the document that the demo's browser client runs in.
package page

import "embed"

// Files are served from one directory, together with the client as client.wasm
// and the wasm_exec.js of the Go that built it.
//
//go:embed *.html *.css *.js *.svg
var Files embed.FS
