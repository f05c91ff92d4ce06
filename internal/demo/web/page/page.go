// Package page holds the document that the demo's browser client runs in.
package page

import "embed"

// Files are served from one directory, together with each game's client as
// client.wasm?game=NAME and the wasm_exec.js of the Go that built them.
//
//go:embed *.html *.css *.js *.svg
var Files embed.FS

// Review holds, under review/, the document of the client that judges cases. It
// uses the other Files, and a setup.js that sets window.setup to {lobby, game}.
//
//go:embed review
var Review embed.FS
