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
      | query               | results          |
      | permits             | /permits, /ferry |
      | mooring harbor      | /permits         |
      | "power of attorney" | /legal           |
      | harbor -ferry       | /permits         |
      | moor*               | /permits         |
      | @                   | nothing          |
