Feature: Forgive how I type
  In order to get what I came for
  As a visitor
  I want my slips corrected and my words completed from the site's own

  Background:
    Given these pages:
      | url       | title                 | content                                        | language |
      | /passport | Renew a passport      | Passport renewal takes six weeks. Use DS-82.   |          |
      | /jobless  | Unemployment benefits | File a weekly claim for 2024.                  |          |
      | /boats    | Boat ramps            | A marine patrol checks each boat.              |          |
      | /coats    | Winter coats          | Give a coat to the shelter. Any coat will do.  |          |
      | /drive    | Coat drive            | Bring a coat and your password for the locker. |          |
      | /credito  | Ayuda                 | Solicite el crédito.                           | es       |

  Scenario Outline: With no results, the correction is searched
    When I search for "<typed>"
    Then the first result is <page>
    And the answer says that it corrected to "<corrected>"

    Examples:
      | typed                                    | corrected                                 | page      |
      | pasport                                  | passport                                  | /passport |
      | unemploimnt                              | unemployment                              | /jobless  |
      | passportrenewal                          | passport renewal                          | /passport |
      | unemploy ment                            | unemployment                              | /jobless  |
      | marine goat                              | marine boat                               | /boats    |
      | winter goat                              | winter coat                               | /coats    |
      | "pasport renewal" -boat                  | "passport renewal" -boat                  | /passport |
      | credtio                                  | crédito                                   | /credito  |
      | how many weeks does pasport renewal take | how many weeks does passport renewal take | /passport |

  Scenario Outline: Numbers and identifiers are never corrected
    When I search for "<typed>"
    Then the results are nothing

    Examples:
      | typed |
      | 2025  |
      | DS-83 |

  Scenario: I can insist on what I typed
    Given I insist on my spelling
    When I search for "pasport"
    Then the results are nothing

  Scenario: A far commoner word is offered
    Given 20 numbered pages about passport
    And these pages:
      | url   | content             |
      | /typo | Bring your pasport. |
    When I search for "pasport"
    Then the results are /typo
    And the answer says that it offers "passport"

  Scenario Outline: When no page has it all, the query is relaxed
    When I search for "<typed>"
    Then I find <pages>
    And the answer says that it relaxed "<what>"

    Examples:
      | typed              | what   | pages             |
      | "renewal passport" | phrase | /passport         |
      | passport patrol    | words  | /passport, /boats |

  Scenario Outline: Type-ahead
    When I type "<typed>"
    Then I am suggested "<suggestions>"

    Examples:
      | typed     | suggestions                          |
      | pass      | passport, password, renew a passport |
      | Renew a p | renew a passport                     |
      | coat pass | coat password                        |
      | unemply   | unemployment, unemployment benefits  |
      | wintr co  | winter coat, winter coats            |
      | ds-8      | ds-82                                |
      | zzz       |                                      |
