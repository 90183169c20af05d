Feature: Bring a site in
  In order to try search on my own site in a minute
  As a web manager
  I want to give a URL or a folder and nothing else

  Background:
    Given a web site with these files:
      | path         | body                                                                                       |
      | index.html   | <nav><a href=jobs.html>Careers</a> <a href=permits.html>Permits</a></nav><p>Welcome ashore |
      | jobs.html    | <title>Work here</title><main>Careers on the water. <a href=draft.html>More</a></main>     |
      | permits.html | <title>Permits</title><p>Apply here.<h2 id=fees>Fees</h2><p>A mooring costs little.        |
      | draft.html   | <meta name=robots content=noindex><p>Careers to be announced                               |

  Scenario Outline: Only a page's own text is found, and results link to sections
    When I <add> the web site
    Then the run reports "3 added, 0 changed, 0 unchanged, 0 removed, 1 skipped (1 noindex)"
    And on the web site, "careers" leads only to /jobs.html
    And on the web site, "mooring" leads only to /permits.html#fees

    Examples:
      | add                |
      | crawl              |
      | read the folder of |

  Scenario: A crawl gives the same pages as the folder
    Given I read the folder of the web site
    When I crawl the web site
    Then the run reports "0 added, 0 changed, 3 unchanged"

  Scenario Outline: A page that is gone leaves the index
    Given I <add> the web site
    And the web site loses jobs.html
    When I <add> the web site
    Then the run reports "2 unchanged, 1 removed"
    And on the web site, "careers" leads only to nothing

    Examples:
      | add                 |
      | crawl               |
      | prune the folder of |

  Scenario Outline: A run that finds nothing removes nothing
    Given I <add> the web site
    And the web site loses index.html, jobs.html, permits.html
    When I <add> the web site
    Then I am told "<why>"
    And on the web site, "careers" leads only to /jobs.html

    Examples:
      | add                 | why                           |
      | crawl               | some input was faulty         |
      | prune the folder of | would remove 3 of its 3 pages |
