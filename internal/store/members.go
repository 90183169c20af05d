package store

import (
	"context"
	"strings"
)

func membersKey(id ID) string { return "members/" + id.String() }

// Members returns the hosts that SaveMembers last stored for an overpack.
func (s *Store) Members(ctx context.Context, id ID) ([]string, error) {
	list, err := s.ReadOptional(ctx, membersKey(id))
	return strings.Fields(string(list)), err
}

// SaveMembers notes the hosts of an overpack, so that a listing which lacks one can be doubted.
func (s *Store) SaveMembers(ctx context.Context, id ID, hosts []string) error {
	return s.Write(ctx, membersKey(id), strings.NewReader(strings.Join(hosts, "\n")))
}
