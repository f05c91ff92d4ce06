// Web is the arena's browser client. It runs as WebAssembly in the document of
// the page package, and joins the server that the document came from.
package main

func main() {
	newGame().run()
}
