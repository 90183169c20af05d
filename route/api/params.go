package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/web"
)

// params reads a query string, and keeps the first error.
type params struct {
	url.Values
	err error
}

func (p *params) fail(format string, values ...any) {
	if p.err == nil {
		p.err = invalid.Errorf(format, values...)
	}
}

func readParams(r *http.Request) *params {
	values, err := web.Values(r)
	p := &params{Values: values}
	if err != nil {
		p.fail("%v", err)
	}
	return p
}

func (p *params) number(name string) int {
	value := p.Get(name)
	if value == "" {
		return 0
	}
	n, err := strconv.Atoi(value)
	if err != nil {
		p.fail("%s is %.40q, and must be a whole number", name, value)
	}
	return n
}

// limit refuses a written zero, which in Go stands for the default.
func (p *params) limit() int {
	n := p.number("limit")
	if n == 0 && p.Get("limit") != "" {
		p.fail("limit is 0, and must be from 1 to %d", packsearch.MaxLimit)
	}
	return n
}

func (p *params) flag(name string) bool {
	value := p.Get(name)
	if value == "" {
		return false
	}
	on, err := strconv.ParseBool(value)
	if err != nil {
		p.fail("%s is %.40q, and must be true or false", name, value)
	}
	return on
}

func (p *params) site() string {
	if p.Get("site") == "" {
		p.fail("site is required")
	}
	return p.Get("site")
}

func (p *params) filter(name string) packsearch.Filter {
	filter, err := web.ParseFilter(p.Values[name])
	p.err = cmp.Or(p.err, err)
	return filter
}

func (p *params) query() packsearch.Query {
	for _, host := range p.Values["host"] {
		if host != "" {
			p.Add("filter", "host:"+host)
		}
	}
	sort := p.Get("sort")
	if sort != "" && sort != "date" && sort != "relevance" {
		p.fail("sort is %.40q, and must be relevance or date", sort)
	}
	return packsearch.Query{
		Site: p.site(), Text: p.Get("q"), AnyOf: p.Get("any"), Within: p.filter("within"), Limit: p.limit(), Offset: p.number("offset"),
		Filter: p.filter("filter"), Exclude: p.filter("exclude"), Count: p.Values["count"], Collection: p.Get("collection"),
		ByDate: sort == "date", Verbatim: p.flag("verbatim"), Explain: p.flag("explain"), AccessKey: p.Get("access_key"),
	}
}

func queryValues(q packsearch.Query) url.Values {
	values := pageValues(q.Text, q.Limit, q.Offset, q.Filter)
	values["site"], values["exclude"], values["count"] = []string{q.Site}, web.Pairs(q.Exclude), q.Count
	values["within"] = web.Pairs(q.Within)
	for name, value := range map[string]string{"any": q.AnyOf, "collection": q.Collection, "access_key": q.AccessKey} {
		if value != "" {
			values.Set(name, value)
		}
	}
	if q.ByDate {
		values.Set("sort", "date")
	}
	if q.Verbatim {
		values.Set("verbatim", "true")
	}
	if q.Explain {
		values.Set("explain", "true")
	}
	return values
}

func pageValues(typed string, limit, offset int, filter packsearch.Filter) url.Values {
	values := url.Values{"q": {typed}, "filter": web.Pairs(filter)}
	if limit != 0 {
		values.Set("limit", strconv.Itoa(limit))
	}
	if offset != 0 {
		values.Set("offset", strconv.Itoa(offset))
	}
	return values
}
