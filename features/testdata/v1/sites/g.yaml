members: [es.a.example, b.example]
