package packsearch

import "time"

// Status is what a [Router] knows of its cluster.
type Status struct {
	// Planner is the ID of the router that plans, if one is alive.
	Planner string `json:"planner,omitempty"`
	// Plan is the generation of the plan in force, or zero.
	Plan    int64          `json:"plan"`
	Servers []ServerStatus `json:"servers"`
	Packs   []PackStatus   `json:"packs"`
}

// ServerStatus describes a server by its last report.
type ServerStatus struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// State is "up", "draining", "unreachable" or, once its packs are placed elsewhere, "dead".
	State string `json:"state"`
	// Space is the bytes that the server may use, and Used those that its Files take.
	Space int64 `json:"space"`
	Used  int64 `json:"used"`
	Files int   `json:"files"`
	// Traffic is in requests a minute.
	Traffic int64 `json:"traffic"`
}

// PackStatus describes the newest pack of a site or a facet set, and how it is served.
type PackStatus struct {
	PackInfo
	Published time.Time `json:"published"`
	// Serving is the generation that answers queries, or zero if none can.
	Serving int64 `json:"serving"`
	// Copies is the number of whole copies of that generation, and Servers are the IDs of its holders.
	Copies  int      `json:"copies"`
	Servers []string `json:"servers"`
	// Problems says what could not be placed or loaded, and why.
	Problems []string `json:"problems,omitempty"`
}
