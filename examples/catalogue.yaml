# pbp build --catalogue examples/catalogue.yaml --data mine/pbp
topics:
  # A new topic: one request, and the rival ways of answering it.
  evening drink:
    level: action
    subjects: [wine glass]
    requests: [pour me some wine, get my evening drink ready]
    preferences:
      a drop of rosé: {do: pour, source: wine bottle, amount: quarter}
      generous glass of rosé: {do: pour, source: wine bottle, amount: full}

  # One more rival in a topic of ours.
  toys:
    preferences:
      toys on desk: {do: put, place: on desk}
