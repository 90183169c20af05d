Feature: Search a whole domain
  In order to offer search for an entire domain
  As a partner
  I want my subdomains combined into one search

  Background:
    Given these pages:
      | url               | title           |
      | va.gov/a          | Benefits home   |
      | www.va.gov/b      | Health benefits |
      | alice.va.gov/c    | Burial benefits |
      | alice.va.gov/d    | Loan benefits   |
      | nova.gov/e        | Star benefits   |
      | ann.github.io/f   | Ann's benefits  |
      | ben.github.io/g   | Ben's benefits  |
      | www.example.gov/h | More benefits   |
    And the pages are packed

  Scenario Outline: A domain has its root host and its subdomains, and no others
    When I search <site> for "benefits"
    Then I find <pages>

    Examples:
      | site          | pages                                                  |
      | va.gov        | va.gov/a, www.va.gov/b, alice.va.gov/c, alice.va.gov/d |
      | alice.va.gov  | alice.va.gov/c, alice.va.gov/d                         |
      | nova.gov      | nova.gov/e                                             |
      | ann.github.io | ann.github.io/f                                        |

  Scenario: The root host can be searched alone
    Given I want only the host va.gov
    When I search va.gov for "benefits"
    Then I find va.gov/a

  Scenario: A public suffix is not a domain
    When I search github.io for "benefits"
    Then I am told "no site"

  Scenario: A domain with one host costs no second copy
    When I search example.gov for "benefits"
    Then I find www.example.gov/h
    And the domain example.gov has no file of its own

  Scenario: A new subdomain joins
    When I store these pages:
      | url                | title         |
      | blog.example.gov/i | Some benefits |
    And I search example.gov for "benefits"
    Then I find www.example.gov/h, blog.example.gov/i

  Scenario: A deleted page leaves its host and its domain
    When I delete the page alice.va.gov/c
    And I search alice.va.gov for "benefits"
    Then I find alice.va.gov/d
    When I search va.gov for "benefits"
    Then I find va.gov/a, www.va.gov/b, alice.va.gov/d

  Scenario: An emptied host leaves its domain
    When I delete the page www.va.gov/b
    And I search www.va.gov for "benefits"
    Then I find nothing
    When I search va.gov for "benefits"
    Then I find va.gov/a, alice.va.gov/c, alice.va.gov/d

  Scenario: A domain is emptied with its last host
    When I delete the page www.example.gov/h
    And I search example.gov for "benefits"
    Then I find nothing

  Scenario Outline: A group has hosts and domains, each page once
    Given the group friends has the members <members>
    When I search friends for "benefits"
    Then I find <pages>

    Examples:
      | members                            | pages                                                  |
      | www.va.gov, example.gov, later.gov | www.va.gov/b, www.example.gov/h                        |
      | alice.va.gov, va.gov               | va.gov/a, www.va.gov/b, alice.va.gov/c, alice.va.gov/d |
      | nova.gov                           | nova.gov/e                                             |
      | later.gov                          | nothing                                                |

  Scenario: A deleted group is no longer a site
    Given the group friends has the members www.va.gov, nova.gov
    And the pages are packed
    When the group friends is deleted
    And I search friends for "benefits"
    Then I am told "no site"
