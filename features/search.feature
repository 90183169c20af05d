Feature: Search a site
  In order to find a page
  As a visitor
  I want the pages that have my words, best first

  Background:
    Given these pages:
      | url      | title           | content                                      |
      | /permits | Harbor permits  | A mooring permit lasts a year.               |
      | /ferry   | Ferry timetable | Ferries leave the harbor hourly. No permits. |
      | /legal   | Legal forms     | File a power of attorney with the clerk.     |
      | /grid    | Power outages   | The attorney for the utility spoke.          |

  Scenario Outline: Operators
    When I search for "<query>"
    Then the results are <results>

    Examples:
      | query                         | results          |
      | permits                       | /permits, /ferry |
      | mooring harbor                | /permits         |
      | "power of attorney"           | /legal           |
      | harbor -ferry                 | /permits         |
      | moor*                         | /permits         |
      | @                             | nothing          |
      | harbor OR "permit             | /permits, /ferry |
      | site:example.gov/ferry harbor | /ferry           |
      | filetype:pdf harbor           | nothing          |

  Scenario: The page with the very title comes first
    Given these pages:
      | url      | title           | content                                                |
      | /minutes | Meeting minutes | Power outages rose. Staff report on power outages too. |
    When I search for "power outages"
    Then the results are /grid, /minutes

  Scenario: The word as typed outranks its stem
    Given these pages:
      | url     | title     | content                               |
      | /clinic | Hospitals | Each hospital lists nearby hospitals. |
      | /grants | Grants    | Hospitality firms may apply.          |
    When I search for "hospitality"
    Then the results are /grants, /clinic

  Scenario: A question needs none of its words in particular
    When I search for "how long does a mooring permit for a small sailing boat last"
    Then the first result is /permits
    And the answer has no notice

  Scenario: A stop word is not required
    When I search for "what is the mooring"
    Then the results are /permits
    And the answer has no notice

  Scenario: The snippet is the best passage, with a link to its section
    Given these pages:
      | url   | title | content           | heading   | anchor | section                  |
      | /fees | Fees  | Fees rise yearly. | Dry docks | dry    | A dry dock costs double. |
    When I search for "dock costs"
    Then the snippet is "A dry [dock] [costs] double."
    And it links to /fees#dry

  Scenario: A match in the title alone shows the description
    Given these pages:
      | url    | title | description        | content      |
      | /tides | Tides | When the sea rises | See a table. |
    When I search for "tides"
    Then the snippet is "When the sea rises"

  Scenario: Equal pages keep their order from one page of results to the next
    Given these pages:
      | url | title |
      | /?3 | Kelp  |
      | /?1 | Kelp  |
      | /?2 | Kelp  |
    And I want 2 results after the first 1
    When I search for "kelp"
    Then the results are /?2, /?3
    And the total is 3

  Scenario: A score can be explained
    Given I want explanations
    When I search for "harbor permits"
    Then the score is made of proximity, title coverage, title harbor permits, word harbor, word permits

  Scenario: An emptied site has no results and no suggestions
    Given these pages:
      | url            | title |
      | old.example/go | Kelp  |
    And the pages are packed
    And I delete the page old.example/go
    When I search old.example for "kelp"
    Then the results are nothing
    When I type "ke" on old.example
    Then I am suggested ""

  Scenario Outline: Limits
    Given I want <limit> results after the first <offset>
    When I search for "harbor"
    Then I am told "<message>"

    Examples:
      | limit | offset | message                                      |
      | 101   | 0      | limit is 101, and must be from 1 to 100      |
      | 10    | 10001  | offset is 10001, and must be from 0 to 10000 |
