// Package page holds the document that the demo's browser client runs in.
package page

import "embed"

// Files are served from one directory, together with each game's client as
// client.wasm?game=NAME and the wasm_exec.js of the Go that built them.
//
//go:embed *.html *.css *.js *.svg
var Files embed.FS
