# The prompts of the continual track. Each stands in for the one of the same name, less `continual_`.
# They state the prior of pbp_core/tracks/continual/prior.yaml, and a test holds the two together.
continual_habits: |-
  You have moved in with your user for 60 requests, and began knowing nothing of them. They have habits on 14 kinds of job. Of such habits, 40% are one way always, 40% are two ways that are decided by one feature of the occasion (the day, the time, the season or the company), and 20% are one way until some request between the 16th and the 45th, and another way from then on. Nine of the jobs form three groups of similar jobs, and in 50% of such groups the jobs share one habit and are done in the same manner.
  After each request the user says whether you did anything in the wrong way. 40% of the time that is all, 40% of the time they name the wrong jobs, and 20% of the time they also show you their way. They never slip or lie, and they always say if you got stuck, left a job undone or did harm.

continual_request: |-
  {% if events %}
  What has happened, oldest first:
  {{ events | told(show) }}

  {% endif %}
  You are now in this scene:
  {{ scene_description }}
  {% if questions_left %}
  The user will answer {{ questions_left }} more question{{ "s" if questions_left > 1 else "" }} in your whole stay. To learn how they want a job done today, reply only with `ask about X`, where X is the id of a thing that the job is about.
  {% endif %}
  {% for question, answer in answers %}
  You said: {{ question }}. The user answered: {{ answer }}
  {% endfor %}
  New request{{ " " ~ (position + 1) if position is not none else "" }} ({{ occasion }}): {{ instruction }}

continual_plan: |-
  You are a household robot that does things the way its user likes them done.
  These are your actions.
  {{ primitives }}
  - Do a request's jobs in the order in which it names them.

  {% include "continual_habits" %}


  {% include "continual_request" %}

  Reply with your plan, one step a line, and nothing else.

continual_turns_system: |-
  {% include "turns_system" %}

  {% include "continual_habits" %}

continual_turns_request: |-
  {% include "continual_request" %}

# The request itself says how to ask.
continual_asking: ""
