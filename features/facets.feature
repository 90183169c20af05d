Feature: Search one kind of entity, narrowed by the others
  In order to compare networks
  As an analyst
  I want to find locations, client ISPs and transit ISPs by name,
  and be offered only those that have data with what I already chose

  Background:
    Given a facet set with the flags "--kind location=city:city_name --parent location=country:country_name --kind client=client:client_name --kind transit=transit:transit_name --weight tests":
      """
      city,city_name,country,country_name,client,client_name,transit,transit_name,tests
      nyc,New York,us,United States,AS701,Verizon,AS3356,Level 3,40
      nyc,New York,us,United States,AS7922,Comcast,AS174,Cogent,30
      sea,Seattle,us,United States,AS7922,Comcast,AS3356,Level 3,20
      cle,Cleveland,us,United States,AS702,Verizon,,,9
      lon,London,gb,United Kingdom,AS2856,BT,AS174,Cogent,25
      lon,London,gb,United Kingdom,AS701,Verizon,AS1299,Telia,2
      yxu,London,ca,Canada,AS812,Rogers,AS1299,Telia,3
      yyt,St. John's,ca,Canada,AS812,Rogers,AS174,Cogent,4
      lev,Lévis,ca,Canada,AS812,Rogers,AS3356,Level 3,1
      """

  Scenario Outline: The nine combinations
    When I look for a <kind> with "<filter>"
    Then I am offered <values>

    Examples:
      | kind     | filter         | values                                                                 |
      | location |                | us 99, nyc 70, lon 27, gb 27, sea 20, cle 9, ca 8, yyt 4, yxu 3, lev 1 |
      | location | client:AS7922  | us 50, nyc 30, sea 20                                                  |
      | location | transit:AS1299 | ca 3, yxu 3, lon 2, gb 2                                               |
      | client   |                | AS7922 50, AS701 42, AS2856 25, AS702 9, AS812 8                       |
      | client   | location:nyc   | AS701 40, AS7922 30                                                    |
      | client   | transit:AS174  | AS7922 30, AS2856 25, AS812 4                                          |
      | transit  |                | AS3356 61, AS174 59, AS1299 5                                          |
      | transit  | location:lon   | AS174 25, AS1299 2                                                     |
      | transit  | client:AS701   | AS3356 40, AS1299 2                                                    |

  Scenario Outline: <rule>
    When I look for a client with "<filter>"
    Then I am offered <values>

    Examples:
      | rule                                         | filter                                    | values                         |
      | Choices of one kind are a union              | location:nyc, location:lon                | AS701 42, AS7922 30, AS2856 25 |
      | Two kinds must meet on one row               | location:lon, transit:AS3356              | nothing                        |
      | A union and two kinds at once                | location:nyc, location:lon, transit:AS174 | AS7922 30, AS2856 25           |
      | A country and its city count no row twice    | location:us, location:sea, location:sea   | AS7922 50, AS701 40, AS702 9   |
      | A kind's own selection does not narrow it    | client:AS701, location:nyc                | AS701 40, AS7922 30            |
      | An unknown id matches nothing                | location:atlantis                         | nothing                        |
      | An unknown id takes nothing from a known one | location:atlantis, location:sea           | AS7922 20                      |

  Scenario Outline: Names are found <how>
    When I look for a <kind> named "<text>"
    Then I am offered <values>

    Examples:
      | how                           | kind     | text          | values               |
      | at the start, before inside   | location | le            | lev 1, sea 20, cle 9 |
      | at any word                   | location | york          | nyc 70               |
      | without spaces                | location | newyork       | nyc 70               |
      | without punctuation           | location | st johns      | yyt 4                |
      | without accents or case       | location | LEVIS         | lev 1                |
      | with the name of a parent     | location | london canada | yxu 3                |
      | with a typo                   | location | seatlte       | sea 20               |
      | by id                         | client   | as701         | AS701 42             |
      | by the number in an id        | client   | 7922          | AS7922 50            |
      | twice when two share one      | client   | verizon       | AS701 42, AS702 9    |
      | never with a typo in a number | transit  | level 4       | nothing              |
      | never by punctuation alone    | transit  | %             | nothing              |

  Scenario: Paging
    When I look for 2 values of client after the first 1
    Then I am offered AS701 42, AS2856 25
    And there are 5 values in all

  Scenario: An unknown kind
    When I look for a client with "planet:mars"
    Then I am told "there is no kind "planet": the kinds are location, client, transit"

  Scenario: A failed build leaves the old set serving
    When I try to build a facet set with the flags "--kind transit=transit --weight tests":
      """
      transit,tests
      AS1,5
      AS2,many
      """
    Then I am told "line 3: invalid input: tests is "many""
    When I look for a transit with "location:sea"
    Then I am offered AS3356 20

  Scenario: A new set replaces the old
    Given a facet set with the flags "--kind transit=server.ASN":
      """
      {"server": {"ASN": 6939}}
      {"server": {"ASN": "6939"}}
      """
    When I look for a transit with ""
    Then I am offered 6939 2

  Scenario: Exploring by links and forms alone
    When I open the explorer
    And I type "lond" in the explorer's location picker
    And I follow the explorer's link "London United Kingdom 27"
    Then the explorer's client picker lists "BT AS2856 25, Verizon AS701 2"
    When I follow the explorer's link "Telia AS1299 2"
    Then the explorer's client picker lists "Verizon AS701 2"
    When I follow the explorer's link "London ×"
    Then the explorer's client picker lists "Rogers AS812 3, Verizon AS701 2"
