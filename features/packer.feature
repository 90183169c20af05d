@clock
Feature: Keep every pack current
  In order to have search stay fresh without my doing anything
  As a partner
  I want my changes packed once they stop, and not once each

  Background:
    Given a packer is running, with a quiet period of 3s and a maximum wait of 1m

  Scenario: A burst of 1,000 pings makes one build
    When I store 1000 pages of www.va.gov, one every 10ms
    And 2s pass
    Then www.va.gov has been packed 0 times
    When 5m pass
    Then www.va.gov has been packed 1 time

  Scenario: Endless pings still make a build
    When I store 130 pages of www.va.gov, one every 1s
    Then www.va.gov has been packed 2 times

  Scenario: A ping during a build makes another
    Given a build takes 10s
    When I store 1 page of www.va.gov, one every 5s
    And I store 1 page of www.va.gov, one every 5m
    Then www.va.gov has been packed 2 times
    When I search www.va.gov for "news"
    Then the total is 2

  Scenario: A busy host does not hold up a quiet one
    When I store 1 page of alice.va.gov, one every 1s
    And I store 4 pages of www.va.gov, one every 1s
    Then alice.va.gov has been packed 1 time
    And www.va.gov has been packed 0 times

  Scenario: Each host's pack resets its domain's timer
    When I store 1 page of alice.va.gov, one every 2s
    And I store 1 page of bob.va.gov, one every 2s
    And I store 1 page of va.gov, one every 7s
    Then va.gov has been overpacked 1 time
    When I search va.gov for "news"
    Then the total is 3

  Scenario: A page stored by another process, with no broker, is found
    Given I store 1 page of www.va.gov, one every 1m
    When I store these pages:
      | url          | title     |
      | bob.va.gov/a | More news |
    And 10s pass
    And I search va.gov for "news"
    Then the total is 2
