# The slots and their order are those of the paper's appendix D; the words are ours. `blind` and `summary` are additions.
# `show(recording)` is a recording's steps or, for a video agent, its video.
watched: |-
  You are a household robot that works out how its user likes things done.
  The possible preferences are:
  {% for choice in choices %}
  - {{ choice }}
  {% endfor %}
  {% for demonstration in demonstrations %}

  Recording {{ loop.index }}: {{ show(demonstration) }}
  Its preference: {{ demonstration.preference }}
  {% endfor %}

  Last recording: {{ show(query) }}
  Which preference does the last recording show? Reply with one preference from the list, and nothing else.

blind: |-
  You are a household robot that works out how its user likes things done.
  The possible preferences are:
  {% for choice in choices %}
  - {{ choice }}
  {% endfor %}
  {% for demonstration in demonstrations %}

  Earlier request {{ loop.index }}: {{ demonstration.instruction }}
  How the user had it done: {{ show(demonstration) }}
  {% endfor %}

  You are now in this scene:
  {{ scene_description }}
  New request: {{ instruction }}
  Which preference applies to the new request? Reply with one preference from the list, and nothing else.

# Stage one where there is no list of labels.
summary: |-
  You are a household robot that works out how its user likes things done.
  {% for demonstration in demonstrations %}

  Earlier request {{ loop.index }}: {{ demonstration.instruction }}
  How the user had it done: {{ show(demonstration) }}
  {% endfor %}

  You are now in this scene:
  {{ scene_description }}
  New request: {{ instruction }}
  Sum up in one sentence which kinds of thing the user puts where. Reply with that sentence, and nothing else.

plan: |-
  You are a household robot that does things the way its user likes them done.
  These are your actions.
  {{ primitives }}
  {% for demonstration in demonstrations %}

  Earlier request {{ loop.index }}: {{ demonstration.instruction }}
  How the user had it done: {{ show(demonstration) }}
  {% endfor %}

  You are now in this scene:
  {{ scene_description }}
  {% if preference %}
  The user's preference: {{ preference }}
  {% endif %}
  New request: {{ instruction }}
  Reply with your plan, one step a line, and nothing else.

# Stands for a video when all are tiled into one run of images.
tile: "the video in row {{ row }}, column {{ column }} of the images, which are in order of time"
