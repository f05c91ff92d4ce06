// Duel is the demo's browser client for that game alone.
package main

import "github.com/sametick/sametick/examples/web"

func main() { web.Run(web.Duel(nil)) }
