// Package web holds the demo's page. After a change in src, run "npm run build" to renew static/app.js.
package web

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed static
var files embed.FS

// Handler serves the page.
func Handler() http.Handler {
	static, err := fs.Sub(files, "static")
	if err != nil {
		panic(err) // only for a malformed path
	}
	return http.FileServerFS(static)
}
