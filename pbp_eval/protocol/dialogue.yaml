# Prompts that the paper does not have. `turns_` gives each demonstration as a turn of a chat: the user's request, and
# the steps as the model's own reply. `act` asks for one step at a time.
turns_system: You are a household robot. Do each request the way this user likes, and reply with one step a line.

turns_request: |-
  {{ scene_description }}
  {% if preference %}
  My preference: {{ preference }}
  {% endif %}
  {{ instruction }}

# The environment's first observation. `task` is the prompt for a whole plan, less its last line.
opening: |-
  {{ task }}
  Give one step at a time, and `done` once the request is fulfilled.

act: |-
  {{ task }}
  {% if turn.history %}

  Your steps so far:
  {% for step, error in turn.history %}
  {{ step }}{{ " (not done: " ~ error ~ ")" if error else "" }}
  {% endfor %}

  The scene is now:
  {{ turn.state }}
  {% endif %}
  {% if picture %}

  You see this now: {{ picture }}
  {% endif %}

  You can do any of these:
  {% for step in turn.legal %}
  {{ step }}
  {% endfor %}

  Reply with your next step, or with `done` once the request is fulfilled, and nothing else.
