Feature: Site settings
  In order to shape what my visitors find
  As a partner
  I want one file of settings that every search of my site obeys at once

  Background:
    Given these pages:
      | url            | title              | content                     | language | tags    |
      | /ferry         | Ferry schedule     | Boats leave hourly.         | en       | travel  |
      | /ferry/fares   | Ferry fares        | Boats cost six dollars.     | en       | travel  |
      | /news/boats    | New boats          | Two were launched.          | en       | press   |
      | /drafts/merger | Zeppelin merger    | Boats will be sold.         | en       | secrets |
      | /drafts-policy | Policy on drafts   | Boats of deep draft.        | en       | rules   |
      | /es/barcos     | Horario de barcos  | Boats, o barcos, cada hora. | es       | travel  |

  Scenario: A page is hidden with no repack
    Given the site is being served
    When the site is set up with:
      """
      hidden: [https://example.gov/ferry, /drafts/*]
      """
    And the server looks at the bucket again
    And I search for "boats"
    Then I find /ferry/fares, /news/boats, /drafts-policy, /es/barcos
    When I visit /api/v1/search?site=example.gov&q=boats&count=tags
    Then the JSON at counts.tags.*.id is ["travel", "press", "rules"]
    And the JSON at counts.tags.0.count is 2

  Scenario Outline: A page that its host or domain hides is hidden from every site
    Given these pages:
      | url                | title           | content |
      | www.usa.gov/secret | Quadrant permit | Permit. |
      | www.usa.gov/open   | Open permit     | Permit. |
      | vote.usa.gov/open  | Voting permit   | Permit. |
    And the group friends has the members usa.gov, example.gov
    And <owner> is set up with:
      """
      hidden: [<hidden>]
      """
    When I search www.usa.gov for "permit"
    Then I find www.usa.gov/open
    When I search usa.gov for "permit"
    Then I find www.usa.gov/open, vote.usa.gov/open
    When I visit /api/v1/search?site=friends&q=permit&count=host
    Then the JSON at counts.host.*.count is [1, 1]
    When I visit /api/v1/suggest?site=friends&q=qua
    Then the body lacks 'uadrant'

    Examples:
      | owner       | hidden             |
      | www.usa.gov | www.usa.gov/secret |
      | www.usa.gov | /secret            |
      | usa.gov     | www.usa.gov/secret |
      | usa.gov     | /secret/*          |

  Scenario Outline: No site hides another's page from others
    Given these pages:
      | url                  | title           |
      | www.usa.gov/zeppelin | Zeppelin permit |
      | vote.usa.gov/open    | Voting          |
    And <other> is set up with:
      """
      {hidden: [www.usa.gov/zeppelin, /zeppelin], members: <members>}
      """
    When I search usa.gov for "permit"
    Then I find www.usa.gov/zeppelin

    Examples:
      | other        | members   |
      | friends      | [usa.gov] |
      | vote.usa.gov | []        |
      | example.gov  | []        |
      | gov          | []        |

  Scenario: A group that drops a member does not reveal its pages before it is repacked
    Given the group friends has the members example.gov
    And the site is set up with:
      """
      hidden: [/drafts/*]
      """
    And the pages are packed
    And the group friends has the members usa.gov
    When a server starts with no repack
    And I search friends for "zeppelin"
    Then I find nothing

  Scenario Outline: Nothing gives a hidden page or the key away
    Given the site is set up with:
      """
      access_key: zeppelin-key
      hidden: [/drafts/*]
      best_bets: [{title: Zeppelin news, url: "https://example.gov/drafts/merger", keywords: [boats]}]
      redirects: [{queries: [zeppelin plans, boats], url: "https://example.gov/drafts/merger"}]
      """
    When I visit <target>
    Then the response is a 200
    And the body lacks 'eppelin'
    And the body lacks 'merger'

    Examples:
      | target                                                  |
      | /api/v1/search?site=example.gov&q=boats                 |
      | /api/v1/search?site=EXAMPLE.gov.&filter=path:/drafts    |
      | /api/v1/search?site=example.gov&q=zepelin               |
      | /api/v1/suggest?site=example.gov&q=zep                  |
      | /api/v1/suggest?site=example.gov&q=zepeli               |
      | /api/v1/sites/example.gov                               |
      | /search?site=example.gov&q=boats                        |
      | /sayt?name=example.gov&q=zep&extras=true                |

  Scenario Outline: A fault in the bucket reveals nothing
    Given the site is set up with:
      """
      hidden: [/drafts/*]
      """
    And the site is being served
    When <fault>
    And the server looks at the bucket again
    And I search for "zeppelin"
    Then I find nothing

    Examples:
      | fault                              |
      | someone breaks the stored settings |
      | the stored settings vanish         |

  Scenario: A new server does not guess at broken settings
    When someone breaks the stored settings
    And I search for "zeppelin"
    Then I am told "the site's settings cannot be read"
    When I visit /api/v1/suggest?site=example.gov&q=zep
    Then the response is a 503
    When the group friends has the members example.gov
    And I search friends for "zeppelin"
    Then I am told "store those of example.gov again"

  Scenario Outline: A site is narrowed
    Given the site is set up with:
      """
      <setting>
      """
    When I search for "boats"
    Then I find <pages>

    Examples:
      | setting                             | pages                             |
      | folders: [/ferry, example.gov/news] | /ferry, /ferry/fares, /news/boats |
      | language: es                        | /es/barcos                        |

  Scenario: Collections are tabs
    Given the site is set up with:
      """
      collections: [{name: News, folders: [/news]}]
      """
    When I visit /search?site=example.gov&q=boats
    And I click "News"
    Then the page lists /news/boats
    When I submit "fares" in the search box
    Then the page lists nothing
    When I click "Search the whole site"
    Then the page lists /ferry/fares
    When I visit /api/v1/search?site=example.gov&q=boats&collection=other
    Then the response is a 400

  Scenario: Words to choose from are no part of what was typed
    Given the site is set up with:
      """
      best_bets: [{title: Buy tickets, url: "https://example.gov/buy", keywords: [ferry]}]
      """
    When I visit /api/v1/search?site=example.gov&q=feryy&any=hourly+dollars
    Then the JSON at total is 2
    And the JSON at corrected is "ferry"
    And the JSON at best_bets.*.title is ["Buy tickets"]

  Scenario: Synonyms
    Given the site is set up with:
      """
      synonyms: [[schedule, time table]]
      """
    When I search for "time table"
    Then I find /ferry

  Scenario Outline: Best bets
    Given the site is set up with:
      """
      best_bets:
        - {title: Buy tickets, url: "https://example.gov/buy", description: Pay for a ferry trip.}
        - {title: Ferry alerts, url: "https://example.gov/alerts", keywords: [ferry, storm delay], keywords_only: true}
        - {title: Ferry jobs, url: "https://example.gov/jobs"}
        - {title: Regatta, url: "https://example.gov/past", end: 2020-01-01}
        - {title: Regatta, url: "https://example.gov/future", start: 2999-01-01}
        - {title: Regatta, url: "https://example.gov/off", inactive: true}
        - {title: Regatta now, url: "https://example.gov/now", start: 2020-01-01, end: 2999-01-01}
      """
    When I visit /api/v1/search?site=example.gov&q=<query>
    Then the JSON at best_bets.*.title is <titles>

    Examples:
      | query             | titles                          |
      | ferry             | ["Ferry alerts", "Buy tickets"] |
      | Storm+Delay!      | ["Ferry alerts"]                |
      | the+ferry+ticket  | ["Buy tickets"]                 |
      | regatta           | ["Regatta now"]                 |
      | storm             | "absent"                        |
      | alerts            | "absent"                        |
      | ferry&offset=10   | "absent"                        |

  Scenario: Best bets from Search.gov update those with their URL
    Given the site is set up with:
      """
      name: Harbor Office
      best_bets: [{title: Old title, url: "https://example.gov/buy", keywords: [passes]}]
      """
    When I import these best bets:
      """
      Title,URL,Description,StartDate,EndDate,Keywords,Match_Keywords_Only,Status
      Buy tickets,https://example.gov/buy,Pay online.,1-Jul-14,,"passes, fares",1,
      """
    And I visit /search?site=example.gov&q=passes
    Then the page says "Harbor Office"
    And the page says "Buy tickets example.gov/buy Pay online."
    And the body lacks 'Old title'

  Scenario: A query redirects, unless the visitor comes from its target
    Given the site is set up with:
      """
      redirects: [{queries: [ferry tickets], url: "https://tickets.example.gov/"}]
      """
    When I visit /search?site=example.gov&q=Ferry++Tickets
    Then I am redirected to https://tickets.example.gov/
    When I visit /api/v1/suggest?site=example.gov&q=fer
    Then the JSON at suggestions.0 is "ferry tickets"
    When I visit /search?site=example.gov&q=ferry&redirect=https://elsewhere.example/
    Then the response is a 200
    When my request has the header Referer: https://tickets.example.gov/
    And I visit /search?site=example.gov&q=ferry+tickets
    Then the response is a 200

  Scenario: A mistake is named with its line, and changes nothing
    Given the site is set up with:
      """
      hidden: [/drafts/*]
      """
    When I try to set the site up with:
      """
      name: Harbor Office
      hiden: [/drafts/*]
      """
    Then I am told "line 2: unknown key "hiden""
    When I search for "zeppelin"
    Then I find nothing
