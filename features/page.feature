Feature: The results page
  In order to give my visitors search
  As a partner
  I want a page that explains itself and works without JavaScript

  Background:
    Given these pages:
      | url        | title            | content                     | language | type | tags   | changed    | heading | anchor  | section                 |
      | /ferry     | Ferry schedule   | Boats leave hourly.         | en       | html | Travel | 2024-03-09 | Refunds | refunds | We refund late tickets. |
      | /fares.pdf | Ferry fares      | The ferry costs six pounds. | en       | pdf  | Money  | 2025-01-02 |         |         |                         |
      | /es/barcos | Barcos y horario | El ferry sale cada hora.    | es       | html | Travel | 2023-05-06 |         |         |                         |

  Scenario: A result
    When I visit /search?site=example.gov&q=fares
    Then the page says "1 result for “fares”"
    And the page says "Ferry fares PDF example.gov/fares.pdf January 2, 2025 The ferry costs six pounds."
    And the body has 'Ferry <mark>fares</mark>'

  Scenario: A link to the section that matched
    When I visit /search?site=example.gov&q=late+tickets
    Then the page says "Jump to Refunds"
    And the body has 'href="https://example.gov/ferry#refunds"'

  Scenario: Spelling
    When I visit /search?site=example.gov&q=scheduel
    Then the page says "Showing results for schedule. Search instead for scheduel."
    And the page lists /ferry
    When I click "scheduel"
    Then the page says "No results for “scheduel”"
    And the page says "Check your spelling"

  Scenario: Fewer words
    When I visit /search?site=example.gov&q=hourly+pounds
    Then the page says "No page has all of your words"

  Scenario: Filters
    When I visit /search?site=example.gov&q=ferry
    And I tick "Travel 2" and apply the filters
    Then the page lists /ferry, /es/barcos
    When I tick "Español 1" and apply the filters
    Then the page lists /es/barcos
    When I click "Remove Language: Español"
    And I tick "Money 1" and apply the filters
    Then the page lists /ferry, /es/barcos, /fares.pdf

  Scenario: A filter that leaves nothing can be cleared
    When I visit /search?site=example.gov&q=schedule&filter=type:pdf
    Then the page lists nothing
    When I click "Search without filters"
    Then the page lists /ferry

  Scenario: Sorting
    When I visit /search?site=example.gov&q=ferry
    And I click "Newest"
    Then the page lists /fares.pdf, /ferry, /es/barcos in that order

  Scenario: Paging
    Given 23 numbered pages about buoys
    When I visit /search?site=example.gov&q=buoys
    And I click "Next"
    Then the page says "23 results for “buoys” Showing 11 to 20"
    When I click "3"
    Then the page lists /n0021, /n0022, /n0023 in that order
    When I visit /search?site=example.gov&q=buoys&page=99999999999999999999
    Then I am redirected to /search?page=3&q=buoys&site=example.gov

  Scenario: Spanish
    Given the site is set up with:
      """
      language: es
      """
    When I visit /search?site=example.gov&q=barcos
    Then the page says "1 resultado para “barcos”"
    And the page says "6 de mayo de 2023"
    And the body has '<html lang="es">'

  Scenario: The home page lists the sites
    When I visit /
    Then the page says "example.gov 3 pages"
    When I click "example.gov"
    And I submit "fares" in the search box
    Then the page lists /fares.pdf

  Scenario Outline: A fault never looks like no results
    When I visit <target>
    Then the response is a <status>
    And the page says "<message>"

    Examples:
      | target                                       | status | message                 |
      | /search?site=other.gov&q=ferry               | 404    | We can’t find that site |
      | /search?site=no+such+thing                   | 404    | We can’t find that site |
      | /search?q=ferry                              | 404    | We can’t find that site |
      | /elsewhere                                   | 404    | We can’t find that page |
      | /search?site=example.gov&q=ferry&filter=x:y  | 400    | "x" is not a kind       |
      | /search?site=example.gov&q=ferry&limit=101   | 400    | limit is 101            |

  Scenario: The backend is down
    Given the backend is down
    When I visit /search?site=example.gov&q=ferry
    Then the response is a 503
    And the page says "Search isn’t available right now"
    And the body has 'value="ferry"'

  Scenario: Markup stays text
    Given these pages:
      | url         | title            | content                   | tags       | heading    | anchor   | section         |
      | /x?<i>a</i> | <i>slanted</i>   | Some <i>slanted</i> &amp; | <i>tag</i> | <i>how</i> | "><i>    | Use a protractor |
    And the site is set up with:
      """
      name: <i>Office</i>
      alert: <i>Closed</i>
      header_links: [{title: <i>Home</i>, url: 'https://example.gov/"><i>'}]
      collections: [{name: <i>Tab</i>, folders: [/news]}]
      best_bets: [{title: <i>slanted</i>, description: <i>Best</i>, url: 'https://example.gov/"><i>'}]
      """
    When I visit /search?site=example.gov&q=%22%3E%3Ci%3Eslanted%3C/i%3E&filter=tags:%3Ci%3Etag%3C/i%3E
    Then the page has no i
    And the page says "Some <i>slanted</i> &amp;"
    And the page says "<i>Office</i>"
    And the response has the header Content-Security-Policy: default-src 'none'; script-src 'self';
    When I visit /search?site=example.gov&q=protractor
    Then the page has no i
    And the page says "Jump to <i>how</i>"
