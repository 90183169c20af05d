Feature: A cluster
  In order to serve thousands of sites from machines with small disks
  As a developer
  I want packs placed by space, and queries that survive failures

  Background:
    Given 4 sites of 3 pages about benefits

  Scenario: Each pack gets two copies
    Given the servers A, B, C
    And a router
    When the cluster has settled
    Then every pack has 2 copies
    And every server holds a pack
    And every site answers

  Scenario: A dead server's packs are placed again
    Given the servers A, B, C
    And a router
    And the cluster has settled
    And visitors keep searching
    When the server A dies
    Then the server A is soon dead
    And every pack has 2 copies
    And no visitor saw a failure

  Scenario: A frozen server is passed over, and takes load again when it thaws
    Given the servers A, B
    And a router
    And the cluster has settled
    And visitors keep searching
    When the server A freezes
    Then every site answers
    When the server A thaws
    Then every pack has 2 copies
    And no visitor saw a failure

  Scenario: A new server takes load, and one that stops drains first
    Given the servers A
    And a router that keeps 1 copy
    And the cluster has settled
    And visitors keep searching
    When the server B starts
    Then every server holds a pack
    When the server A is told to stop
    Then every site answers
    And no visitor saw a failure

  Scenario: A second router plans when the first stops
    Given the servers A, B
    And a router
    And another router
    And the cluster has settled
    When the router that plans stops
    And I store these pages:
      | url           | title   |
      | new.example/a | Passport |
    And the pages are packed
    Then a search of new.example for "passport" soon finds new.example/a

  Scenario: Servers keep the last plan when the routers vanish
    Given the servers A, B
    And a router that keeps 1 copy
    And every server holds a pack
    And the cluster has settled
    And a router that only watches
    When the router that plans stops
    And I store these pages:
      | url                | title    |
      | site1.example/new  | Passport |
    And the pages are packed
    Then a search of site1.example for "passport" soon finds site1.example/new
    And every pack has 1 copy

  Scenario: A burst of packs never overfills a server
    Given the servers A, B with room for 3 small packs
    And a router
    When 12 sites of 3 pages about benefits
    Then the status soon says "not placed: no server has room for it"
    And no server ever held more than its space

  Scenario: A pack with no room beside it is updated by moving
    Given a site big.example in one file
    And the servers A, B with room for 170% of big.example
    And a router
    And a search of big.example for "page7" soon finds big.example/7
    And visitors keep searching big.example
    When big.example gains a page
    Then a search of big.example for "passport" soon finds big.example/new
    And no visitor saw a failure

  Scenario: A site that nobody holds is an error, not an empty list
    Given a router
    When I search site1.example for "benefits"
    Then I am told "unavailable: no server holds the pack of site1.example"
    And the status soon says "no server is up"

  Scenario: A domain answers without a gap while it gains an overpack
    Given these pages:
      | url               | title    |
      | www.example.gov/a | Benefits |
    And the pages are packed
    And the servers A, B
    And a router that keeps 1 copy
    And the cluster has settled
    And visitors keep searching example.gov
    When I store these pages:
      | url                | title    |
      | news.example.gov/b | Passport |
    And the pages are packed
    Then a search of example.gov for "passport" soon finds news.example.gov/b
    And no visitor saw a failure

  Scenario: A site too large for one server answers as a single pack would
    Given a site big.example that is split into parts
    And the servers A, B, C with room for 90% of big.example
    And a router that keeps 1 copy
    When the cluster has settled
    Then big.example is spread over several servers
    And big.example answers through the router as one pack does
    When visitors keep searching big.example
    And big.example gains a page
    Then a search of big.example for "passport" soon finds big.example/new
    And no visitor saw a failure

  Scenario: A missing part is an error, never a shorter list
    Given a site big.example that is split into parts
    And the servers A, B with room for 70% of big.example
    And a router that keeps 1 copy
    And a search of big.example for "page7" soon finds big.example/7
    When the server A dies
    And I search big.example for "benefits"
    Then I am told "unavailable"

  @broker
  Scenario: Messages alone carry a new page to the results page, before and after the broker restarts
    Given every role polls once an hour
    And a packer, the servers A, B and a router
    Then a new page soon reaches the results page
    When the broker stops
    And the broker starts
    Then a new page soon reaches the results page
    And a new page soon reaches the results page

  @broker
  Scenario: Polling alone carries a new page while the broker is down
    Given a packer, the servers A, B and a router
    When the broker stops
    Then a new page soon reaches the results page
    And the broker starts
