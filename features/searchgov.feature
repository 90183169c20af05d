Feature: Move from Search.gov
  In order to move by changing one host name
  As a partner
  I want my search box, API client and type-ahead to keep working

  Background:
    Given today is 2025-06-15
    And these pages:
      | url         | title          | content                  | type | created    | changed    | image                     | tags          | fields.audience | fields.searchgov_custom1 |
      | /ferry      | Ferry schedule | Boats leave every hour.  | html | 2020-02-03 | 2025-06-14 | https://example.gov/f.png | Travel, Boats | Public          | north                    |
      | /fares.pdf  | Ferry fares    | boats cost six dollars.  | pdf  | 2025-06-01 | 2025-06-01 |                           | Travel        | Staff           |                          |
      | /news/boats | New boats      | Two vessels were bought. | html |            | 2023-04-05 |                           | Press         | Public          |                          |

  Scenario Outline: The hosted page
    Given the site is set up with:
      """
      collections: [{id: 42, name: News, folders: [/news]}]
      """
    When I visit <path>?utf8=%E2%9C%93&affiliate=example.gov&commit=Search&<parameters>
    Then the page lists <pages>

    Examples:
      | path          | parameters                                                  | pages                                         |
      | /search       | query=ferry&channel=1&redesign=true                         | /ferry, /fares.pdf                            |
      | /Search/      | query=%3Cb%3Efares%3C/b%3E                                  | /fares.pdf                                    |
      | /search/docs/ | query=boats&dc=42                                           | /news/boats                                   |
      | /search       | query=boats&sitelimit=example.gov/news+example.gov/ferry    | /news/boats, /ferry                           |
      | /search       | query=ferry&sitelimit=other.gov                             | /ferry, /fares.pdf                            |
      | /search       | query=boats&sitelimit=other.gov+example.gov/news            | /news/boats                                   |
      | /search       | query=boats&sitelimit=example.gov/empty                     | nothing                                       |
      | /search       | query=boats&siteexclude=example.gov/news                    | /ferry, /fares.pdf                            |
      | /search       | query=boats&sort_by=date                                    | /ferry, /fares.pdf, /news/boats in that order |
      | /search       | query=boats&tbs=w                                           | /ferry                                        |
      | /search       | query=boats&tbs=m                                           | /ferry, /fares.pdf                            |
      | /search       | query=boats&tbs=h                                           | nothing                                       |
      | /search       | query=boats&since_date=6/1/2025&until_date=06/02/2025       | /fares.pdf                                    |
      | /search       | query=boats&since_date=6/2/2025&until_date=6/1/2025         | /fares.pdf                                    |
      | /search       | query=&query-quote=boats+leave                              | /ferry                                        |
      | /search       | query=boats&query-or=vessels+dollars                        | /fares.pdf, /news/boats                       |
      | /search       | query=boats&query-not=ferry                                 | /news/boats                                   |
      | /search       | query=boats&filetype=pdf                                    | /fares.pdf                                    |
      | /search       | query=boats&audience=staff                                  | /fares.pdf                                    |

  Scenario: A site limit lasts from one search to the next
    When I visit /search?affiliate=example.gov&query=ferry&sitelimit=example.gov/news
    And I submit "boats" in the search box
    Then the page lists /news/boats

  Scenario: A handle that is no host name, in Spanish
    Given these pages:
      | url                   | title        | language | changed    |
      | www.puerto.gov/barcos | Barcos       | es       | 2025-02-01 |
      | www.puerto.gov/viejos | Otros barcos | es       | 2025-01-02 |
    And puerto_es is set up with:
      """
      members: [puerto.gov]
      language: es
      """
    When I visit /search?affiliate=puerto_es&query=barcos&since_date=1/2/2025&until_date=1/2/2025&sitelimit=other.gov
    Then the page lists www.puerto.gov/barcos
    When I visit /search?affiliate=puerto_es&query=barcos&sitelimit=puerto.gov/viejos
    Then the page lists www.puerto.gov/viejos

  Scenario: Twenty results a page
    Given 22 numbered pages about buoys
    When I visit /search?affiliate=example.gov&query=buoys&page=2
    Then the page lists /n0021, /n0022
    When I visit /search?affiliate=example.gov&query=buoys&page=500
    Then I am redirected to /search?limit=20&page=2&q=buoys&site=example.gov

  Scenario: Highlighting off
    When I visit /search?affiliate=example.gov&query=fares&hl=false
    Then the page lists /fares.pdf
    And the page has no mark

  Scenario: A placeholder is no query
    When I visit /search?affiliate=example.gov&query=Search
    Then the page says "Enter a few words"

  Scenario: Retired pages
    When I visit /search/advanced?affiliate=example.gov&query=ferry
    Then I am redirected to /search?affiliate=example.gov&query=ferry

  Scenario: An unknown affiliate
    When I visit /search?affiliate=nobody&query=ferry
    Then the page says "We can’t find that site"

  Scenario: The page as JSON
    When I visit /search.json?affiliate=example.gov&query=ferry
    Then the JSON at total is 2
    And the JSON at startrecord is 1
    And the JSON at endrecord is 2
    And the JSON at related is []
    When my request has the header Accept: application/json
    And I visit /search?affiliate=nobody&query=ferry
    Then the JSON at . is {"error": "affiliate not found"}

  Scenario Outline: The results API
    When I visit <path>?affiliate=example.gov&access_key=any%3D&query=schedule
    Then the JSON at query is "schedule"
    And the JSON at web is {"total": 1, "next_offset": null, "spelling_correction": null, "results": [{"title": "Ferry \ue000schedule\ue001", "url": "https://example.gov/ferry", "snippet": "Boats leave every hour.", "publication_date": "2020-02-03", "thumbnail_url": "https://example.gov/f.png"}]}
    And the body has '"text_best_bets":[],"graphic_best_bets":[],"health_topics":[],"job_openings":[],"federal_register_documents":[],"related_search_terms":[]'
    And the response has the header Access-Control-Allow-Origin: *

    Examples:
      | path                                   |
      | /api/v2/search/i14y                    |
      | /technology/searchgov/v2/results/i14y  |
      | /api/v2/search                         |

  Scenario Outline: Its parameters
    When I visit /api/v2/search/i14y?affiliate=example.gov&access_key=k&<parameters>
    Then the JSON at web.<field> is <value>

    Examples:
      | parameters                                                    | field                      | value                                                      |
      | query=boats&limit=2                                           | next_offset                | 2                                                          |
      | query=boats&limit=2&offset=1                                  | next_offset                | null                                                       |
      | query=boats&limit=2&offset=2                                  | results.#                  | 1                                                          |
      | query=boats&offset=1000                                       | total                      | 3                                                          |
      | query=dollars                                                 | results.0.snippet          | "...boats cost six \ue000dollars\ue001."                   |
      | query=fares&enable_highlighting=false                         | results.0.title            | "Ferry fares"                                              |
      | query=vessels                                                 | results.0.publication_date | null                                                       |
      | query=vessels                                                 | results.0.tags             | "absent"                                                   |
      | query=scheduel                                                | spelling_correction        | "schedule"                                                 |
      | query=boats&sort_by=date&enable_highlighting=false            | results.*.title            | ["Ferry schedule", "Ferry fares", "New boats"]             |
      | query=boats&sitelimit=example.gov/news                        | total                      | 1                                                          |
      | query_quote=boats+cost                                        | total                      | 1                                                          |
      | query_or=vessels+dollars                                      | total                      | 2                                                          |
      | query=boats&query_not=ferry                                   | total                      | 1                                                          |
      | query=boats&tags=PRESS,boats                                  | total                      | 2                                                          |
      | query=boats&tags=travel&audience=public                       | results.*.url              | ["https://example.gov/ferry"]                              |
      | query=boats&mime_type=application/pdf                         | results.*.url              | ["https://example.gov/fares.pdf"]                          |
      | query=boats&searchgov_custom1=north                           | total                      | 1                                                          |
      | query=boats&created_since=2025-01-01                          | results.*.url              | ["https://example.gov/fares.pdf"]                          |
      | query=boats&updated_until=2023-04-05                          | results.*.url              | ["https://example.gov/news/boats"]                         |
      | query=boats&filter=1&dc=7&routed=true&format=json&sort_by=odd | total                      | 3                                                          |

  Scenario: Facets are counted after all filters
    When I visit /api/v2/search/i14y?affiliate=example.gov&access_key=k&query=boats&include_facets=true&tags=travel&sort_by=date
    Then the JSON at web.include_facets is true
    And the JSON at web.results.*.mime_type is ["text/html", "application/pdf"]
    And the JSON at web.results.*.audience is ["Public", "Staff"]
    And the JSON at web.results.0.updated_date is "2025-06-14"
    And the JSON at web.aggregations.# is 6
    And the JSON at web.aggregations.3 is {"tags": [{"agg_key": "travel", "doc_count": 2}, {"agg_key": "boats", "doc_count": 1}]}
    And the JSON at web.aggregations.4.created.*.doc_count is [0, 1, 1]
    And the JSON at web.aggregations.5.changed.0 is {"agg_key": "Last Week", "doc_count": 1, "from": 1749340800000, "to": 1749988800000, "from_as_string": "6/8/2025", "to_as_string": "6/15/2025"}
    When I visit /api/v2/search/i14y?affiliate=example.gov&access_key=k&query=boats&include_facets=true&filetype=PDF
    Then the JSON at web.aggregations.1 is {"mime_type": [{"agg_key": "application/pdf", "doc_count": 1}]}

  Scenario: Best bets and routed queries
    Given the site is set up with:
      """
      best_bets: [{title: Buy tickets, url: "https://example.gov/buy", description: Pay online., keywords: [ferry]}]
      redirects: [{queries: [careers], url: "https://example.gov/jobs"}]
      """
    When I visit /api/v2/search/i14y?affiliate=example.gov&access_key=k&query=ferry
    Then the JSON at text_best_bets.*.description is ["Pay online."]
    When I visit /api/v2/search/i14y?affiliate=example.gov&access_key=k&query=ferry&offset=1
    Then the JSON at text_best_bets is []
    When I visit /api/v2/search/i14y?affiliate=example.gov&access_key=k&query=careers
    Then the JSON at . is {"route_to": "https://example.gov/jobs"}
    When I visit /search?affiliate=example.gov&query=careers
    Then I am redirected to https://example.gov/jobs
    When I visit /sayt?name=example.gov&q=ferr&extras=true
    Then the JSON at 0 is {"section": "default", "label": "ferry"}
    And the body has '{"section":"Recommended Pages","label":"Buy tickets","data":"https://example.gov/buy"}]'

  Scenario Outline: Its errors
    Given the site is set up with:
      """
      access_key: k=
      """
    When I visit /api/v2/search/i14y?<parameters>
    Then the response is a <status>
    And the JSON at errors is <errors>

    Examples:
      | parameters                                                      | status | errors                                                                                       |
      | affiliate=example.gov&access_key=k=&query=a                     | 200    | "absent"                                                                                     |
      |                                                                 | 400    | ["access_key must be present", "affiliate must be present", "a search term must be present"] |
      | affiliate=nobody&access_key=k=&query=a                          | 400    | ["affiliate not found"]                                                                      |
      | affiliate=no+body&access_key=k=&query=a                         | 400    | ["affiliate not found"]                                                                      |
      | affiliate=example.gov&access_key=wrong&query=a                  | 400    | ["access_key is invalid"]                                                                    |
      | affiliate=example.gov&access_key=k=&query=a&limit=51&offset=-1  | 400    | ["limit must be between 1 and 50", "offset must be between 0 and 1000"]                      |
      | affiliate=example.gov&access_key=k=&query=a&limit=0&offset=1001 | 400    | ["limit must be between 1 and 50", "offset must be between 0 and 1000"]                      |
      | affiliate=example.gov&access_key=k=&query=a&updated_since=1/2/3 | 400    | ["updated_since must be in YYYY-mm-dd format"]                                               |

  Scenario Outline: An outage is no empty answer
    Given the backend is down
    When I visit <target>
    Then the response is a 503

    Examples:
      | target                                                         |
      | /api/v2/search/i14y?affiliate=example.gov&access_key=k&query=a |
      | /sayt?name=example.gov&q=fer                                   |

  Scenario Outline: Type-ahead
    When I visit <target>
    Then the body is '<body>'
    And the response has the header Access-Control-Allow-Origin: *

    Examples:
      | target                                                        | body                               |
      | /sayt?name=example.gov&q=vess                                 | ["vessels"]                        |
      | /technology/searchgov/v1/suggestions?name=example.gov&q=vess  | ["vessels"]                        |
      | /sayt?name=example.gov&q=zzzz                                 | []                                 |
      | /sayt?name=example.gov&q=+                                    |                                    |
      | /sayt?name=nobody&q=vess                                      |                                    |
      | /sayt?name=example.gov&q=vess&callback=jQuery1_2.done         | jQuery1_2.done(["vessels"])        |
      | /sayt?name=example.gov&q=vess&callback=alert(1)//             | {"errors":["callback is invalid"]} |
      | /sayt?name=example.gov&q=vess&callback=f%0A                   | {"errors":["callback is invalid"]} |

  Scenario: The stock widget's script
    When I visit /javascripts/remote.loader.js
    Then the response has the header Content-Type: text/javascript
    And the body has 'usasearch_config'
