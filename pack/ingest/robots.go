package ingest

import (
	"strconv"
	"strings"
	"time"

	"github.com/packsearch/packsearch/internal/address"
)

// maxRobotsBytes is how much of robots.txt counts, a little over what RFC 9309 asks.
const maxRobotsBytes = 512 << 10

// robots is what robots.txt asks of one crawler. The usual library ranks rules otherwise than RFC 9309 does.
type robots struct {
	rules    []rule
	delay    time.Duration
	sitemaps []string
}

type rule struct {
	pattern string
	allow   bool
}

func (o *Options) robotName() string { return productToken(o.UserAgent) }

func productToken(agent string) string {
	if end := strings.IndexAny(agent, "/ \t("); end >= 0 {
		agent = agent[:end]
	}
	return strings.ToLower(agent)
}

// parseRobots merges the groups that name the crawler or, if none does, those for all.
func parseRobots(text, name string) robots {
	groups := map[string]*robots{}
	var sitemaps []string
	current, inRules := map[string]*robots{}, false
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		switch key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value); key {
		case "sitemap":
			sitemaps = append(sitemaps, value)
		case "user-agent":
			if inRules {
				current, inRules = map[string]*robots{}, false
			}
			if agent := productToken(value); agent == name || agent == "*" {
				if groups[agent] == nil {
					groups[agent] = &robots{}
				}
				current[agent] = groups[agent]
			}
		case "allow", "disallow", "crawl-delay":
			inRules = true
			for _, group := range current {
				group.add(key, value)
			}
		}
	}
	for _, agent := range []string{name, "*"} {
		if group := groups[agent]; group != nil {
			return robots{group.rules, group.delay, sitemaps}
		}
	}
	return robots{sitemaps: sitemaps}
}

func (r *robots) add(key, value string) {
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.delay = time.Duration(min(seconds, 24*60*60) * float64(time.Second))
		}
	} else if strings.HasPrefix(value, "/") || strings.HasPrefix(value, "*") {
		// As a query, a pattern is escaped as URLs are and keeps its dots.
		if url, _, err := address.URL("http://any.invalid/?" + value); err == nil {
			r.rules = append(r.rules, rule{strings.TrimPrefix(targetOf(url), "/?"), key == "allow"})
		}
	}
}

// allows goes by the longest rule that matches. Of two as long, Allow wins.
func (r *robots) allows(url string) bool {
	best := rule{allow: true}
	for _, rule := range r.rules {
		if longer := len(rule.pattern) - len(best.pattern); (longer > 0 || longer == 0 && rule.allow) && matches(rule.pattern, targetOf(url)) {
			best = rule
		}
	}
	return best.allow
}

// literalSigns reads the escapes with which a pattern names the signs that are special in it.
var literalSigns = strings.NewReplacer("%2A", "*", "%24", "$")

// matches reports whether a target starts with a pattern, in which * is anything and a last $ is the end.
func matches(pattern, target string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	parts := strings.Split(pattern, "*")
	target, ok := strings.CutPrefix(literalSigns.Replace(target), literalSigns.Replace(parts[0]))
	for i := 1; ok && i < len(parts); i++ {
		part := literalSigns.Replace(parts[i])
		if anchored && i == len(parts)-1 {
			return strings.HasSuffix(target, part)
		}
		_, target, ok = strings.Cut(target, part)
	}
	return ok && (!anchored || target == "")
}
