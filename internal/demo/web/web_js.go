// Package web is the examples' browser client. It runs as WebAssembly in the document
// of the page package, and joins the server that the document came from.
//
// Each directory under clients makes a program of it, which links only the games that it names.
package web

// Run plays the games for as long as the page is open. For any other it loads the page again.
func Run(games ...Game) { newPage(games).run() }
