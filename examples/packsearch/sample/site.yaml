name: Harbor and Ferry Administration
home: https://harbor.example/
logo: logo.svg
colors:
  primary: "#0b5c7e"
  header: "#0b3c53"
header_links:
  - {title: Permits, url: "https://permits.harbor.example/"}
  - {title: Ferries, url: "https://ferries.harbor.example/"}
  - {title: Contact, url: "https://harbor.example/about/contact"}
footer_links:
  - {title: Accessibility, url: "https://harbor.example/about/accessibility"}
  - {title: Jobs, url: "https://harbor.example/about/jobs"}
alert: This agency is invented, so its links lead nowhere. Try “ferry”, “hf12” or “life jakcet”.
no_results: A harbor office can help on weekdays from 8 a.m. to 4:30 p.m.
filters: [tags, type, language, changed]

collections:
  - {id: 1, name: Permits, folders: [permits.harbor.example]}
  - {id: 2, name: Ferries, folders: [ferries.harbor.example]}
  - {id: 3, name: News, folders: [news.harbor.example]}
best_bets:
  - title: Start or check an application
    url: https://permits.harbor.example/account
    description: Sign in to apply, pay a fee or see your place on a waiting list.
    keywords: [mooring permit, permit, permits]
redirects:
  - queries: [careers]
    url: https://harbor.example/about/jobs
synonyms:
  - [schedule, timetable]
  - [life jacket, life vest, pfd]
hidden:
  - news.harbor.example/drafts/*
