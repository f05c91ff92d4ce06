// Arena is the demo's browser client for that game alone.
package main

import "github.com/sametick/sametick/internal/demo/web"

func main() { web.Run(web.Arena(nil)) }
