package serp_test

import (
	"context"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/serp"
)

// oneResult stands for a server, a router or an API client.
type oneResult struct{ packsearch.Searcher }

func (oneResult) Search(context.Context, packsearch.Query) (packsearch.Results, error) {
	return packsearch.Results{Total: 1, Results: []packsearch.Result{{URL: "https://example.gov/ferry", Title: "Ferry times"}}}, nil
}

func Example() {
	templates := template.Must(serp.Templates().Parse(`{{define "footer"}}<footer>Search of {{.Site.Name}}</footer>{{end}}`))
	mux := http.NewServeMux()
	mux.Handle("/help/", serp.New(oneResult{}, &serp.Options{Prefix: "/help", Site: "example.gov", Templates: templates}))

	page := httptest.NewRecorder()
	mux.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/help/search?q=ferry", nil))
	fmt.Println(regexp.MustCompile(`<(title|footer)>.*`).FindAllString(page.Body.String(), -1))
	// Output: [<title>1 result for “ferry” | example.gov</title> <footer>Search of example.gov</footer>]
}
