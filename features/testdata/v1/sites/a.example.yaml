name: Harbor Office
hidden: [a.example/draft]
synonyms: [[ferry, launch]]
