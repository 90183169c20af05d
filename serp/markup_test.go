package serp

import (
	"html/template"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMarkupIsEscapedAsATemplateWouldEscapeIt(t *testing.T) {
	reference := template.Must(template.New("").Parse(`<a href="{{.}}">Title</a><input type="hidden" name="{{.}}" value="{{.}}">` +
		`<label><input type="checkbox" name="filter" value="{{.}}" checked><bdi>{{.}}</bdi> <span class="count">{{.}}</span></label>` + "\n" +
		`<li><a href="{{.}}" aria-label="{{.}}" aria-current="page">{{.}}</a>` + "\n" +
		`<bdi dir="ltr">{{.}}</bdi> <bdi class="date" lang="{{.}}">{{.}}</bdi>` +
		`<bdi lang="{{.}}">{{.}}</bdi> <a href="{{.}}" dir="auto">{{.}}</a>`))
	starts := []string{"/", "/search?q=", "https://a.gov/", "http://", "javascript:", "JavaScript://", "mailto:", " ", "a"}
	pieces := []string{"%", "%2F", "%c3", "%2", "%zz", "é", "\ufffe", "&amp;", "a", "Z", "9"}
	for c := range 256 {
		pieces = append(pieces, string([]byte{byte(c)}))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		s := starts[random.IntN(len(starts))]
		for range random.IntN(4) {
			s += pieces[random.IntN(1+random.IntN(len(pieces)))]
		}
		var want strings.Builder
		require.NoError(t, reference.Execute(&want, s))
		r, f, c := result{URL: s, Title: "Title", Place: s, Date: s, Lang: "es", Section: s, SectionURL: s}, field{s, s}, choice{Label: s, Count: s, URL: s, Value: s, Chosen: true}
		got := string(r.link()) + f.input() + c.checkbox() + c.pageLink() + string(r.source(s)+r.jump(s, s))
		require.Equal(t, strings.ReplaceAll(want.String(), "&#43;", "+"), strings.ReplaceAll(got, "&#43;", "+")) // They mean the same.
	}
}
