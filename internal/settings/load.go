package settings

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/packsearch/packsearch/internal/store"
)

// All holds the settings of every site that has any, by canonical name.
type All map[string]*Settings

const prefix, suffix = "sites/", ".yaml"

func key(site string) string { return prefix + store.Segment(site) + suffix }

// Save stores a site's settings file, which the caller has checked. An empty file is no settings.
func Save(ctx context.Context, bucket *store.Store, site string, file []byte) error {
	defer bucket.Announce(ctx, store.ContentNews)
	return bucket.Write(ctx, key(site), bytes.NewReader(file))
}

// Read returns a site's settings file, which is empty if it has none.
func Read(ctx context.Context, bucket *store.Store, site string) ([]byte, error) {
	return bucket.ReadOptional(ctx, key(site))
}

// Load reads the settings that changed since previous, which may be nil.
// A file that does not parse is logged, and leaves its site as it was, or else Broken.
func Load(ctx context.Context, bucket *store.Store, previous All, log *slog.Logger) (All, error) {
	objects, err := bucket.List(ctx, prefix)
	if err != nil || len(objects) == 0 { // A bucket that has vanished lists as empty, and must not reveal what was hidden.
		return previous, err
	}
	all := All{}
	for _, o := range objects {
		name := store.Name(strings.TrimSuffix(strings.TrimPrefix(o.Key, prefix), suffix))
		old := previous[name]
		if o.Key != key(name) {
			continue
		}
		if all[name] = old; old != nil && old.stamp == o.Stamp() {
			continue
		}
		isSettled := o.Settled(time.Now())
		file, err := bucket.Read(ctx, o.Key)
		if err != nil {
			return previous, err
		}
		s, err := Parse(file)
		if err != nil {
			log.Error("settings not applied", "site", name, "error", err)
			kept := *cmp.Or(old, &Settings{Broken: true, brokenSite: name})
			s, kept.stamp = &kept, ""
		}
		if all[name] = s; isSettled {
			s.stamp = o.Stamp()
		}
	}
	return all, nil
}
