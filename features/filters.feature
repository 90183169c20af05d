Feature: Filter and count pages
  In order to narrow a long list of results
  As a visitor
  I want to see how many pages each filter would leave, and the newest first

  Background:
    Given these pages:
      | url                             | content     | language | type | tags        | changed    |
      | example.gov/news/2024/fares     | ferry fares | en       | html | Boats, Fees | 2024-03-09 |
      | example.gov/news/2023/dock      | ferry dock  | en       | pdf  | Boats       | 2023-11-30 |
      | example.gov/newsroom/press      | ferry press | en       | html |             |            |
      | port.example.gov/es/tarifas     | ferry       | es-MX    | pdf  | Fees        | 2024-07-01 |
      | port.example.gov/forms/moorings | moorings    | en       | pdf  | Boats       | 2022-01-05 |

  Scenario Outline: <rule>
    Given I keep only the pages with "<filter>"
    When I search for "ferry"
    Then I find <results>

    Examples:
      | rule                           | filter                        | results                                      |
      | By host                        | host:port.example.gov         | port.example.gov/es/tarifas                  |
      | A path is a whole folder       | path:/news                    | /news/2024/fares, /news/2023/dock            |
      | A language includes its forms  | language:es                   | port.example.gov/es/tarifas                  |
      | By date                        | changed:2023-11..2024-03      | /news/2024/fares, /news/2023/dock            |
      | Values of one kind are a union | changed:2023, changed:2024-07 | /news/2023/dock, port.example.gov/es/tarifas |
      | Kinds are an intersection      | type:pdf, tags:boats          | /news/2023/dock                              |
      | An unknown value               | tags:trains                   | nothing                                      |

  Scenario Outline: Without words, a search lists what passes
    Given I <narrow> the pages with "type:pdf"
    When I search for "<query>"
    Then I find <results>

    Examples:
      | narrow        | query  | results                                                                       |
      | keep only     | -ferry | port.example.gov/forms/moorings                                               |
      | search within |        | /news/2023/dock, port.example.gov/es/tarifas, port.example.gov/forms/moorings |

  Scenario Outline: Counts by <kind>
    Given I count the pages by <kind>
    When I search for "ferry"
    Then the counts by <kind> are <counts>

    Examples:
      | kind              | counts                                                            |
      | host              | example.gov 3, port.example.gov 1                                 |
      | path              | example.gov/news 2, example.gov/newsroom 1, port.example.gov/es 1 |
      | path:/news        | example.gov/news/2023 1, example.gov/news/2024 1                  |
      | language          | en 3, es 1                                                        |
      | type              | html 2, pdf 2                                                     |
      | tags              | boats 2, fees 2                                                   |
      | changed           | 2024 2, 2023 1                                                    |
      | changed:2024-04.. | 2024-04.. 1                                                       |

  Scenario: A kind's own filter narrows the other counts, and not its own
    Given I keep only the pages with "type:pdf"
    And I count the pages by type, language
    When I search for "ferry"
    Then the total is 2
    And the counts by type are html 2, pdf 2
    And the counts by language are en 1, es 1

  Scenario: Newest first, and pages without a date last
    Given I want the newest pages first
    When I search for "ferry"
    Then the results are port.example.gov/es/tarifas, /news/2024/fares, /news/2023/dock, /newsroom/press

  Scenario: A date that cannot be read
    Given I keep only the pages with "changed:yesterday"
    When I search for "ferry"
    Then I am told "must be like 2024, 2024-03, 2024-03-09 or FROM..TO"
