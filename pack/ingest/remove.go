package ingest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// pruneUnder notes that the run's files are all of the site that a URL is in.
// A prefix has no scheme, so that a site that moves to https leaves nothing behind.
func (r *run) pruneUnder(url string) { r.pruned[withoutScheme(r.siteOf(url))] = true }

// removeGone deletes the stored pages that the run found gone or, when pruning, did not find.
func (r *run) removeGone() (failures error) {
	if r.Prune && r.summary.Skipped[Faulty] > 0 {
		clear(r.pruned)
		failures = errors.New("nothing was pruned, because a page in the faulty input would look as if it were gone")
	} else if r.Prune && len(r.kept) == 0 && len(r.pruned) == 0 {
		failures = errors.New("nothing was pruned, because the run found no pages")
	}
	prefixes := map[string][]string{}
	for url := range r.gone {
		prefixes[hostOf(url)] = nil
	}
	for prefix := range r.pruned {
		name, _, _ := strings.Cut(prefix, "/")
		prefixes[name] = append(prefixes[name], prefix)
	}
	for _, name := range slices.Sorted(maps.Keys(prefixes)) {
		failures = errors.Join(failures, r.removeFrom(name, prefixes[name]))
	}
	return failures
}

func (r *run) removeFrom(name string, prefixes []string) error {
	// The listing is fresh, so it has the pages that this run added.
	stored, err := r.store.URLs(r.ctx, name)
	if err != nil {
		return err
	}
	var doomed []string
	left := 0
	for _, url := range stored {
		pruned := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(withoutScheme(url), prefix) })
		if !r.kept[url] && (pruned || r.gone[url] != "") {
			doomed = append(doomed, url)
		} else if pruned || prefixes == nil {
			left++
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	if suspicious(len(doomed), left) && !r.Force {
		return fmt.Errorf("nothing was removed from %s, because this run would remove %d of its %d pages: check the source, and use --force if that is right",
			name, len(doomed), len(doomed)+left)
	}
	if err := r.store.Delete(r.ctx, doomed...); err != nil {
		return err
	}
	r.summary.Removed += len(doomed)
	return nil
}

// suspicious reports whether a removal looks like the work of a broken build or server:
// it takes over four fifths of a site, or over half and at least ten pages.
func suspicious(removed, left int) bool { return removed > 4*left || removed >= 10 && removed > left }
