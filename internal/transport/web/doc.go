// Package web carries packets to and from browsers over WebSocket, one packet
// to a binary message.
//
// Native builds have the Server. Builds for js/wasm have Dial, and link neither
// net/http nor a WebSocket library. Package webtest is Dial for native tests.
package web
